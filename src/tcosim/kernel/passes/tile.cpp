#include <algorithm>

#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

/// Candidate tile sizes: multiples of `step`, up to `most`.
struct Sides {
  std::int64_t step = 0;
  std::int64_t most = 0;
};

/// Tile sizes for `fixed_folds`: two dimensions match the systolic array, and the third streams whole.
std::array<Sides, 3> fold_sides(const hardware::Core& core, ElementType type) {
  const hardware::MatrixUnits& units = core.matrix;
  const auto only = [](std::int64_t side) { return Sides{side, side}; };
  const auto depth = static_cast<std::int64_t>(units.rows * std::max(units.rate[type], 1.0));
  switch (core.systolic().dataflow) {
    case hardware::Dataflow::WeightStationary: return {only(whole_step), only(units.cols), only(depth)};
    case hardware::Dataflow::InputStationary: return {only(units.cols), only(whole_step), only(depth)};
    default: return {only(units.rows), only(units.cols), only(whole_step)};
  }
}

/// Candidate tile sizes for a matmul's m, n and k.
std::array<Sides, 3> product_sides(const hardware::Core& core, const Instruction& product) {
  const hardware::MatrixUnits& units = core.matrix;
  if (core.is_simt()) {
    // A side longer than a thread's register count leaves no registers for the other side.
    const std::int64_t most = core.simt().registers_per_thread + 1;
    const std::int64_t warp = core.simt().warp_size;
    return {{{std::min(core.simt().instruction.m, ceil_div(warp, 2)), most},
             {warp, most},
             {ceil_div(core.simt().instruction.k * 32, hardware::operand_bits(product.type)), most}}};
  }
  constexpr std::int64_t most = 8192;
  const Sides sublanes{core.systolic().vector.sublanes, most};
  const Sides lanes{core.systolic().vector.lanes, most};
  const Sides rows{units.rows, most};
  const Sides cols{units.cols, most};
  if (product.on_lanes) return {sublanes, lanes, lanes};
  if (core.systolic().fixed_folds) return fold_sides(core, product.type);
  switch (core.systolic().dataflow) {
    case hardware::Dataflow::WeightStationary: return {sublanes, cols, rows};
    case hardware::Dataflow::InputStationary: return {cols, lanes, rows};
    default: return {rows, cols, lanes};
  }
}

/// Candidate rows and columns for a tile that no matmul uses.
std::array<Sides, 2> vector_sides(const hardware::Core& core) {
  if (core.is_simt()) return {{{1, 256}, {core.simt().warp_size * core.simt().schedulers, 1 << 15}}};
  return {{{core.systolic().vector.sublanes, 1 << 12}, {core.systolic().vector.lanes, 1 << 17}}};
}

std::vector<std::int64_t> warp_choices(const hardware::Core& core, bool multiplies) {
  constexpr std::int64_t usual = 4;
  const std::int64_t schedulers = core.simt().schedulers;
  const std::int64_t more = multiplies ? 2 : 4;
  // Offer enough warps for every scheduler and matrix unit. A larger core also keeps a smaller one's choices.
  std::vector<std::int64_t> choices{schedulers, schedulers * more};
  const std::int64_t units = multiplies ? core.matrix.count : 0;
  if (units > schedulers * more) choices.push_back(units);
  for (std::int64_t fewer = usual; fewer < std::max(schedulers, units); fewer *= 2)
    choices.insert(choices.end(), {fewer, fewer * more});
  const std::int64_t least = std::min(schedulers, core.simt().max_warps);
  std::erase_if(choices, [&](std::int64_t warps) { return warps > core.simt().max_warps; });
  choices.push_back(least);
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
  return choices;
}

/// Whether one matmul consumes another's result, as in attention. The matrix units then idle between the two,
/// unless another block is interleaved.
bool has_dependent_matmuls(const Launch& launch) {
  std::vector<bool> follows_product(launch.values.size());
  for (const Stream& stream : launch.streams) {
    for (const Instruction& instruction : stream.code) {
      const bool is_matmul = instruction.opcode == Opcode::Matrix;
      if (is_matmul && (follows_product[instruction.operands[0]] || follows_product[instruction.operands[1]]))
        return true;
      if (instruction.result >= 0 &&
          (is_matmul || std::ranges::any_of(instruction.operands,
                                            [&](int value) -> bool { return follows_product[value]; })))
        follows_product[instruction.result] = true;
    }
  }
  return false;
}

}  // namespace

void passes::tile(Program& program, const hardware::Architecture& chip) {
  Signature& signature = program.signature;
  std::vector<Sides> for_products(signature.symbols.size());
  std::vector<Sides> for_vectors(signature.symbols.size());
  const auto note = [&](bool in_product, ExprId side, Sides sides) {
    if (signature.pool[side].op != ExprOp::Symbol) return;
    Sides& noted = (in_product ? for_products : for_vectors)[signature.pool[side].value];
    // Padding is costly in a matmul, so there the knob's largest step wins; elsewhere its smallest does.
    const bool replaces = noted.step == 0 || (in_product ? sides.step > noted.step : sides.step < noted.step);
    noted = {replaces ? sides.step : noted.step, std::max(noted.most, sides.most)};
  };
  bool multiplies = false;
  for (const Launch& launch : program.launches) {
    for (const Value& value : launch.values) {
      note(false, value.rows, vector_sides(chip.compute.core)[0]);
      note(false, value.cols, vector_sides(chip.compute.core)[1]);
    }
    for (const Stream& stream : launch.streams) {
      for (const Instruction& instruction : stream.code) {
        if (instruction.opcode != Opcode::Matrix) continue;
        multiplies = true;
        for (std::size_t i = 0; i < 3; ++i)
          note(true, instruction.sides[i].size, product_sides(chip.compute.core, instruction)[i]);
      }
    }
  }
  for (std::size_t id = 0; id < signature.symbols.size(); ++id) {
    Symbol& symbol = signature.symbols[id];
    if (symbol.knob != KnobKind::Tile) continue;
    const Sides sides = for_products[id].step > 0 ? for_products[id] : for_vectors[id];
    if (symbol.step == 0) symbol.step = sides.step;
    if (symbol.most == 0) symbol.most = sides.most;
  }
  for (Launch& launch : program.launches) {
    if (chip.compute.core.is_simt() && launch.warps == no_expr)
      launch.warps = knob(signature, warps_knob, warp_choices(chip.compute.core, multiplies));
    if (!has_dependent_matmuls(launch)) continue;
    if (!chip.compute.core.is_simt()) {
      launch.interleave = knob(signature, interleave_knob, {1, 2, 4});
    } else if (chip.compute.core.has_async_tensor_cores()) {
      launch.interleave = knob(signature, interleave_knob, {2});
    }
  }
}

}  // namespace tcosim::kernel
