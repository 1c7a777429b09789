#include "tcosim/engine/fast/tile_costs.hpp"

#include <fmt/format.h>

namespace tcosim::engine {

void TileCosts::refuse_side(std::int64_t length, const kernel::Instruction& instruction) {
  throw InputError(instruction.where, fmt::format("a side of this tile is {}", length),
                   "sides must be positive");
}

TileCosts::Tile TileCosts::tile_of(const kernel::Instruction& instruction) const {
  const kernel::Value& tile = worked_on(launch, instruction);
  return {tile.type, held_rows(core, tile, side(tile.rows, instruction), warps),
          side(tile.cols, instruction)};
}

Work TileCosts::of_elements(const kernel::Instruction& instruction) const {
  const auto [type, rows, cols] = tile_of(instruction);
  if (instruction.is_vector(kernel::VectorOp::Convert) && !instruction.operands.empty() &&
      core.narrows(launch.values[instruction.operands[0]].type, type))
    return {};
  Work work = instruction.opcode == kernel::Opcode::Reduce
                  ? (instruction.is_scan ? scan_work : reduce_work)(core, type, rows, cols,
                                                                    instruction.each_row, warps)
                  : vector_work(core, instruction.vector_op, type, rows, cols, warps);
  if (core.emulated_fp16_convert > 0 && instruction.is_vector(kernel::VectorOp::Convert) &&
      !instruction.operands.empty() &&
      (type == ElementType::Fp16 || launch.values[instruction.operands[0]].type == ElementType::Fp16))
    work.busy *= core.emulated_fp16_convert;
  work.busy /= code.vector;
  return work;
}

MatmulShape TileCosts::product_of(const kernel::Instruction& instruction,
                                  const Executable::Note& note) const {
  const auto& [m, n, k] = instruction.sides;
  MatmulShape shape{side(m.size, instruction), side(n.size, instruction), side(k.size, instruction),
                    instruction.type};
  if (instruction.is_sparse) shape.b_density = 0.5;
  const kernel::Value& result = launch.values[instruction.result];
  shape.is_by_rows = result.is_by_rows || launch.values[instruction.operands[0]].is_by_rows;
  for (std::size_t i = 0; i < note.refills.size(); ++i) {
    const std::optional<kernel::Buffer>& buffer = launch.values[instruction.operands[i]].buffer;
    (i == 0 ? shape.a_in_scratchpad : shape.b_in_scratchpad) =
        buffer && buffer->space == kernel::Space::Scratchpad;
    if (buffer && buffer->pitch != kernel::no_expr)
      (i == 0 ? shape.a_conflicts : shape.b_conflicts) =
          bank_conflicts(core.scratchpad, values[buffer->pitch] * bytes_of(shape.type));
    const double cores = (i == 0 ? shape.a_cores : shape.b_cores) = shared.cores_of(instruction.operands[i]);
    if (note.refills[i] == kernel::no_expr) continue;
    shape.filled_bytes += (i == 0 ? shape.m * shape.a_density : shape.n * shape.b_density) * shape.k *
                          bytes_of(shape.type) / cores;
    shape.has_one_buffer |= values[note.refills[i]] == 1;
  }
  shape.m = held_rows(core, result, shape.m, warps);
  return shape;
}

Work TileCosts::of_matmul(const kernel::Instruction& instruction, const Executable::Note& note) const {
  const MatmulShape shape = product_of(instruction, note);
  Work work =
      instruction.on_lanes ? lane_matmul_work(core, shape, warps) : matrix_work(core, shape, warps, code);
  for (double* cycles : {&work.busy, &work.overlap.arithmetic, &work.overlap.feeding, &work.overlap.idle})
    *cycles /= code.products * (instruction.is_sparse ? core.matrix.sparse_efficiency : 1);
  return work;
}

}  // namespace tcosim::engine
