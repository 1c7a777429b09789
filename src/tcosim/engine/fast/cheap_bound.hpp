#pragma once

#include <span>
#include <vector>

#include "tcosim/engine/fast/loop_nest.hpp"
#include "tcosim/engine/fast/lower_bound.hpp"
#include "tcosim/engine/fast/records.hpp"

namespace tcosim::engine {

/// A `TimeLowerBound` with no syncs in a third of the bytes, since every search reads hundreds of them.
class CheapBound {
 public:
  explicit CheapBound(const TimeLowerBound& bound);

  double at(const ChipTiming& pacing) const {
    const auto path = [&](std::size_t i) {
      return (i < cycles_.size() ? cycles_[i] : 0) + dram_bytes_[i] * pacing.per_dram_byte +
             latencies_[i] * pacing.latency;
    };
    return pacing.launch + std::max({path(0), path(1), path(2)});
  }

 private:
  /// For the paths through the core, through DRAM and the core, and through DRAM alone. All are rounded down.
  std::array<float, 2> cycles_;
  std::array<float, 3> dram_bytes_;
  std::array<std::uint8_t, 3> latencies_;
};

/// Bounds the time of one call's schedules on a systolic core, for a tenth of the cost of binding each. It
/// walks only the instructions that these sizes can reach, and costs one again only if a knob that it depends
/// on has changed.
///
/// The bound is the longest of three paths:
///   - the busiest unit's work, and for the matrix units also the first load before and a store after;
///   - DRAM's time for the matmuls' operands, then one matmul and a store;
///   - DRAM's time for all transfers.
///
/// Left out, which only lowers it: waits, gathers, mapped accesses, and transfers in loops whose trips differ
/// between blocks. It does not say whether a schedule fits.
class CheapBounds {
 public:
  struct Result {
    /// All launches in one, with the overhead of only one of them.
    TimeLowerBound bound;
    /// The blocks of the first launch that runs; 0 if none does.
    std::int64_t blocks = 0;
    bool breaks_requirement = false;
  };

  /// `free` are the knobs in which schedules will differ. The arguments must outlive this.
  CheapBounds(const Executable& executable, const hardware::Architecture& chip, kernel::SymbolSet free,
              TallyMemo& memo);

  Result of(std::span<const std::int64_t> symbols);

 private:
  /// An instruction that may run, with what it cost under the last schedule that reached it.
  struct Item {
    const kernel::Instruction* instruction;
    const Executable::Note* note;
    /// The knobs that its cost depends on, and the `clock_` when it was last costed.
    kernel::SymbolSet knobs = 0;
    std::int64_t costed = -1;
    /// For a transfer: whether its bytes follow from its hull, and whether a matmul reads its tile.
    bool is_plain = false;
    bool feeds_matmul = false;
    std::size_t first_axis = 0;
    /// For a loop: the item after its end, and its trips.
    std::size_t end = 0;
    Trips trips;
    /// For one execution: its unit's cycles, and for a matmul, those if other blocks share the arrays.
    double cycles = 0;
    double shared_cycles = 0;
    double special_cycles = 0;
    double latency = 0;
    /// For a transfer: the DRAM bytes of one execution, or with a memory in between, of the whole launch.
    double dram_bytes = 0;
    /// For a transfer: the path through one execution, and its cycles at the reference pacing.
    CriticalPath once;
    double once_cycles = 0;
  };
  /// One axis of a plain transfer.
  struct Axis {
    kernel::SymbolSet knobs;
    std::int64_t extent = 1;
    /// The mean part of the extent that lies inside the tensor, and whether tiles cover the whole axis.
    double inside = 1;
    bool is_covered = false;
  };
  struct Totals;

  void list_items(std::size_t launch);
  kernel::SymbolSet knobs_of(kernel::ExprId id) const;
  kernel::SymbolSet knobs_of(const kernel::Launch& launch, const kernel::Instruction& instruction) const;
  void cost(const kernel::Launch& launch, LoopNest& nest, kernel::SymbolSet changed, Item& item);
  void measure(const kernel::Access::Axis& along, std::int64_t limit, Axis& axis);
  void cost_transfer(kernel::SymbolSet changed, Item& item);
  void walk(const kernel::Launch& launch, LoopNest& nest, std::span<Item> items, double executions,
            Totals& totals);
  /// Adds a launch's paths to the result.
  void add_launch(std::size_t index, Result& result);

  const Executable& executable_;
  const kernel::Program& program_;
  const hardware::Architecture& chip_;
  kernel::SymbolSet free_;
  TallyMemo& memo_;
  MemoryTiming memory_;
  /// Whether a cache, a common memory or a mesh may serve repeated reads in DRAM's place.
  bool shares_reads_;
  SharedOperands unshared_;
  kernel::Evaluator values_;
  /// For each launch, the items of all its streams.
  std::vector<std::vector<Item>> items_;
  std::vector<Axis> axes_;
  /// Counts the schedules. `changed_` are the knobs in which the present one differs from the last.
  std::int64_t clock_ = 0;
  kernel::SymbolSet changed_ = 0;
  /// For each index, the knobs on which its range depends.
  std::array<kernel::SymbolSet, kernel::symbol_limit> index_knobs_{};
};

}  // namespace tcosim::engine
