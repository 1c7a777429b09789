#include "tcosim/system/network/collective.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/network/expert_exchange.hpp"
#include "tcosim/system/network/fabric.hpp"

namespace tcosim::system {
namespace {

struct Traffic {
  double steps;
  /// The data that each chip sends, in multiples of the buffer.
  double sent;
};

std::optional<Traffic> traffic_of(engine::Algorithm algorithm, const engine::Collective& call,
                                  const Fabric& fabric) {
  const auto p = static_cast<double>(call.ranks);
  const double others = (p - 1) / p;
  const auto direct = [&](double steps, double sent) {
    return Traffic{steps * fabric.most_hops, sent * fabric.mean_hops};
  };
  if (call.op != engine::CollectiveOp::AllReduce) {
    if (algorithm == engine::Algorithm::OneShot)
      return direct(1, call.op == engine::CollectiveOp::Send ? 1 : others);
    if (algorithm == engine::Algorithm::Ring && call.op < engine::CollectiveOp::AllToAll)
      return Traffic{fabric.ring_steps, others};
    return std::nullopt;
  }
  switch (algorithm) {
    case engine::Algorithm::Ring: return Traffic{2 * fabric.ring_steps, 2 * others};
    case engine::Algorithm::Tree:
      return Traffic{2 * std::max(std::ceil(std::log2(p)), fabric.most_hops), 2 * fabric.mean_hops};
    case engine::Algorithm::OneShot: return direct(1, p - 1);
    case engine::Algorithm::TwoShot: return direct(2, 2 * others);
    default: return fabric.can_add ? std::optional(Traffic{2, 1 + 1 / p}) : std::nullopt;
  }
}

Feasible<Seconds> fastest(const engine::Collective& call, const Fabric& fabric,
                          const hardware::Architecture& chip,
                          std::span<const engine::CollectiveMethod* const> methods, bool is_within_domain,
                          bool is_on_network) {
  std::optional<Seconds> best;
  for (const engine::CollectiveMethod* method : methods) {
    if (!applies(*method, call, chip.network, is_within_domain, is_on_network)) continue;
    const std::optional<Traffic> traffic = traffic_of(method->algorithm, call, fabric);
    if (!traffic) continue;
    const Bytes sent = call.bytes * traffic->sent;
    const Seconds time = start_time(*method, chip) + fabric.latency * (traffic->steps * method->trips) +
                         std::max(sent / (fabric.bandwidth * method->payload),
                                  copy_time(*method, chip, sent + call.bytes / call.ranks));
    best = std::min(best.value_or(time), time);
  }
  if (!best)
    return Infeasible{Obstacle::Plan, fmt::format("the software has no {} of {} for {}", name_of(call.op),
                                                  to_string(call.bytes), chip.name)};
  return *best;
}

}  // namespace

Feasible<Seconds> collective_time(const engine::Collective& call, const hardware::Architecture& chip,
                                  std::span<const engine::CollectiveMethod* const> methods) {
  if (call.routes_tokens()) return exchange_time(call, chip, methods);
  // Reductions and gathers cross the tiers one after another. Plain transfers use them all at once.
  const bool has_phases = call.op < engine::CollectiveOp::AllToAll;
  Seconds time;
  engine::Collective rest = call;
  for (const hardware::NetworkTier& tier : chip.network.tiers) {
    const std::int64_t domain = chip.network.domain_of(tier);
    const std::int64_t ranks = std::clamp<std::int64_t>(domain / rest.stride, 1, rest.ranks);
    if (ranks == 1) continue;
    const engine::Collective phase{call.op, ranks, rest.bytes};
    const Feasible<Seconds> own = fastest(
        phase, fabric_of(chip.network, tier, {call.op, ranks, rest.bytes, rest.stride}), chip, methods,
        call.ranks * call.stride <= chip.network.scale_up_domain(), &tier == &chip.network.scale_out());
    if (!own) return own.why();
    time = has_phases ? time + *own : std::max(time, *own);
    rest = {call.op, ceil_div(rest.ranks, ranks), has_phases ? rest.bytes / ranks : rest.bytes,
            rest.stride * ranks};
  }
  return chip.compute.launch + time + call.bytes * 2 / call.ranks / chip.memory.dram().sustained();
}

Bytes bytes_sent(const engine::Collective& call) {
  if (call.op == engine::CollectiveOp::Send) return call.bytes;
  if (call.routes_tokens())
    return call.bytes * (targets_reached(call.routing, call.ranks) * (call.ranks - 1) / call.ranks);
  return call.bytes * (call.op == engine::CollectiveOp::AllReduce ? 2 : 1) * (call.ranks - 1) / call.ranks;
}

Seconds collective_roofline(const engine::Collective& call, const hardware::Architecture& chip) {
  return bytes_sent(call) / std::max(chip.network.scale_up().peak(), chip.network.scale_out().bandwidth);
}

}  // namespace tcosim::system
