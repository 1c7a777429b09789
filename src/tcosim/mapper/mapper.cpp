#include "tcosim/mapper/mapper.hpp"

#include "tcosim/ir/text.hpp"

namespace tcosim {
namespace {

Settings as_settings(const Sizes& numbers) {
  Settings settings;
  for (const auto& [name, value] : numbers) settings.push_back({name, std::to_string(value)});
  return settings;
}

}  // namespace

KernelLibrary::KernelLibrary() {
  for (const std::string& name : catalogue_names(Shelf::Kernel))
    kernels_.emplace(name, parse_kernel(open_source(Shelf::Kernel, {name})));
}

const Mapper::Mapped& Mapper::best(const Operator& op, const Structure& structure, const Sizes& pins) {
  auto lowered = executables_.find({op.kernel, structure});
  if (lowered == executables_.end())
    lowered =
        executables_
            .emplace(std::pair{op.kernel, structure}, lower(library_.at(op.kernel), machine_.chip, structure))
            .first;
  const Executable& executable = lowered->second;
  if (const auto known = mappings_.find({&executable, op.sizes, pins}); known != mappings_.end())
    return known->second;

  Mapped mapped{
      &executable,
      find_mapping(executable, machine_,
                   executable.program().signature.bind(as_settings(op.sizes), as_settings(pins)), engine_)};
  return mappings_.emplace(std::tuple{&executable, op.sizes, pins}, std::move(mapped)).first->second;
}

double Mapper::compute_cycles(const Mapped& mapped) {
  engine_.bind(*mapped.executable, machine_, machine_.chip.clock, mapped.mapping.symbols);
  const Estimate ideal = engine_.execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim
