#include <algorithm>
#include <map>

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
/// Unaligned, they also load it an element at a time, which takes as long again.
void copy_through_registers(Expressions& pool, const Launch& launch, std::vector<Instruction>& code) {
  std::vector<ExprId> aligned(launch.values.size(), no_expr);
  for (const Stream& stream : launch.streams)
    for (const Instruction& load : stream.code)
      if (load.opcode == Opcode::Load) aligned[load.result] = load.aligned;
  std::vector<bool> copied(launch.values.size());
  std::vector<Instruction> longer;
  for (const Instruction& instruction : code) {
    std::map<ExprId, std::vector<int>> tiles_by_condition;
    for (const int tile : instruction.operands) {
      const ExprId stages = launch.values[tile].buffer.value_or(Buffer{}).depth;
      if (stages == no_expr || copied[tile]) continue;
      copied[tile] = true;
      tiles_by_condition[pool.binary(ExprOp::Equal, stages, pool.constant(1))].push_back(tile);
      if (aligned[tile] != no_expr)
        tiles_by_condition[pool.binary(ExprOp::Equal, aligned[tile], pool.constant(0))].push_back(tile);
    }
    for (const auto& [when, tiles] : tiles_by_condition) {
      longer.push_back({.opcode = Opcode::Loop, .counter = {no_symbol, when}, .where = instruction.where});
      for (const int tile : tiles)
        longer.push_back({.opcode = Opcode::Vector,
                          .result = tile,
                          .operands = {tile},
                          .vector_op = VectorOp::Shuffle,
                          .where = instruction.where});
      longer.push_back({.opcode = Opcode::End, .where = instruction.where});
    }
    longer.push_back(instruction);
  }
  code = std::move(longer);
}

}  // namespace

void passes::restage(Program& program, const hardware::Architecture& chip) {
  if (!chip.compute.core.is_simt() || program.signature.find_symbol(stages_knob) == no_symbol) return;
  Expressions& pool = program.signature.pool;
  const ExprId one = pool.constant(1);
  const auto reduce = [&](ExprId& stages, ExprId spared) {
    if (stages != no_expr && stages != one)
      stages = pool.binary(ExprOp::Max, one, pool.binary(ExprOp::Subtract, stages, spared));
  };
  for (Launch& launch : program.launches) {
    for (Stream& stream : launch.streams) {
      if (stream.name == "compute") copy_through_registers(pool, launch, stream.code);
      for (Instruction& instruction : stream.code) reduce(instruction.distance, one);
    }
    const ExprId spared = buffers_spared(pool, launch, chip.compute.core.simt().instruction);
    for (Value& value : launch.values)
      if (value.buffer) reduce(value.buffer->depth, spared);
  }
}

}  // namespace tcosim::kernel
