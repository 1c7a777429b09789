#include "tcosim/api/internal.hpp"
#include "tcosim/ir/text.hpp"
#include "tcosim/silicon/silicon.hpp"
#include "tcosim/triton/import.hpp"

namespace tcosim::api {
namespace {

tcosim::Kernel read_kernel(const SourceFile& file) {
  return is_triton_ir(file) ? import_triton(file) : parse_kernel(file);
}

}  // namespace

Chip Chip::load(const std::string& name, const Changes& changes) {
  return guarded([&] {
    Settings settings;
    settings.reserve(changes.size());
    for (const auto& [path, text] : changes) settings.push_back({path, text});
    return Chip(std::make_shared<Data>(Data{Silicon(load_chip({name}).with(settings)).machine}));
  });
}

Chip Chip::parse(const std::string& text, const std::string& file_name) {
  return guarded([&] {
    return Chip(std::make_shared<Data>(Data{Silicon(parse_chip(source_from(file_name, text))).machine}));
  });
}

const std::string& Chip::name() const { return data_->machine.chip.name; }

Kernel Kernel::load(const std::string& name) {
  return guarded(
      [&] { return Kernel(std::make_shared<Data>(Data{read_kernel(open_source(Shelf::Kernel, {name}))})); });
}

Kernel Kernel::parse(const std::string& text, const std::string& file_name) {
  return guarded(
      [&] { return Kernel(std::make_shared<Data>(Data{read_kernel(source_from(file_name, text))})); });
}

const std::string& Kernel::name() const { return data_->kernel.signature.name; }

std::vector<std::string> Kernel::sizes() const {
  return data_->kernel.signature.symbol_names(SymbolKind::Size);
}

std::string Kernel::text() const { return print_kernel(data_->kernel); }

}  // namespace tcosim::api
