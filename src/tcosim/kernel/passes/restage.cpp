#include <algorithm>

#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

/// Scratchpad buffers saved by staging in registers: 1, or 0 if asynchronous matmuls (`wgmma`) read the
/// scratchpad directly and so hold a buffer while they run.
ExprId buffers_spared(Expressions& pool, const Launch& launch, const hardware::MatrixInstruction& shape) {
  for (const Stream& stream : launch.streams)
    for (const Instruction& product : stream.code)
      // A tile that is too small for the asynchronous instruction falls back on per-warp `mma`.
      if (product.opcode == Opcode::Matrix && !product.on_lanes && shape.asynchronous)
        return pool.binary(ExprOp::Max,
                           pool.binary(ExprOp::Less, product.sides[0].size, pool.constant(shape.m)),
                           pool.binary(ExprOp::Less, launch.warps, pool.constant(shape.warps)));
  return pool.constant(1);
}

/// With one stage there is no prefetch: warps load a tile to registers, then write it to the scratchpad.
void copy_through_registers(const Launch& launch, std::vector<Instruction>& code, ExprId stages,
                            ExprId when) {
  std::vector<bool> copied(launch.values.size());
  std::vector<Instruction> longer;
  for (const Instruction& instruction : code) {
    std::vector<Instruction> copies;
    for (const int tile : instruction.operands) {
      if (launch.values[tile].buffer.value_or(Buffer{}).depth != stages || copied[tile]) continue;
      copied[tile] = true;
      copies.push_back({.opcode = Opcode::Vector,
                        .result = tile,
                        .operands = {tile},
                        .vector_op = VectorOp::Shuffle,
                        .where = instruction.where});
    }
    if (!copies.empty()) {
      longer.push_back({.opcode = Opcode::Loop, .counter = {no_symbol, when}, .where = instruction.where});
      std::ranges::copy(copies, std::back_inserter(longer));
      longer.push_back({.opcode = Opcode::End, .where = instruction.where});
    }
    longer.push_back(instruction);
  }
  code = std::move(longer);
}

}  // namespace

void passes::restage(Program& program, const hardware::Architecture& chip) {
  const SymbolId knob = program.signature.find_symbol(stages_knob);
  if (!chip.compute.core.is_simt() || knob == no_symbol) return;
  Expressions& pool = program.signature.pool;
  const ExprId one = pool.constant(1);
  const ExprId stages = pool.symbol(knob);
  const auto less = [&](ExprId spared) {
    return pool.binary(ExprOp::Max, one, pool.binary(ExprOp::Subtract, stages, spared));
  };
  for (Launch& launch : program.launches) {
    for (Stream& stream : launch.streams) {
      if (stream.name == "compute")
        copy_through_registers(launch, stream.code, stages, pool.binary(ExprOp::Equal, stages, one));
      for (Instruction& instruction : stream.code)
        if (instruction.distance == stages) instruction.distance = less(one);
    }
    const ExprId copies = less(buffers_spared(pool, launch, chip.compute.core.simt().instruction));
    for (Value& value : launch.values)
      if (value.buffer && value.buffer->depth == stages) value.buffer->depth = copies;
  }
}

}  // namespace tcosim::kernel
