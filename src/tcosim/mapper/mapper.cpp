#include "tcosim/mapper/mapper.hpp"

#include "tcosim/ir/text.hpp"

namespace tcosim {

KernelLibrary::KernelLibrary() {
  for (const std::string& name : catalogue_names(Shelf::Kernel))
    kernels_.emplace(name, parse_kernel(open_source(Shelf::Kernel, {name})));
}

const Mapper::Mapped& Mapper::best(const Operator& op, const Structure& structure) {
  auto lowered = executables_.find({op.kernel, structure});
  if (lowered == executables_.end())
    lowered =
        executables_
            .emplace(std::pair{op.kernel, structure}, lower(library_.at(op.kernel), machine_.chip, structure))
            .first;
  const Executable& executable = lowered->second;
  if (const auto known = mappings_.find({&executable, op.sizes}); known != mappings_.end())
    return known->second;

  Settings arguments;
  for (const auto& [name, value] : op.sizes) arguments.push_back({name, std::to_string(value)});
  Mapped mapped{&executable,
                find_mapping(executable, machine_, executable.program().signature.bind(arguments), engine_)};
  return mappings_.emplace(std::pair{&executable, op.sizes}, std::move(mapped)).first->second;
}

double Mapper::compute_cycles(const Mapped& mapped) {
  engine_.bind(*mapped.executable, machine_, machine_.chip.clock, mapped.mapping.symbols);
  const Estimate ideal = engine_.execute({.ideal_memory = true});
  return ideal.cycles - ideal.launch_cycles;
}

}  // namespace tcosim
