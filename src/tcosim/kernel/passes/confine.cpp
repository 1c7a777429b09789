#include <algorithm>
#include <bit>
#include <ranges>

#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

/// Triton pads or refuses a `dot` with a shorter side, and refuses a tile of more elements.
constexpr std::int64_t shortest_side = 16;
constexpr std::int64_t longest_side = 1 << 20;

std::int64_t power_below(std::int64_t number) {
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(number, 1))));
}

void keep_powers_of_two(Symbol& knob) {
  if (knob.knob == KnobKind::Tile) {
    const std::int64_t most = knob.most > 0 ? std::max(knob.most, knob.step) : longest_side;
    knob.step = power_below(knob.step);
    for (std::int64_t side = std::min(knob.step, shortest_side); side <= most; side *= 2)
      knob.choices.push_back(side);
  } else if (knob.name == warps_knob) {
    std::ranges::transform(knob.choices, knob.choices.begin(), power_below);
    knob.choices.erase(std::ranges::unique(knob.choices).begin(), knob.choices.end());
  }
}

/// Marks the tiles on the way from one matmul's result to the left operand of another.
void hold_by_rows(std::vector<Value>& values, const std::vector<Instruction>& code, ExprId one) {
  // For each value that comes of a matmul, the rows of that matmul.
  std::vector<ExprId> rows(values.size(), no_expr);
  for (const Instruction& instruction : code) {
    if (instruction.opcode == Opcode::Matrix && !instruction.on_lanes)
      rows[instruction.result] = instruction.sides[0].size;
    if (!instruction.is_on_elements()) continue;
    for (const int operand : instruction.operands)
      if (rows[operand] != no_expr) rows[instruction.result] = rows[operand];
  }
  const auto mark = [&](int value) { values[value].is_by_rows |= rows[value] == values[value].rows; };
  for (const Instruction& instruction : code | std::views::reverse) {
    if (instruction.opcode == Opcode::Matrix && !instruction.on_lanes) mark(instruction.operands[0]);
    if (instruction.is_on_elements() && values[instruction.result].is_by_rows)
      std::ranges::for_each(instruction.operands, mark);
  }
  // The totals of those rows lie where the rows do.
  for (const Instruction& instruction : code) {
    const auto is_marked = [&](int value) { return values[value].is_by_rows; };
    if (instruction.is_on_elements() && values[instruction.result].cols == one &&
        std::ranges::any_of(instruction.operands, is_marked))
      mark(instruction.result);
  }
}

/// Takes the buffer from each tile that a reduction alone reads, as soon as vector code makes it.
void stream_into_reductions(Launch& launch) {
  std::vector<int> reads(launch.values.size());
  for (const Stream& stream : launch.streams)
    for (const Instruction& instruction : stream.code)
      for (const int operand : instruction.operands) ++reads[operand];
  for (const Stream& stream : launch.streams) {
    for (std::size_t at = 1; at < stream.code.size(); ++at) {
      const Instruction& maker = stream.code[at - 1];
      const Instruction& reader = stream.code[at];
      if (maker.opcode == Opcode::Vector && reader.opcode == Opcode::Reduce && !reader.is_scan &&
          reader.operands[0] == maker.result && reads[maker.result] == 1)
        launch.values[maker.result].buffer.reset();
    }
  }
}

/// Takes the buffer from each tile of positions, and from each mask made of them, that only vector code
/// reads. A thread's positions are one number plus constants, and its masks are bits.
void recompute_positions(Launch& launch) {
  std::vector<int> writes(launch.values.size());
  std::vector<bool> is_held(launch.values.size());
  for (const Stream& stream : launch.streams) {
    for (const Instruction& instruction : stream.code) {
      if (instruction.result >= 0) ++writes[instruction.result];
      if (instruction.opcode != Opcode::Vector)
        for (const int operand : instruction.operands) is_held[operand] = true;
    }
  }
  std::vector<bool> is_position(launch.values.size());
  for (const Stream& stream : launch.streams) {
    for (const Instruction& instruction : stream.code) {
      if (instruction.opcode != Opcode::Vector) continue;
      const int result = instruction.result;
      is_position[result] = writes[result] == 1 && is_integer(launch.values[result].type) &&
                            std::ranges::all_of(instruction.operands,
                                                [&](int operand) -> bool { return is_position[operand]; });
      if (is_position[result] && !is_held[result]) launch.values[result].buffer.reset();
    }
  }
}

}  // namespace

void passes::confine(Program& program, const CompilerRules& rules) {
  for (Symbol& symbol : program.signature.symbols) {
    if (symbol.kind != SymbolKind::Knob) continue;
    if (rules.powers_of_two) keep_powers_of_two(symbol);
    if ((!rules.splits_sums && symbol.knob == KnobKind::Split) ||
        (rules.in_lockstep && symbol.name == interleave_knob))
      symbol.choices = {1};
  }
  if (program.style != hardware::CoreStyle::Simt) return;
  for (Launch& launch : program.launches) {
    if (rules.streams_elements) {
      stream_into_reductions(launch);
      recompute_positions(launch);
    }
    if (rules.in_lockstep)
      for (const Stream& stream : launch.streams)
        hold_by_rows(launch.values, stream.code, program.signature.pool.constant(1));
  }
}

}  // namespace tcosim::kernel
