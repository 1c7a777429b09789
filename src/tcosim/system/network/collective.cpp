#include "tcosim/system/network/collective.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::system {
namespace {

/// The network that joins the chips of a group.
struct Fabric {
  /// The bandwidth that one chip sustains into the group.
  Bandwidth bandwidth;
  Seconds latency;
  /// The steps of one trip round all the chips.
  double ring_steps;
  /// Hops between two chips, on average and at most.
  double mean_hops = 1;
  double most_hops = 1;
  bool can_add = false;
};

Fabric fabric_of(const hardware::NetworkTier& links, std::int64_t domain, const engine::Collective& call) {
  const auto p = static_cast<double>(call.ranks);
  const double peers = call.op == engine::CollectiveOp::Send ? 1 : p - 1;
  Fabric fabric{links.sustained(), links.latency, p - 1};
  fabric.can_add = links.reduce_in_switch;
  if (links.topology == hardware::Topology::Switch) return fabric;
  if (links.topology == hardware::Topology::Mesh) {
    fabric.bandwidth = fabric.bandwidth * (peers / static_cast<double>(domain - 1));
    return fabric;
  }
  const double all_axes =
      links.topology == hardware::Topology::Ring ? 1 : std::clamp<double>(std::ceil(links.count / 2.0), 1, 3);
  const double axes = std::min(all_axes, std::floor(std::log2(p)));
  const double side = std::pow(p, 1 / axes);
  const bool closes = links.topology == hardware::Topology::Ring || side + 1e-9 >= links.wrap;
  const double directions = call.op == engine::CollectiveOp::Send ? 1 : axes * (closes ? 2 : 1);
  fabric.bandwidth = fabric.bandwidth * (directions / (2 * all_axes));
  fabric.ring_steps = axes * (side - 1);
  if (call.op == engine::CollectiveOp::Send) return fabric;
  fabric.mean_hops = std::max(1.0, axes * side / 4 * p / (p - 1));
  fabric.most_hops = std::max(1.0, closes ? axes * side / 2 : fabric.ring_steps);
  return fabric;
}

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
                          std::span<const engine::CollectiveMethod* const> methods) {
  // A send goes as one pair of an all-to-all does.
  const engine::CollectiveOp kind =
      call.op == engine::CollectiveOp::Send ? engine::CollectiveOp::AllToAll : call.op;
  std::optional<Seconds> best;
  for (const engine::CollectiveMethod* method : methods) {
    const std::optional<Traffic> traffic = traffic_of(method->algorithm, call, fabric);
    const std::vector<engine::CollectiveOp>& serves = method->operations;
    if (!traffic || call.bytes > method->most_bytes ||
        (!serves.empty() && std::ranges::count(serves, kind) + std::ranges::count(serves, call.op) == 0))
      continue;
    const Seconds time = method->start_cycles / chip.compute.clock + method->handshake +
                         fabric.latency * (traffic->steps * method->trips) +
                         call.bytes * traffic->sent / (fabric.bandwidth * method->payload);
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
  // Reductions and gathers cross the tiers one after another. Plain transfers use them all at once.
  const bool has_phases = call.op < engine::CollectiveOp::AllToAll;
  Seconds time;
  engine::Collective rest = call;
  for (const hardware::NetworkTier& tier : chip.network.tiers) {
    const std::int64_t domain = chip.network.domain_of(tier);
    const std::int64_t ranks = std::clamp<std::int64_t>(domain / rest.stride, 1, rest.ranks);
    if (ranks == 1) continue;
    const engine::Collective phase{call.op, ranks, rest.bytes};
    const Feasible<Seconds> own = fastest(phase, fabric_of(tier, domain, phase), chip, methods);
    if (!own) return own.why();
    time = has_phases ? time + *own : std::max(time, *own);
    rest = {call.op, ceil_div(rest.ranks, ranks), has_phases ? rest.bytes / ranks : rest.bytes,
            rest.stride * ranks};
  }
  return chip.compute.launch + time + call.bytes * 2 / call.ranks / chip.memory.dram().sustained();
}

Bytes bytes_sent(const engine::Collective& call) {
  if (call.op == engine::CollectiveOp::Send) return call.bytes;
  return call.bytes * (call.op == engine::CollectiveOp::AllReduce ? 2 : 1) * (call.ranks - 1) / call.ranks;
}

Seconds collective_roofline(const engine::Collective& call, const hardware::Architecture& chip) {
  return bytes_sent(call) / std::max(chip.network.scale_up().peak(), chip.network.scale_out().bandwidth);
}

}  // namespace tcosim::system
