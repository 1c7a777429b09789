#include "tcosim/system/network/expert_exchange.hpp"

#include <algorithm>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/network/collective.hpp"
#include "tcosim/system/network/fabric.hpp"

namespace tcosim::system {
namespace {

Seconds direct_time(const engine::Collective& call, const hardware::Architecture& chip,
                    const engine::CollectiveMethod& method) {
  const hardware::Network& network = chip.network;
  const Bytes token_bytes =
      call.bytes * (method.bits ? static_cast<double>(*method.bits) / bits_of(call.routing.dtype) : 1);
  const auto ranks = static_cast<double>(call.ranks);
  const double copies = method.algorithm == engine::Algorithm::PerExpert
                            ? static_cast<double>(call.routing.top_k)
                            : targets_reached(call.routing, call.ranks);
  const bool forwards = method.algorithm == engine::Algorithm::PerNode;

  Seconds transfer = copy_time(method, chip, token_bytes * copies);
  Seconds latency;
  std::int64_t nearer = 1;
  for (const hardware::NetworkTier& tier : network.tiers) {
    const std::int64_t within = std::clamp(network.domain_of(tier) / call.stride, nearer, call.ranks);
    if (within == nearer) continue;
    const Fabric fabric =
        fabric_of(network, tier, {engine::CollectiveOp::AllToAll, within, call.bytes, call.stride});
    double crossing = copies * static_cast<double>(within - nearer) / ranks;
    // A forwarded token crosses each tier once for each of that tier's parts that it must reach.
    if (forwards)
      crossing = targets_reached(call.routing, ceil_div(call.ranks, nearer)) *
                 static_cast<double>(within - nearer) / static_cast<double>(within);
    transfer =
        std::max(transfer, token_bytes * (crossing * fabric.mean_hops) / (fabric.bandwidth * method.payload));
    latency = forwards ? latency + fabric.latency * fabric.most_hops
                       : std::max(latency, fabric.latency * fabric.most_hops);
    nearer = within;
  }
  return chip.compute.launch + start_time(method, chip) + latency * method.trips + transfer;
}

std::optional<std::pair<Seconds, engine::Algorithm>> fastest_exchange(
    const engine::Collective& call, const hardware::Architecture& chip,
    std::span<const engine::CollectiveMethod* const> methods) {
  using enum engine::CollectiveOp;
  const bool is_within_domain = call.ranks * call.stride <= chip.network.scale_up_domain();
  std::optional<std::pair<Seconds, engine::Algorithm>> best;
  for (const engine::CollectiveMethod* method : methods) {
    if (!applies(*method, call, chip.network, is_within_domain, !is_within_domain)) continue;
    const Feasible<Seconds> time = method->algorithm != engine::Algorithm::Gather
                                       ? direct_time(call, chip, *method)
                                       : collective_time({call.op == Dispatch ? AllGather : ReduceScatter,
                                                          call.ranks, call.bytes * call.ranks, call.stride},
                                                         chip, methods);
    if (time && (!best || *time < best->first)) best = {*time, method->algorithm};
  }
  return best;
}

}  // namespace

double targets_reached(const engine::TokenRouting& routing, std::int64_t targets) {
  const auto all = static_cast<double>(std::max(routing.experts, targets));
  const double others = all - all / static_cast<double>(targets);
  double missed = 1;
  for (std::int64_t pick = 0; pick < routing.top_k && missed > 0; ++pick)
    missed *= std::max(0.0, others - pick) / (all - pick);
  return static_cast<double>(targets) * (1 - missed);
}

Feasible<Seconds> exchange_time(const engine::Collective& call, const hardware::Architecture& chip,
                                std::span<const engine::CollectiveMethod* const> methods) {
  if (const auto best = fastest_exchange(call, chip, methods)) return best->first;
  return collective_time(
      {engine::CollectiveOp::AllToAll, call.ranks, call.bytes * call.routing.top_k, call.stride}, chip,
      methods);
}

std::optional<engine::Algorithm> exchange_algorithm(
    const engine::Collective& call, const hardware::Architecture& chip,
    std::span<const engine::CollectiveMethod* const> methods) {
  const auto best = fastest_exchange(call, chip, methods);
  return best ? std::optional(best->second) : std::nullopt;
}

}  // namespace tcosim::system
