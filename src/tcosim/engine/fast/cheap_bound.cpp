#include "tcosim/engine/fast/cheap_bound.hpp"

#include <algorithm>
#include <bit>

#include "tcosim/engine/fast/cache_model.hpp"
#include "tcosim/engine/fast/tile_costs.hpp"

namespace tcosim::engine {
namespace {

CriticalPath longer(const CriticalPath& one, const CriticalPath& other) {
  return other.at(reference_pacing) > one.at(reference_pacing) ? other : one;
}

bool is_matmul_operand(const kernel::Launch& launch, int value) {
  return std::ranges::any_of(launch.streams, [&](const kernel::Stream& stream) {
    return std::ranges::any_of(stream.code, [&](const kernel::Instruction& each) {
      return each.opcode == kernel::Opcode::Matrix && !each.on_lanes &&
             (each.operands[0] == value || each.operands[1] == value);
    });
  });
}

}  // namespace

CheapBound::CheapBound(const TimeLowerBound& bound) {
  const auto down = [](double value) { return static_cast<float>(std::min(value, 1e30) * (1 - 1e-6)); };
  const auto few = [](double count) { return static_cast<std::uint8_t>(std::min(count, 255.0)); };
  cycles_ = {down(bound.start_cycles + bound.core.cycles), down(bound.start_cycles + bound.dram.cycles)};
  dram_bytes_ = {down(bound.core.dram_bytes), down(bound.dram.dram_bytes), down(bound.dram_bytes)};
  latencies_ = {few(bound.core.latencies), few(bound.dram.latencies), few(bound.latencies)};
}

/// What the mean block of a launch does.
struct CheapBounds::Totals {
  /// The shortest of some events, any of which may be the first or the last to run.
  class Shortest {
   public:
    void offer(const CriticalPath& path, double length) {
      if (length >= length_) return;
      path_ = path;
      length_ = length;
    }
    bool exists() const { return length_ < HUGE_VAL; }
    /// Zero if there is none.
    const CriticalPath& path() const { return path_; }

   private:
    CriticalPath path_;
    double length_ = HUGE_VAL;
  };

  double blocks;
  bool is_interleaved;
  bool is_irregular = false;
  EnumArray<Unit, double> busy;
  /// For all blocks: what reaches DRAM, and the part of that which matmuls read.
  double dram_bytes = 0;
  double operand_bytes = 0;
  /// A bit for each tensor whose bytes have been counted whole.
  std::uint64_t counted = 0;
  Shortest operand_load;
  Shortest matmul;
  Shortest store;
  double matmul_latency = HUGE_VAL;
};

CheapBounds::CheapBounds(const Executable& executable, const hardware::Architecture& chip,
                         kernel::SymbolSet free, TallyMemo& memo)
    : executable_(executable),
      program_(executable.program()),
      chip_(chip),
      free_(free),
      memo_(memo),
      memory_(chip, chip.compute.clock, program_.code),
      shares_reads_(chip.memory.on_chip().size.value > 0 || chip.compute.has_mesh()) {}

kernel::SymbolSet CheapBounds::knobs_of(kernel::ExprId id) const {
  if (id == kernel::no_expr) return 0;
  kernel::SymbolSet knobs = program_.signature.pool[id].symbols & free_;
  for (kernel::SymbolSet rest = values_.indices_in(id); rest != 0; rest &= rest - 1)
    knobs |= index_knobs_[std::countr_zero(rest)];
  return knobs;
}

kernel::SymbolSet CheapBounds::knobs_of(const kernel::Launch& launch,
                                        const kernel::Instruction& instruction) const {
  kernel::SymbolSet knobs = knobs_of(instruction.counter.count);
  for (const auto& [offset, extent] : instruction.access.axes) knobs |= knobs_of(offset) | knobs_of(extent);
  if (instruction.access.tensor >= 0)
    for (const kernel::ExprId side : program_.signature.tensors[instruction.access.tensor].shape)
      knobs |= knobs_of(side);
  for (const kernel::Side& side : instruction.sides) knobs |= knobs_of(side.size);
  if (instruction.is_on_elements()) {
    const kernel::Value& tile = TileCosts::worked_on(launch, instruction);
    knobs |= knobs_of(tile.rows) | knobs_of(tile.cols);
  }
  return knobs;
}

void CheapBounds::list_items(std::size_t index) {
  const kernel::Launch& launch = program_.launches[index];
  std::vector<Item>& items = items_[index];
  for (const kernel::Grid::Axis& axis : launch.grid.axes) index_knobs_[axis.index] = knobs_of(axis.count);
  for (std::size_t stream = 0; stream < launch.streams.size(); ++stream) {
    const std::vector<kernel::Instruction>& code = launch.streams[stream].code;
    const std::vector<Executable::Note>& notes = executable_.notes(index, stream);
    std::vector<std::size_t> open;
    const auto is_uneven = [&](std::size_t loop) {
      return values_.indices_in(items[loop].instruction->counter.count) != 0;
    };
    for (int at = 0; at < std::ssize(code); ++at) {
      const kernel::Instruction& instruction = code[at];
      Item item{&instruction, &notes[at], knobs_of(launch, instruction)};
      switch (instruction.opcode) {
        case kernel::Opcode::Wait:
        case kernel::Opcode::Signal: continue;
        case kernel::Opcode::End:
          items[open.back()].end = items.size() - open.back();
          open.pop_back();
          continue;
        case kernel::Opcode::Loop:
          if (const kernel::ExprId count = instruction.counter.count;
              item.knobs == 0 && values_.indices_in(count) == 0 && values_[count] == 0) {
            at = notes[at].end;
            continue;
          }
          // Mean trips are weighted by those of the uneven loops around.
          for (const std::size_t loop : open) item.knobs |= is_uneven(loop) ? items[loop].knobs : 0;
          if (instruction.counter.index != kernel::no_symbol)
            index_knobs_[instruction.counter.index] = item.knobs;
          open.push_back(items.size());
          break;
        case kernel::Opcode::Load:
        case kernel::Opcode::Store:
          item.is_plain =
              program_.storage[instruction.access.tensor].place.placement != kernel::Placement::Scratchpad &&
              instruction.access.spans.empty() && instruction.pieces == kernel::no_expr &&
              std::ranges::none_of(open, is_uneven) &&
              std::ranges::all_of(instruction.access.axes, [&](const kernel::Access::Axis& axis) {
                return axis.offset != kernel::no_expr && values_.is_affine(axis.offset);
              });
          item.first_axis = axes_.size();
          for (std::size_t axis = 0; item.is_plain && axis < instruction.access.axes.size(); ++axis)
            axes_.push_back({knobs_of(instruction.access.axes[axis].offset) |
                             knobs_of(instruction.access.axes[axis].extent) |
                             knobs_of(program_.signature.tensors[instruction.access.tensor].shape[axis])});
          item.feeds_matmul = is_matmul_operand(launch, instruction.result);
          break;
        default: break;
      }
      items.push_back(item);
    }
  }
}

void CheapBounds::measure(const kernel::Access::Axis& along, std::int64_t limit, Axis& axis) {
  axis.extent = along.extent == kernel::no_expr ? 1 : values_[along.extent];
  const kernel::Interval starts = values_.range(along.offset);
  axis.inside = static_cast<double>(axis.extent) * share_of_hull(starts, axis.extent, limit);
  if (!shares_reads_) return;
  auto reached = static_cast<double>(axis.extent);
  for (kernel::SymbolSet rest = values_.indices_in(along.offset); rest != 0; rest &= rest - 1)
    reached *= static_cast<double>(values_.index(std::countr_zero(rest)).high + 1);
  const std::int64_t end = starts.high + axis.extent;
  axis.is_covered = starts.low == 0 && end >= limit && reached == static_cast<double>(end);
}

void CheapBounds::cost_transfer(kernel::SymbolSet changed, Item& item) {
  const kernel::Access& access = item.instruction->access;
  const auto [type, place] = program_.storage[access.tensor];
  const kernel::Tensor& tensor = program_.signature.tensors[access.tensor];
  double whole = bytes_of(type);
  double inside = whole;
  bool covers_tensor = true;
  for (std::size_t i = 0; i < access.axes.size(); ++i) {
    Axis& axis = axes_[item.first_axis + i];
    if (item.costed < 0 || (axis.knobs & changed) != 0)
      measure(access.axes[i], values_[tensor.shape[i]], axis);
    whole *= static_cast<double>(axis.extent);
    inside *= axis.inside;
    covers_tensor &= axis.is_covered;
  }
  const bool is_store = item.instruction->opcode == kernel::Opcode::Store;
  item.cycles = memory_.own_port_cycles(inside, is_store);
  const bool is_in_dram = shares_reads_ ? place.placement == kernel::Placement::Dram &&
                                              tensor.role != kernel::TensorRole::Workspace
                                        : place.placement < kernel::Placement::OnChip;
  const double bytes = !is_in_dram      ? 0
                       : !shares_reads_ ? inside
                       : covers_tensor  ? tensor_bytes(program_, values_, access.tensor)
                                        : 0;
  item.dram_bytes = memory_.dram_bytes(bytes, std::max(whole, chip_.compute.core.dma.granule.value));
  item.once = longer({item.cycles}, {.dram_bytes = shares_reads_ ? 0 : item.dram_bytes});
  item.once.latencies = 1;
  item.once_cycles = item.once.at(reference_pacing);
}

void CheapBounds::cost(const kernel::Launch& launch, LoopNest& nest, kernel::SymbolSet changed, Item& item) {
  const kernel::Instruction& instruction = *item.instruction;
  const TileCosts costs{chip_.compute.core, launch, values_, program_.code, 1, unshared_};
  if (instruction.opcode == kernel::Opcode::Loop) {
    item.trips = nest.trips(instruction.counter);
  } else if (instruction.opcode == kernel::Opcode::Matrix) {
    const Work work = costs.of_matmul(instruction, *item.note);
    item.cycles = work.busy;
    item.latency = work.latency;
    if (launch.interleave != kernel::no_expr)
      item.shared_cycles = std::min(work.busy, shared_busy(chip_.compute.core, work));
  } else if (instruction.is_on_elements()) {
    const Work work = costs.of_elements(instruction);
    item.cycles = work.busy;
    item.special_cycles = work.special;
  } else if (item.is_plain) {
    cost_transfer(changed, item);
  }
}

void CheapBounds::walk(const kernel::Launch& launch, LoopNest& nest, std::span<Item> items, double executions,
                       Totals& totals) {
  for (std::size_t at = 0; at < items.size(); ++at) {
    Item& item = items[at];
    const kernel::Instruction& instruction = *item.instruction;
    // An item that the last schedule did not reach may have missed any change.
    const kernel::SymbolSet changed = item.costed + 1 == clock_ ? changed_ : free_;
    if (item.costed < 0 || (item.knobs & changed) != 0) cost(launch, nest, changed, item);
    item.costed = clock_;
    if (instruction.opcode == kernel::Opcode::Loop) {
      totals.is_irregular |= !item.trips.is_regular();
      if (item.trips.most > 0 && item.end > 1) {
        nest.enter(instruction.counter, item.trips);
        walk(launch, nest, items.subspan(at + 1, item.end - 1), executions * item.trips.mean, totals);
        nest.leave();
      }
      at += item.end - 1;
    } else if (instruction.opcode == kernel::Opcode::Matrix && !instruction.on_lanes) {
      const double cycles = totals.is_interleaved ? item.shared_cycles : item.cycles;
      totals.busy[Unit::Matrix] += cycles * executions;
      totals.matmul_latency = std::min(totals.matmul_latency, item.latency);
      totals.matmul.offer({cycles + item.latency}, cycles + item.latency);
    } else if (instruction.access.tensor < 0) {
      totals.busy[Unit::Vector] += item.cycles * executions;
      totals.busy[Unit::Special] += item.special_cycles * executions;
    } else {
      const bool is_store = instruction.opcode == kernel::Opcode::Store;
      totals.busy[is_store ? Unit::Store : Unit::Load] += item.cycles * executions;
      const std::uint64_t tensor = std::uint64_t{1} << (instruction.access.tensor % 64);
      const double bytes = !shares_reads_                   ? item.dram_bytes * executions * totals.blocks
                           : (totals.counted & tensor) == 0 ? item.dram_bytes
                                                            : 0;
      totals.counted |= bytes > 0 ? tensor : 0;
      totals.dram_bytes += bytes;
      if (is_store) totals.store.offer(item.once, item.once_cycles);
      if (is_store || !item.feeds_matmul) continue;
      totals.operand_bytes += bytes;
      if (item.is_plain) totals.operand_load.offer(item.once, item.once_cycles);
    }
  }
}

void CheapBounds::add_launch(std::size_t index, Result& result) {
  const kernel::Launch& launch = program_.launches[index];
  if (launch.grid.condition != kernel::no_expr && values_[launch.grid.condition] == 0) return;
  double blocks = 1;
  for (const kernel::Grid::Axis& axis : launch.grid.axes)
    blocks *= static_cast<double>(std::max<std::int64_t>(values_[axis.count], 0));
  if (blocks == 0 || blocks > block_limit) return;
  Totals totals{blocks, launch.interleave != kernel::no_expr && values_[launch.interleave] > 1 && blocks > 1};
  LoopNest nest(launch.grid, values_, memo_);
  walk(launch, nest, items_[index], 1, totals);

  const double on_busiest_core = std::ceil(blocks / static_cast<double>(chip_.compute.cores));
  CriticalPath core{std::ranges::max(totals.busy.values) * on_busiest_core};
  TimeLowerBound& bound = result.bound;
  if (totals.matmul.exists() && !totals.is_irregular) {
    const CriticalPath& store = totals.store.path();
    core =
        longer(core, totals.operand_load.path() + store +
                         CriticalPath{totals.busy[Unit::Matrix] * on_busiest_core + totals.matmul_latency});
    if (totals.operand_bytes > 0)
      bound.dram = bound.dram + CriticalPath{.dram_bytes = totals.operand_bytes, .latencies = 1} +
                   totals.matmul.path() + store;
  }
  bound.core = bound.core + core;
  bound.dram_bytes += totals.dram_bytes;
  bound.latencies += totals.dram_bytes > 0 && !totals.is_irregular ? 1 : 0;
  bound.start_cycles += result.blocks == 0 ? program_.code.start_cycles : program_.code.restart_cycles;
  if (result.blocks == 0) result.blocks = static_cast<std::int64_t>(blocks);
}

CheapBounds::Result CheapBounds::of(std::span<const std::int64_t> symbols) {
  ++clock_;
  changed_ = items_.empty() ? 0 : values_.rebind(symbols);
  if (items_.empty()) {
    values_.bind(program_.signature.pool, symbols, executable_.indices());
    items_.resize(program_.launches.size());
    for (std::size_t launch = 0; launch < items_.size(); ++launch) list_items(launch);
  }
  if (values_.failed()) return {};
  for (const kernel::Requirement& requirement : program_.signature.requirements)
    if (values_[requirement.condition] == 0) return {.breaks_requirement = true};
  Result result;
  for (std::size_t launch = 0; launch < items_.size(); ++launch) add_launch(launch, result);
  return result;
}

}  // namespace tcosim::engine
