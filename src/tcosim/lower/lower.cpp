#include "tcosim/lower/lower.hpp"

#include <fmt/format.h>

#include "tcosim/base/signature_print.hpp"
#include "tcosim/lower/passes.hpp"
#include "tcosim/program/verify.hpp"

namespace tcosim {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Program&, const Chip&);
};

constexpr auto later_passes = std::to_array<Pass>({{"fuse", passes::fuse},
                                                   {"place", passes::place},
                                                   {"pipeline", passes::pipeline},
                                                   {"tile", passes::tile}});

Kernel with_result(Kernel kernel, ElementType type) {
  for (TypeParameter& parameter : kernel.type_parameters)
    if (parameter.name == "Out") parameter.fallback = TypeName{type};
  return kernel;
}

/// Room that the program may not use is a tensor that it never touches.
void reserve(Program& program, std::int64_t bytes) {
  Signature& signature = program.signature;
  signature.tensors.push_back({.name = UniqueNames(signature).take("kept"),
                               .role = TensorRole::Input,
                               .shape = {signature.pool.constant(bytes)}});
  program.storage.push_back({ElementType::Int8, {Home::Scratchpad}});
}

/// Leaves a launch one buffer fewer than `stages`, unless its products read the scratchpad themselves.
void drop_a_stage(Signature& signature, Launch& launch, const MatrixUnits::Instruction& shape) {
  using enum ExprOp;
  Expressions& pool = signature.pool;
  const ExprId one = pool.constant(1);
  const ExprId stages = pool.symbol(signature.find_symbol(stages_knob));
  ExprId dropped = one;
  for (const Stream& stream : launch.streams) {
    for (const Instruction& product : stream.code) {
      if (product.opcode != Opcode::Matrix || product.on_lanes || !shape.asynchronous) continue;
      // A tile that is too small for an asynchronous instruction gets those of single warps.
      dropped = pool.binary(Max, pool.binary(Less, product.sides[0].size, pool.constant(shape.m)),
                            pool.binary(Less, launch.warps, pool.constant(shape.warps)));
    }
  }
  const ExprId copies = pool.binary(Max, one, pool.binary(Subtract, stages, dropped));
  for (Value& value : launch.values)
    if (value.buffer && value.buffer->depth == stages) value.buffer->depth = copies;
  for (Stream& stream : launch.streams)
    for (Instruction& instruction : stream.code)
      if (instruction.distance == stages) instruction.distance = copies;
}

}  // namespace

ExprId passes::knob(Signature& signature, std::string_view name, std::vector<std::int64_t> choices) {
  if (signature.find_symbol(name) == no_symbol)
    signature.symbols.push_back({.name = std::string(name),
                                 .kind = SymbolKind::Knob,
                                 .choices = std::move(choices),
                                 .most = name == stages_knob ? token_capacity : 0});
  return signature.pool.symbol(signature.find_symbol(name));
}

Program lower(const Kernel& kernel, const Chip& chip, const Structure& structure,
              const PassObserver& observer) {
  for (const std::string_view name : added_knobs)
    if (kernel.signature.find_symbol(name) != no_symbol || kernel.signature.find_tensor(name) >= 0)
      throw InputError(kernel.grids.front().grid.where,
                       fmt::format("'{}' is a knob that lowering adds", name),
                       "give the kernel's own another name");
  Program program =
      passes::select(structure.result ? with_result(kernel, *structure.result) : kernel, chip, structure);
  if (structure.kept_bytes > 0) reserve(program, structure.kept_bytes);
  if (observer) observer("select", program);
  for (const Pass& pass : later_passes) {
    pass.run(program, chip);
    if (observer) observer(pass.name, program);
  }
  if (structure.stage_in_registers && chip.core.is_simt() &&
      program.signature.find_symbol(stages_knob) != no_symbol)
    for (Launch& launch : program.launches)
      drop_a_stage(program.signature, launch, chip.core.matrix.instruction);
  verify(program);
  verify_target(program, chip);
  return program;
}

}  // namespace tcosim
