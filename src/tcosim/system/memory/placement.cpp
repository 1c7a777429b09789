#include "tcosim/system/memory/placement.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace tcosim::system {
namespace {

using Id = workload::OperatorGraph::Id;

constexpr double scratchpad_share = 0.5;
/// Less room than this share of the weights gains too little to be worth the searches.
constexpr double least_weight_share = 0.05;
/// Other operators' data is rounded to this many steps of the scratchpad, so that programs are shared.
constexpr double kept_steps = 16;

/// An on-chip memory that the planner allocates.
struct Store {
  kernel::Placement placement;
  Bytes room;
  /// The bytes of live results in it while each operator runs.
  std::vector<Bytes> live;
  Bytes for_weights;
};

/// A chip's allocatable memories, the nearest to the core first.
std::vector<Store> stores_on(const hardware::Architecture& chip) {
  std::vector<Store> stores;
  if (!chip.compute.core.is_simt() && chip.compute.cores == 1)
    stores.push_back({kernel::Placement::Scratchpad, chip.compute.core.scratchpad.size * scratchpad_share});
  if (chip.compute.has_mesh())
    return {{kernel::Placement::OnChip,
             chip.compute.core.scratchpad.size * scratchpad_share * chip.compute.cores}};
  for (const hardware::MemoryTier& tier : chip.memory.tiers) {
    const auto* shared = std::get_if<hardware::OnChipMemory>(&tier);
    if (shared == nullptr || shared->size.value == 0) continue;
    const Bytes room = shared->size * shared->usable;
    // A cache carries all traffic, so nothing is kept in front of it.
    if (shared->kind == hardware::OnChipKind::Cache) return {{kernel::Placement::Fresh, room}};
    // What lies in common memory is read from there, so it must be no slower than DRAM.
    if (chip.on_chip_speedup() >= 1) stores.push_back({kernel::Placement::OnChip, room});
  }
  return stores;
}

class Placer {
 public:
  Placer(workload::OperatorGraph& graph, const workload::Numerics& numerics,
         const hardware::Architecture& chip, Keep keep)
      : graph_(graph),
        operators_(graph.operators()),
        numerics_(numerics),
        chip_(chip),
        stores_(keep == Keep::Nothing ? std::vector<Store>{} : stores_on(chip_)),
        stays_(operators_.size()) {
    if (stores_.empty()) return;
    for (Store& store : stores_) store.live.resize(operators_.size());
    keep_results();
    if (keep == Keep::All) keep_weights();
  }

  std::vector<PlacedOperator> run() {
    std::vector<PlacedOperator> placed;
    std::vector<Bytes> left;
    left.reserve(stores_.size());
    for (const Store& store : stores_) left.push_back(store.for_weights);
    for (Id id = 0; id < operators_.size(); ++id) {
      workload::Operator op = operators_[id];
      const Bytes weights = numerics_.weight_bytes(op);
      const Store* holds_the_rest = nullptr;
      for (std::size_t i = op.weight.empty() || weights.value == 0 ? 0 : stores_.size(); i-- > 0;) {
        const std::int64_t kept =
            std::llround(std::min<double>(op.count, std::floor(left[i] / weights + 1e-9)));
        if (kept == 0) continue;
        left[i] = left[i] - weights * kept;
        if (kept == op.count) {
          holds_the_rest = &stores_[i];
          break;
        }
        placed.push_back({op, id, structure_of(id, &stores_[i])});
        placed.back().op.count = kept;
        placed.back().op.name += i + 1 == stores_.size() ? ".on_chip" : ".scratchpad";
        op.count -= kept;
      }
      placed.push_back({std::move(op), id, structure_of(id, holds_the_rest)});
    }
    return placed;
  }

 private:
  Bytes result_bytes(Id id) const {
    const workload::Operator& op = operators_[id];
    const bool reads_cache = op.part == workload::Part::Attention && op.weight.empty();
    return Bytes{op.result.elements() *
                 bytes_of(reads_cache ? numerics_.activations
                                      : op.result.dtype.value_or(op.dtype.value_or(numerics_.activations)))};
  }

  void keep_results() {
    const std::vector<Id> last = graph_.last_readers();
    // Collectives read and write DRAM, so their tensors cannot stay on chip.
    std::vector<bool> travels(operators_.size());
    for (Id id = 0; id < operators_.size(); ++id)
      for (const Id input : graph_.inputs(id))
        if (input != workload::OperatorGraph::outside && operators_[id].collective)
          travels[input] = travels[id] = true;
    for (Id id = 0; id < operators_.size(); ++id) {
      if (last[id] == id) continue;
      for (Store& store : stores_) {
        if (store.placement != kernel::Placement::Fresh) {
          const std::span life = std::span(store.live).subspan(id, last[id] - id + 1);
          if (travels[id] || std::ranges::max(life) + result_bytes(id) > store.room) continue;
          for (Bytes& bytes : life) bytes += result_bytes(id);
        }
        stays_[id] = &store;
        break;
      }
    }
  }

  /// Weights go to the scratchpad last, since kernels need it for their tiles.
  void keep_weights() {
    const Bytes weights = numerics_.weight_bytes(graph_);
    Bytes rest = weights;
    for (Store& store : std::views::reverse(stores_)) {
      // Whole tiles go from DRAM to the arrays through a queue, and never settle in the scratchpad.
      if (store.placement == kernel::Placement::Scratchpad && chip_.compute.core.fetches_whole_tiles())
        continue;
      const bool is_cache = store.placement == kernel::Placement::Fresh;
      const Bytes left =
          store.room - (is_cache ? Bytes{graph_.peak_live_elements() * bytes_of(numerics_.activations)}
                                 : std::ranges::max(store.live));
      if (left >= weights * (is_cache ? 1 : least_weight_share)) store.for_weights = std::min(left, rest);
      rest = rest - store.for_weights;
    }
  }

  /// `of_weights` is the memory that holds the operator's weights; null for DRAM.
  kernel::LoweringOptions structure_of(Id id, const Store* of_weights) const {
    const workload::Operator& op = operators_[id];
    kernel::LoweringOptions structure{.dtype = op.dtype.value_or(numerics_.activations),
                                      .result = op.result.dtype,
                                      .weight = op.weights.dtype};
    if (op.collective || stores_.empty()) return structure;
    const Store& nearest = stores_.front();
    Bytes others = nearest.live[id] + nearest.for_weights;
    std::vector<Id> counted;
    const auto place = [&](const std::string& tensor, Id maker) {
      if (stays_[maker] == nullptr) return;
      structure.places[tensor] = {stays_[maker]->placement};
      if (stays_[maker] == &nearest && std::ranges::count(counted, maker) == 0)
        others = others - result_bytes(counted.emplace_back(maker));
    };
    const std::vector<Id>& inputs = graph_.inputs(id);
    for (std::size_t i = 0; i < std::min(inputs.size(), op.reads.size()); ++i)
      if (inputs[i] != workload::OperatorGraph::outside) place(op.reads[i], inputs[i]);
    const std::vector<kernel::Tensor>& tensors = op.resolved_kernel().signature.tensors;
    if (stays_[id] != nullptr) place(std::ranges::find_if(tensors, &kernel::Tensor::is_output)->name, id);
    if (of_weights != nullptr)
      structure.places[op.weight] = {of_weights->placement == kernel::Placement::Fresh
                                         ? kernel::Placement::Warm
                                         : of_weights->placement};
    if (of_weights == &nearest) others = others - numerics_.weight_bytes(op);
    const double step = chip_.compute.core.scratchpad.size.value / kept_steps;
    if (nearest.placement == kernel::Placement::Scratchpad || chip_.compute.has_mesh())
      structure.kept_bytes = std::llround(std::round(others.value / chip_.compute.cores / step) * step);
    return structure;
  }

  const workload::OperatorGraph& graph_;
  const std::vector<workload::Operator>& operators_;
  const workload::Numerics& numerics_;

  const hardware::Architecture& chip_;
  std::vector<Store> stores_;
  /// Where each result stays; null for DRAM.
  std::vector<const Store*> stays_;
};

}  // namespace

Bytes room_on_chip(const hardware::Architecture& chip) {
  Bytes room;
  for (const Store& store : stores_on(chip)) room += store.room;
  return room;
}

std::vector<PlacedOperator> place_tensors(workload::OperatorGraph graph, const workload::Numerics& numerics,
                                          const hardware::Architecture& chip, Keep keep) {
  return Placer(graph, numerics, chip, keep).run();
}

}  // namespace tcosim::system
