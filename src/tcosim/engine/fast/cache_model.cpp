#include "tcosim/engine/fast/cache_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "tcosim/engine/fast/mesh.hpp"

namespace tcosim::engine {
namespace {

double miss_rate(double capacity, double working_set) {
  return capacity == 0 ? 1 : std::clamp(2 * (working_set / capacity - 0.75), 0.0, 1.0);
}

double usable_bytes(const hardware::OnChipMemory& shared) { return shared.size.value * shared.usable; }

double miss_rate(const hardware::Architecture& chip, double working_set) {
  return miss_rate(usable_bytes(chip.memory.on_chip()), working_set);
}

/// The most values that an expression takes. Unlike its range, this sees the gaps between the rows that one
/// flat position steps through.
double distinct_values(const kernel::Expressions& pool, kernel::Evaluator& values, kernel::ExprId id) {
  const auto [low, high] = values.range(id);
  const auto width = static_cast<double>(high - low + 1);
  if (width == 1 || pool[id].op == kernel::ExprOp::Symbol) return width;
  return std::min(
      width, distinct_values(pool, values, pool[id].left) * distinct_values(pool, values, pool[id].right));
}

/// The share of their run by which blocks are out of step, where `together` run at once. The first wave
/// starts in step, and each later one adds a random amount: more where blocks compete for a core.
double drift_of(const ConcreteLaunch& bound, std::int64_t together) {
  const kernel::CodeQuality& code = *bound.code;
  const double later_waves =
      std::max(0.0, static_cast<double>(bound.blocks) / static_cast<double>(together) - 1);
  const double each_wave = code.wave_drift + code.rival_drift * static_cast<double>(bound.resident - 1);
  return std::min(code.drift, each_wave * std::sqrt(later_waves));
}

/// Multicast: blocks form clusters along the grid axis that saves most traffic, and share the loads whose
/// addresses do not depend on that axis.
void find_sharers(const hardware::Architecture& chip, const kernel::Evaluator& values,
                  ConcreteLaunch& bound) {
  for (Transfer& transfer : bound.transfers) transfer.sharers = 1;
  if (chip.memory.on_chip().multicast == 1 || !bound.code->multicasts) return;
  const std::vector<kernel::Grid::Axis>& grid = bound.launch->grid.axes;
  const auto sharers = [&](const Transfer& transfer, std::size_t axis) {
    const bool is_shared =
        transfer.can_reuse && !transfer.is_store && !moves_along(*transfer.access, grid[axis], values);
    return static_cast<double>(is_shared ? std::min(chip.memory.on_chip().multicast, bound.counts[axis]) : 1);
  };
  double least = HUGE_VAL;
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    double bytes = 0;
    for (const Transfer& transfer : bound.transfers)
      bytes += transfer.bytes * transfer.executions / sharers(transfer, axis);
    if (bytes >= least) continue;
    least = bytes;
    for (Transfer& transfer : bound.transfers) transfer.sharers = sharers(transfer, axis);
  }
}

}  // namespace

double tensor_bytes(const kernel::Program& program, const kernel::Evaluator& values, std::size_t tensor) {
  double bytes = bytes_of(program.storage[tensor].type);
  for (const kernel::ExprId side : program.signature.tensors[tensor].shape)
    bytes *= static_cast<double>(values[side]);
  return bytes;
}

double CacheModel::measure(const kernel::Program& program, kernel::Evaluator& values,
                           const ConcreteLaunch& bound, const Box& box, bool all_steps) {
  double blocks = 1;
  const std::vector<kernel::Grid::Axis>& grid = bound.launch->grid.axes;
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    values.set_index(grid[axis].index, {0, box[axis] - 1});
    blocks *= static_cast<double>(box[axis]);
  }
  reaches_.resize(bound.transfers.size());
  for (std::size_t id = 0; id < reaches_.size(); ++id) {
    const Transfer& transfer = bound.transfers[id];
    const double requested = blocks * transfer.tile_elements * (all_steps ? transfer.executions : 1);
    Reach& reach = reaches_[id];
    reach.elements = requested;
    reach.novelty = 1;
    reach.indices = 0;
    if (!transfer.can_reuse) continue;
    for (int i = 0; i < transfer.loop_count; ++i)
      values.set_index(transfer.loops[i].index, {0, all_steps ? transfer.loops[i].trips - 1 : 0});
    for (const kernel::Access::Span& span : transfer.access->spans) {
      const auto [low, high] = values.range(span.offset);
      values.set_index(span.index,
                       {low, std::max(low, std::min(high + values[span.extent], values[span.limit]) - 1)});
    }
    double distinct = 1;
    double in_tensor = 1;
    kernel::SymbolSet all_indices = 0;
    // Blocks that load the same positions gather the same rows.
    const Reach* const positions = transfer.positions ? &reaches_[*transfer.positions] : nullptr;
    double gathered = positions != nullptr ? positions->elements : HUGE_VAL;
    for (std::size_t axis = 0; axis < transfer.access->axes.size(); ++axis) {
      const auto [offset, extent_id] = transfer.access->axes[axis];
      if (offset == kernel::no_expr) {
        // Gathered rows may lie anywhere along their axis.
        const std::int64_t length = values[program.signature.tensors[transfer.access->tensor].shape[axis]];
        reach.hull[axis] = {0, length};
        distinct *= static_cast<double>(length);
        in_tensor *= static_cast<double>(length);
        continue;
      }
      const std::int64_t extent = extent_id == kernel::no_expr ? 1 : values[extent_id];
      const auto [low, high] = values.range(offset);
      reach.hull[axis] = {low, high + extent};
      all_indices |= values.indices_in(offset);
      // Strided tiles leave gaps in their hull.
      auto covered = static_cast<double>(extent);
      for (kernel::SymbolSet rest = values.indices_in(offset); rest != 0; rest &= rest - 1)
        covered *= static_cast<double>(values.index(std::countr_zero(rest)).high + 1);
      covered = std::min(covered, static_cast<double>(high + extent - low));
      if (transfer.is_indirect)
        covered = std::min(covered, extent * distinct_values(program.signature.pool, values, offset));
      distinct *= covered;
      if (positions != nullptr)
        gathered *=
            (values.indices_in(offset) & ~positions->indices) != 0 ? covered : static_cast<double>(extent);
      in_tensor *= std::min(
          covered,
          static_cast<double>(values[program.signature.tensors[transfer.access->tensor].shape[axis]]));
    }
    reach.indices = all_indices;
    if (transfer.access->spans.empty() && !transfer.access->is_gather()) {
      // An index that moves several axes at once, as a grouped GEMM's tile does, counts only once.
      double tiles = 1;
      for (; all_indices != 0; all_indices &= all_indices - 1)
        tiles *= static_cast<double>(values.index(std::countr_zero(all_indices)).high + 1);
      distinct = std::min(distinct, tiles * transfer.tile_elements);
    }
    reach.elements = std::min({distinct, gathered, requested, in_tensor / transfer.valid});
    if (transfer.rounding > 1)
      reach.elements = std::clamp(volume_of(program, values, transfer, reach), reach.elements,
                                  reach.elements * transfer.rounding);
    reach.novelty = reach.elements / (requested * transfer.rounding);
  }
  if (all_steps) merge_overlaps(program, values, bound);
  // A tile that a block moves only once, such as its result, counts pro rata in each step's working set.
  double steps = 1;
  for (const Transfer& transfer : bound.transfers) steps = std::max(steps, transfer.executions);
  double bytes = 0;
  for (std::size_t id = 0; id < reaches_.size(); ++id) {
    const Transfer& transfer = bound.transfers[id];
    bytes += reaches_[id].elements * transfer.valid *
             bytes_of(program.storage[transfer.access->tensor].type) *
             (all_steps ? 1 : transfer.executions / steps);
  }
  return bytes;
}

/// The elements in a bounding box. Where transfers round up to granules, so does each of its rows.
double CacheModel::volume_of(const kernel::Program& program, const kernel::Evaluator& values,
                             const Transfer& transfer, const Reach& reach) const {
  const int tensor = transfer.access->tensor;
  const std::vector<kernel::ExprId>& shape = program.signature.tensors[tensor].shape;
  double volume = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    auto length = static_cast<double>(reach.hull[axis].high - reach.hull[axis].low);
    if (transfer.rounding > 1) {
      const double unit = axis + 1 == shape.size() ? granule_ / bytes_of(program.storage[tensor].type) : 1;
      length = std::min<double>(std::ceil(length / unit) * unit, values[shape[axis]]);
    }
    volume *= length;
  }
  // Counts of elements include those outside the tensor.
  return transfer.rounding > 1 ? volume / transfer.valid : volume;
}

/// Several loads of one tensor touch no more than their common hull, and so do several stores.
void CacheModel::merge_overlaps(const kernel::Program& program, const kernel::Evaluator& values,
                                const ConcreteLaunch& bound) {
  const std::vector<Transfer>& transfers = bound.transfers;
  for (std::size_t first = 0; first < transfers.size(); ++first) {
    const auto is_sibling = [&](std::size_t id) {
      return transfers[id].can_reuse && transfers[id].is_store == transfers[first].is_store &&
             transfers[id].access->tensor == transfers[first].access->tensor;
    };
    bool leads = transfers[first].can_reuse;
    for (std::size_t id = 0; id < first; ++id) leads &= !is_sibling(id);
    bool has_others = false;
    for (std::size_t id = first + 1; id < transfers.size(); ++id) has_others |= is_sibling(id);
    if (!leads || !has_others) continue;
    const std::size_t rank = transfers[first].access->axes.size();
    Reach all = reaches_[first];
    for (std::size_t id = first + 1; id < transfers.size(); ++id) {
      if (!is_sibling(id)) continue;
      all.elements += reaches_[id].elements;
      for (std::size_t axis = 0; axis < rank; ++axis)
        all.hull[axis] = {std::min(all.hull[axis].low, reaches_[id].hull[axis].low),
                          std::max(all.hull[axis].high, reaches_[id].hull[axis].high)};
    }
    const double volume = volume_of(program, values, transfers[first], all);
    if (volume >= all.elements) continue;
    for (std::size_t id = first; id < transfers.size(); ++id) {
      if (!is_sibling(id)) continue;
      reaches_[id].elements *= volume / all.elements;
      reaches_[id].novelty *= volume / all.elements;
    }
  }
}

void CacheModel::find_exposures(const kernel::Program& program, const hardware::Architecture& chip,
                                const kernel::Evaluator& values, std::span<const ConcreteLaunch> launches) {
  granule_ = chip.compute.core.dma.granule.value;
  exposures_.assign(program.storage.size(), 0);
  EnumArray<kernel::Placement, double> bytes;
  for (const ConcreteLaunch& bound : launches) {
    for (const Transfer& transfer : bound.transfers) {
      const int tensor = transfer.access->tensor;
      const kernel::TensorPlacement place = program.storage[tensor].place;
      if (std::exchange(exposures_[tensor], 1) == 0)
        bytes[place.placement] += tensor_bytes(program, values, tensor) * static_cast<double>(place.copies);
    }
  }
  for (std::size_t tensor = 0; tensor < exposures_.size(); ++tensor) {
    const kernel::Placement placement = program.storage[tensor].place.placement;
    if (exposures_[tensor] == 0 || placement == kernel::Placement::OnChip) {
      exposures_[tensor] = 0;
    } else if (placement == kernel::Placement::Warm &&
               chip.memory.on_chip().kind == hardware::OnChipKind::Cache) {
      exposures_[tensor] = miss_rate(chip, bytes[placement]);
    } else if (placement == kernel::Placement::Fresh &&
               chip.memory.on_chip().kind == hardware::OnChipKind::Cache) {
      // The cache holds the newest bytes, and this kernel's own traffic evicts half of those before their
      // use.
      exposures_[tensor] = std::max(
          0.0, 1 - chip.memory.on_chip().size.value * chip.memory.on_chip().usable / 2 / bytes[placement]);
    } else if (program.signature.tensors[tensor].role == kernel::TensorRole::Workspace) {
      exposures_[tensor] = miss_rate(chip, tensor_bytes(program, values, tensor));
    }
  }
}

void CacheModel::find_compulsory(const kernel::Program& program, const hardware::Architecture& chip,
                                 kernel::Evaluator& values, ConcreteLaunch& bound) {
  const bool has_mesh = chip.compute.has_mesh();
  has_mesh ? route_on_mesh(program, chip, values, bound) : find_sharers(chip, values, bound);
  const bool has_cache = chip.memory.on_chip().size.value > 0;
  if (has_cache) measure(program, values, bound, bound.counts, true);
  for (std::size_t id = 0; id < bound.transfers.size(); ++id) {
    Transfer& transfer = bound.transfers[id];
    transfer.novelty = has_cache ? reaches_[id].novelty : has_mesh ? 1 / transfer.sharers : 1;
    transfer.least_dram_share = exposures_[transfer.access->tensor] * transfer.novelty;
    transfer.dram_share = transfer.miss_share = transfer.least_dram_share;
    if (has_mesh) transfer.miss_share = exposures_[transfer.access->tensor];
    transfer.beyond_die_share = transfer.die_miss_share = 1;
  }
}

void CacheModel::find_traffic(const kernel::Program& program, const hardware::Architecture& chip,
                              kernel::Evaluator& values, ConcreteLaunch& bound) {
  if (chip.memory.on_chip().size.value == 0) return;
  const hardware::OnChipMemory& shared = chip.memory.on_chip();
  const std::int64_t running = std::min(bound.blocks, chip.compute.cores * bound.resident);
  find_misses(program, values, bound, running, {usable_bytes(shared), 1, &Transfer::dram_share});
  for (std::size_t id = 0; id < bound.transfers.size(); ++id) {
    Transfer& transfer = bound.transfers[id];
    // Common memory that is slower than DRAM serves only the share of reads that it can keep up with.
    if (shared.kind == hardware::OnChipKind::Common &&
        program.storage[transfer.access->tensor].place.placement != kernel::Placement::OnChip)
      transfer.dram_share = std::max(transfer.dram_share, 1 - chip.on_chip_speedup());
    transfer.miss_share = std::min(1.0, transfer.dram_share / first_[id]);
  }
  if (!chip.memory.has_die_cache()) return;
  const hardware::DieCache& near = chip.memory.die_cache();
  find_misses(program, values, bound, ceil_div(running, near.count),
              {near.size.value * shared.usable, near.count, &Transfer::beyond_die_share});
  for (std::size_t id = 0; id < bound.transfers.size(); ++id) {
    Transfer& transfer = bound.transfers[id];
    transfer.beyond_die_share = std::max(transfer.beyond_die_share, transfer.dram_share);
    transfer.die_miss_share = std::clamp(transfer.beyond_die_share / first_[id], transfer.miss_share, 1.0);
  }
}

void CacheModel::find_misses(const kernel::Program& program, kernel::Evaluator& values, ConcreteLaunch& bound,
                             std::int64_t together, const Level& level) {
  // Only the last level keeps data from one kernel to the next.
  const auto exposure = [&](const Transfer& transfer) {
    return level.passed == &Transfer::dram_share ? exposures_[transfer.access->tensor] : 1;
  };
  const auto least = [&](const Transfer& transfer) { return exposure(transfer) * transfer.novelty; };
  const kernel::Grid& grid = bound.launch->grid;
  const auto rank = static_cast<int>(grid.axes.size());
  const std::size_t count = bound.transfers.size();

  Box box{};
  std::int64_t left = together;
  for (int axis = rank; axis-- > 0; left = ceil_div(left, bound.counts[axis]))
    box[axis] = std::min(left, bound.counts[axis]);
  if (grid.group != kernel::no_expr) {
    const std::int64_t band =
        std::clamp<std::int64_t>(values[grid.group], 1, std::min(together, bound.counts[rank - 2]));
    box[rank - 2] = std::max(box[rank - 2], band);
    box[rank - 1] = std::min(box[rank - 1], ceil_div(together, band));
  }

  // `passed` gathers the reuse that each wider box offers and the cache fails to keep.
  previous_.resize(count);
  first_.resize(count);
  for (std::size_t id = 0; id < count; ++id) {
    previous_[id] = exposure(bound.transfers[id]);
    bound.transfers[id].*level.passed = 0;
  }
  const auto account = [&](double misses) {
    for (std::size_t id = 0; id < count; ++id) {
      Transfer& transfer = bound.transfers[id];
      const double fetched = std::max(least(transfer), std::min(previous_[id], reaches_[id].novelty));
      transfer.*level.passed += (previous_[id] - fetched) * misses;
      previous_[id] = fetched;
    }
  };
  account(miss_rate(level.capacity, measure(program, values, bound, box, false)));
  for (std::size_t id = 0; id < count; ++id) first_[id] = reaches_[id].novelty;
  const double of_wave = measure(program, values, bound, box, true);
  double misses = miss_rate(level.capacity, of_wave);
  const double spread = drift_of(bound, together * level.count);
  const double refetches = spread > 0 ? misses * spread * of_wave / level.capacity : 0;
  account(misses);
  for (int axis = rank; axis-- > 0 && misses < 1;) {
    if (box[axis] == bound.counts[axis]) continue;
    box[axis] = bound.counts[axis];
    const double working_set = measure(program, values, bound, box, true);
    account(misses);
    misses = miss_rate(level.capacity, working_set);
  }
  for (std::size_t id = 0; id < count; ++id) {
    Transfer& transfer = bound.transfers[id];
    transfer.*level.passed += least(transfer) + (previous_[id] - least(transfer)) * misses;
    if (refetches > 0)
      transfer.*level.passed =
          std::max(transfer.*level.passed,
                   std::min(exposure(transfer), transfer.*level.passed + first_[id] * refetches));
  }
}

}  // namespace tcosim::engine
