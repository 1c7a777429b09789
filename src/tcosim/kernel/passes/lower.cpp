#include "tcosim/kernel/passes/lower.hpp"

#include <fmt/format.h>

#include "tcosim/kernel/expr/signature_print.hpp"
#include "tcosim/kernel/lowered/verify.hpp"
#include "tcosim/kernel/lowered/verify_target.hpp"
#include "tcosim/kernel/passes/matrix_rules.hpp"
#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Program&, const hardware::Architecture&);
};

constexpr auto later_passes = std::to_array<Pass>({{"fuse", passes::fuse},
                                                   {"hoist", passes::hoist},
                                                   {"place", passes::place},
                                                   {"pipeline", passes::pipeline},
                                                   {"tile", passes::tile}});

Kernel with_types(Kernel kernel, const LoweringOptions& options) {
  for (TypeParameter& parameter : kernel.type_parameters) {
    if (parameter.name == "Out" && options.result) parameter.fallback = TypeName{*options.result};
    if (parameter.name == "Weight" && options.weight) parameter.fallback = TypeName{*options.weight};
  }
  return kernel;
}

/// Reserves scratchpad space by adding a dummy tensor that the program never touches.
void reserve(Program& program, std::int64_t bytes) {
  Signature& signature = program.signature;
  if (signature.find_symbol(kept_size) != no_symbol || std::ssize(signature.symbols) == symbol_limit)
    throw InputError({}, fmt::format("{} leaves no room for the size '{}', which lowering adds",
                                     signature.name, kept_size));
  signature.symbols.push_back({std::string(kept_size), SymbolKind::Size, bytes});
  signature.tensors.push_back({.name = UniqueNames(signature).take("kept"),
                               .role = TensorRole::Input,
                               .shape = {signature.pool.symbol(signature.find_symbol(kept_size))}});
  program.storage.push_back({ElementType::Int8, {Placement::Scratchpad}});
}

}  // namespace

ExprId passes::knob(Signature& signature, std::string_view name, std::vector<std::int64_t> choices) {
  if (signature.find_symbol(name) == no_symbol) {
    if (std::ssize(signature.symbols) == symbol_limit)
      throw InputError(
          {},
          fmt::format("with the knob '{}' that lowering adds, {} has more than {} sizes, knobs and indices",
                      name, signature.name, symbol_limit));
    signature.symbols.push_back({.name = std::string(name),
                                 .kind = SymbolKind::Knob,
                                 .choices = std::move(choices),
                                 .most = name == stages_knob ? token_capacity : 0});
  }
  return signature.pool.symbol(signature.find_symbol(name));
}

Feasible<Program> lower(const Kernel& kernel, const hardware::Architecture& chip,
                        const LoweringOptions& structure, const PassObserver& observer) {
  for (const std::string_view name : added_knobs)
    if (kernel.signature.find_symbol(name) != no_symbol || kernel.signature.find_tensor(name) >= 0)
      throw InputError(kernel.grids.front().grid.where,
                       fmt::format("'{}' is a knob that lowering adds", name),
                       "give the kernel's own another name");
  const Kernel typed = with_types(kernel, structure);
  if (auto missing = check_matrix_instructions(typed, chip, structure.dtype)) return *missing;
  Program program = passes::select(typed, chip, structure);
  if (structure.kept_bytes > 0) reserve(program, structure.kept_bytes);
  if (observer) observer("select", program);
  for (const Pass& pass : later_passes) {
    if (pass.run == passes::hoist && !structure.rules.streams_elements) continue;
    pass.run(program, chip);
    if (observer) observer(pass.name, program);
  }
  if (structure.stage_in_registers) {
    passes::restage(program, chip);
    if (observer) observer("restage", program);
  }
  if (structure.rules != CompilerRules{}) {
    passes::confine(program, structure.rules);
    if (observer) observer("confine", program);
  }
  if (chip.compute.core.is_simt())
    for (Launch& launch : program.launches) launch.max_registers = structure.max_registers;
  verify(program);
  if (auto missing = verify_target(program, chip)) return *missing;
  return program;
}

}  // namespace tcosim::kernel
