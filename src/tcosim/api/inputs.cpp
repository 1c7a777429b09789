#include <fmt/format.h>

#include "tcosim/api/internal.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/triton/import.hpp"

namespace tcosim::api {
namespace {

/// Imports Triton IR, rewording errors that mention the command line's `--arg`.
kernel::Kernel import_for_caller(const SourceFile& file, Settings& arguments) {
  try {
    return kernel::import_triton(file, arguments);
  } catch (const InputError& error) {
    constexpr std::string_view flag = "--arg";
    std::string message = error.what();
    if (const std::size_t at = message.rfind(flag); at != std::string::npos)
      message.replace(at, flag.size(), "the argument");
    throw Error(message);
  }
}

void set_default(kernel::Signature& signature, const Setting& size) {
  const kernel::SymbolId id = signature.find_symbol(size.path);
  if (id == kernel::no_symbol || signature.symbols[id].kind != kernel::SymbolKind::Size)
    throw InputError(size.where, fmt::format("{} has no scalar argument '{}'", signature.name, size.path),
                     suggest(size.path, signature.symbol_names(kernel::SymbolKind::Size)));
  signature.symbols[id].value = parse_count(size, 0, kernel::size_limit);
}

kernel::Kernel read_kernel(const SourceFile& file, const Kernel::Arguments& arguments) {
  const Location where{file.name};
  if (!kernel::is_triton_ir(file)) {
    if (!arguments.empty())
      throw InputError(where, "only Triton's IR takes arguments", "give the sizes to the problem");
    return kernel::parse_kernel(file);
  }
  Settings settings;
  for (const auto& [name, value] : arguments)
    settings.push_back({name, fmt::format("{}", value), where, where});
  kernel::Kernel kernel = import_for_caller(file, settings);
  for (const Setting& size : settings) set_default(kernel.signature, size);
  return kernel;
}

}  // namespace

Chip Chip::load(const std::string& name, const Changes& changes) {
  return guarded([&] {
    Settings settings;
    settings.reserve(changes.size());
    for (const auto& [path, text] : changes) settings.push_back({path, text});
    return Chip(std::make_shared<Data>(hardware::load_chip({name}).with(settings)));
  });
}

Chip Chip::parse(const std::string& text, const std::string& file_name) {
  return guarded(
      [&] { return Chip(std::make_shared<Data>(hardware::parse_chip(source_from(file_name, text)))); });
}

const std::string& Chip::name() const { return data_->machine.chip.name; }

Kernel Kernel::load(const std::string& name, const Arguments& arguments) {
  return guarded([&] {
    return Kernel(
        std::make_shared<Data>(Data{read_kernel(open_source(CatalogueKind::Kernel, {name}), arguments)}));
  });
}

Kernel Kernel::parse(const std::string& text, const std::string& file_name, const Arguments& arguments) {
  return guarded([&] {
    return Kernel(std::make_shared<Data>(Data{read_kernel(source_from(file_name, text), arguments)}));
  });
}

const std::string& Kernel::name() const { return data_->kernel.signature.name; }

std::vector<std::string> Kernel::sizes() const {
  return data_->kernel.signature.symbol_names(kernel::SymbolKind::Size);
}

std::string Kernel::text() const { return kernel::print_kernel(data_->kernel); }

}  // namespace tcosim::api
