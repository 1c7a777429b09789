#include "tcosim/engine/fast/capacity.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/engine/fast/registers.hpp"
#include "tcosim/kernel/expr/signature_print.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::engine {
namespace {

/// A core allots registers to each thread of compiled code in multiples of this.
constexpr double register_granule = 8;
/// The threads that share a row of a matmul's sums. Each holds its own copy of that row's maximum or total.
constexpr std::int64_t threads_on_a_row = 4;

double one_register_each(const hardware::Core& core, std::int64_t warps) {
  return static_cast<double>(warps * core.simt().warp_size) * register_bytes;
}

double registers_available(const hardware::Core& core, const ConcreteLaunch& bound) {
  std::int64_t each = core.simt().registers_per_thread;
  if (bound.launch->max_registers > 0) each = std::min(each, bound.launch->max_registers);
  return std::min(core.simt().registers.value,
                  static_cast<double>(each) * one_register_each(core, bound.warps));
}

bool is_matmul_result(const kernel::Launch& launch, int value) {
  return std::ranges::any_of(launch.streams, [&](const kernel::Stream& stream) {
    return std::ranges::any_of(stream.code, [&](const kernel::Instruction& each) {
      return each.opcode == kernel::Opcode::Matrix && !each.on_lanes && each.result == value;
    });
  });
}

double all_copies(int /*value*/, double depth) { return depth; }

/// The peak bytes in use in one memory space, as `needed`, and the largest buffer there. `counted` says how
/// many copies of a buffer count, given its value's id and its depth.
template <class Counted>
Misfit peak_use(const hardware::Core& core, const kernel::Evaluator& values, const ConcreteLaunch& bound,
                kernel::Space space, std::vector<double>& levels, Counted counted) {
  const kernel::Launch& launch = *bound.launch;
  Misfit use{space == kernel::Space::Scratchpad ? Misfit::Cause::Scratchpad : Misfit::Cause::Registers};
  levels.clear();
  for (int id = 0; id < std::ssize(launch.values); ++id) {
    const kernel::Value& value = launch.values[id];
    if (!value.buffer || value.buffer->space != space) continue;
    const kernel::Buffer& buffer = *value.buffer;
    if (buffer.condition != kernel::no_expr && values[buffer.condition] == 0) continue;
    const double copies = buffer.depth == kernel::no_expr ? 1 : static_cast<double>(values[buffer.depth]);
    if (copies < 1 || values[value.rows] < 1 || values[value.cols] < 1)
      throw InputError(launch.grid.where,
                       fmt::format("the buffer '{}' is {} copies of {} x {}", value.name, copies,
                                   values[value.rows], values[value.cols]),
                       "each must be at least 1");
    std::array sides{held_rows(core, value, values[value.rows], bound.warps), values[value.cols]};
    if (std::int64_t& inner = sides[buffer.major == kernel::Major::ByRow ? 1 : 0];
        buffer.pitch != kernel::no_expr)
      inner = std::max(inner, values[buffer.pitch]);
    if (value.is_by_rows && core.is_simt()) sides[1] = std::max(sides[1], threads_on_a_row);
    const double bytes =
        tile_bytes(core, value.type, sides[0], sides[1]) * counted(id, copies) / bound.shared.cores_of(id);
    if (std::ssize(levels) < buffer.last_step + 2) levels.resize(buffer.last_step + 2);
    levels[buffer.first_step] += bytes;
    levels[buffer.last_step + 1] -= bytes;
    if (bytes <= use.buffer_bytes) continue;
    use.buffer = &value;
    use.buffer_bytes = bytes;
  }
  double level = 0;
  for (const double change : levels) use.needed = std::max(use.needed, level += change);
  return use;
}

/// A compiler first spills what the loop does not change, which it need only reload.
void spill(double excess, bool tiles_fit, const WorkingRegisters& working, ConcreteLaunch& bound) {
  const double unchanging = std::min(excess, working.unchanging_bytes);
  const double changing = excess - unchanging + (tiles_fit ? 0 : working.instruction_sum_bytes);
  bound.footprint.spilled = Bytes{unchanging + changing};
  bound.spill_stores = changing * (tiles_fit ? 1 : working.sum_passes);
  bound.spill_reloads = unchanging + bound.spill_stores;
}

}  // namespace

Misfit fit_block(const hardware::Core& core, const kernel::Evaluator& values, double reserved,
                 std::vector<double>& levels, ConcreteLaunch& bound) {
  Misfit scratchpad = peak_use(core, values, bound, kernel::Space::Scratchpad, levels, all_copies);
  // Loads that pass through the registers can wait there until the scratchpad has room.
  double staged = 0;
  if (core.is_simt() && core.simt().loads_through_registers &&
      scratchpad.needed + reserved > core.scratchpad.size.value) {
    staged = scratchpad.needed;
    scratchpad = peak_use(core, values, bound, kernel::Space::Scratchpad, levels,
                          [](int, double depth) { return std::max(1.0, depth - 1); });
    staged -= scratchpad.needed;
  }
  const double for_each_block = scratchpad.needed;
  bound.footprint = {Bytes{for_each_block}};
  bound.spill_stores = bound.spill_reloads = 0;
  const kernel::ExprId interleave = bound.launch->interleave;
  const std::int64_t woven =
      interleave == kernel::no_expr ? 1 : std::max<std::int64_t>(values[interleave], 1);
  bound.resident = core.is_simt() ? 1 : std::min(woven, bound.blocks);
  bound.parts =
      core.is_simt() ? std::clamp<std::int64_t>(bound.warps / core.simt().instruction.warps, 1, woven) : 1;
  scratchpad.needed = for_each_block * static_cast<double>(bound.resident) + reserved;
  scratchpad.available = core.scratchpad.size.value;
  if (!core.is_simt()) return scratchpad.excess() > 1 ? scratchpad : Misfit{};

  const hardware::SimtCore& simt = core.simt();
  if (bound.warps < 1 || bound.warps > simt.max_warps)
    return {Misfit::Cause::Warps, static_cast<double>(bound.warps), static_cast<double>(simt.max_warps)};
  Misfit registers = peak_use(core, values, bound, kernel::Space::Registers, levels, all_copies);
  if (core.has_tensor_memory()) {
    const auto use = [&](bool of_sums) {
      return peak_use(core, values, bound, kernel::Space::Registers, levels,
                      [&](int value, double depth) {
                        return is_matmul_result(*bound.launch, value) == of_sums ? depth : 0;
                      })
          .needed;
    };
    // Sums that overflow the tensor memory take registers.
    const double sums = use(true);
    bound.footprint.tensor_memory = std::min(Bytes{sums}, simt.tensor_memory);
    registers.needed = std::min(registers.needed, use(false) + sums - bound.footprint.tensor_memory.value);
  }
  const WorkingRegisters working = working_registers(core, values, bound);
  const double tiles = registers.needed;
  registers.needed += staged + working.bytes;
  bound.fragment_lead = working.stages_loads ? 0 : bound.code->fragment_steps;
  registers.available = registers_available(core, bound);
  if (bound.code->spills) {
    const bool tiles_fit =
        tiles + bound.code->fixed_registers * one_register_each(core, bound.warps) <= registers.available;
    if (registers.excess() > 1) spill(registers.needed - registers.available, tiles_fit, working, bound);
    registers.needed = std::min(registers.needed, registers.available);
  }
  bound.footprint.registers = Bytes{registers.needed};
  const Misfit& worse = registers.excess() > scratchpad.excess() ? registers : scratchpad;
  return worse.excess() > 1 ? worse : Misfit{};
}

void settle_occupancy(const hardware::Core& core, double reserved, ConcreteLaunch& bound) {
  if (!core.is_simt()) return;
  const double one_each = one_register_each(core, bound.warps);
  double& registers = bound.footprint.registers.value;
  const bool is_compiled = bound.code->counts_registers();
  // Perfect code has fragments in half of its fixed registers, and spends spare ones on more.
  const double more = is_compiled ? 0 : bound.fragment_bytes - bound.code->fixed_registers / 2 * one_each;
  registers = std::min(registers + std::max(more, 0.0), registers_available(core, bound));
  const double granule = register_granule * one_each;
  const double allotted = is_compiled ? std::ceil(registers / granule) * granule : registers;
  double by_memory =
      std::min(core.simt().registers.value / allotted,
               (core.scratchpad.size.value - reserved) / std::max(bound.footprint.scratchpad.value, 1.0));
  if (bound.footprint.tensor_memory.value > 0)
    by_memory = std::min(by_memory, core.simt().tensor_memory / bound.footprint.tensor_memory);
  bound.resident = std::min({core.simt().max_blocks, core.simt().max_warps / bound.warps,
                             std::max<std::int64_t>(1, static_cast<std::int64_t>(by_memory))});
}

std::string describe(const Misfit& misfit, const kernel::Signature& signature) {
  using enum Misfit::Cause;
  const auto bytes = [](double count) {
    return fmt::format("{} bytes ({})", with_commas(count), to_string(Bytes{count}));
  };
  switch (misfit.cause) {
    case None: return "it fits";
    case Warps:
      return fmt::format("a block has {} warps, but a core holds 1 to {}", misfit.needed, misfit.available);
    case Requirement: return "it needs " + kernel::print_expression(signature, misfit.requirement->condition);
    case Overflow: return "a count overflows, or an index divides by zero";
    case Empty: return "no grid has any blocks";
    case OnChip:
      return fmt::format("its tensors need {} of on-chip memory, but {} are available", bytes(misfit.needed),
                         bytes(misfit.available));
    default: break;
  }
  std::string text =
      fmt::format("a block needs {} of {}, but {} are available", bytes(misfit.needed),
                  name_of(misfit.cause == Scratchpad ? kernel::Space::Scratchpad : kernel::Space::Registers),
                  bytes(misfit.available));
  if (misfit.buffer != nullptr)
    text += fmt::format("; its largest buffer is '{}', of {}", misfit.buffer->name,
                        to_string(Bytes{misfit.buffer_bytes}));
  return text;
}

}  // namespace tcosim::engine
