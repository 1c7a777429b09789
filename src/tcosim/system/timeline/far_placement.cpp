#include "tcosim/system/timeline/far_placement.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::system {
namespace {

/// Once weights spill, they leave this share of the first memory to the KV cache and to the copies under way.
constexpr double spared_share = 0.2;

}  // namespace

WeightsByUse WeightsByUse::of(const workload::OperatorGraph& graph, const Stages& stages,
                              const workload::Numerics& numerics) {
  const auto sum = [&](auto counts) {
    return on_fullest_stage(graph, stages, [&](const workload::Operator& op) {
      return counts(op) ? numerics.weight_bytes(op) : Bytes{};
    });
  };
  // A head that is tied to the table reads all of it, and most stages of a pipeline have no table.
  const bool has_tables =
      stages.count == 1 && std::ranges::none_of(graph.operators(), &workload::Operator::shares_weights);
  return {sum([](const auto&) { return true; }),
          sum([&](const auto& op) { return has_tables && op.kind == workload::OpKind::Gather; }),
          sum([](const auto& op) { return op.kind == workload::OpKind::GroupedMatmul; })};
}

FarPlacement::FarPlacement(const hardware::Machine& machine, const WeightsByUse& weights, Bytes room,
                           std::int64_t stages)
    : machine_(machine), stages_(static_cast<double>(stages)) {
  if (weights.all <= room || room.value <= 0) return;
  const Bytes spilled = std::min(weights.all - room * (1 - spared_share), machine.chip.memory.far().size);
  tables_ = std::min(spilled, weights.tables);
  experts_ = std::min(spilled - tables_, weights.experts);
  dense_ = spilled - tables_ - experts_;
  if (tables_.value > 0) share_of_tables_ = tables_ / weights.tables;
}

engine::Load FarPlacement::fetch(const Reads& reads, const engine::Load& layers) const {
  if (weights().value == 0 && reads.cache.value == 0) return {};
  const hardware::FarMemory& far = machine_.chip.memory.far();
  const auto cost = [&](Bytes ahead, Bytes awaited, double waits) {
    // The copies also take the first memory's bandwidth from the kernels.
    const Seconds written = (ahead + awaited) / machine_.chip.memory.dram().sustained();
    const auto exposed = [&](Seconds kernels) {
      return far.latency * waits + awaited / far.sustained() +
             std::max(written, ahead / far.sustained() - kernels);
    };
    engine::Load load = engine::Load::waiting(exposed(layers.times[0]), engine::Bottleneck::FarMemory);
    for (std::size_t i = 1; i < load.times.size(); ++i)
      load.times[i] = exposed(std::max(layers.times[0], layers.times[i]));
    load.least = exposed(Seconds{});
    load.energy.fixed = (machine_.energy.far + machine_.energy.dram) * (ahead + awaited);
    return load;
  };
  const Bytes known = (dense_ + reads.cache) * stages_;
  const Bytes rows = reads.rows * share_of_tables_;
  const double for_rows = tables_.value > 0 ? 1 : 0;
  // Where most experts get tokens, fetching all of them ahead beats waiting for the router.
  return std::ranges::min({cost(known, rows + experts_ * (reads.experts * stages_),
                                for_rows + (experts_.value > 0 ? reads.layers : 0)),
                           cost(known + experts_ * stages_, rows, for_rows)},
                          {}, [](const engine::Load& load) { return load.times[0]; });
}

double experts_in_use(const workload::Model& model, double tokens) {
  if (!model.transformer) return 0;
  for (const workload::LayerStack* stack : {&model.transformer->decoder, &model.transformer->encoder})
    for (const workload::LayerStack::Slot& slot : stack->slots)
      for (const auto& [block, count] : slot)
        if (const auto* moe = std::get_if<workload::Moe>(&block))
          return 1 - std::pow(1 - static_cast<double>(moe->top_k) / moe->experts, tokens);
  return 0;
}

}  // namespace tcosim::system
