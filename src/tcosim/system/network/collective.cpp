#include "tcosim/system/network/collective.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::system {
namespace {

/// What joins the chips of a group.
struct Fabric {
  /// What one chip sustains into the group.
  Bandwidth bandwidth;
  Seconds latency;
  /// Of one trip round all the chips.
  double ring_steps;
  /// Between two chips, on average and at most.
  double mean_hops = 1;
  double most_hops = 1;
  bool can_add = false;
};

Fabric links_among(const hardware::Chip& chip, const engine::Collective& call) {
  const hardware::Links& links = chip.links;
  const auto p = static_cast<double>(call.ranks);
  const double peers = call.op == engine::CollectiveOp::Send ? 1 : p - 1;
  Fabric fabric{links.peak() * links.efficiency, links.latency, p - 1};
  fabric.can_add = links.reduce_in_switch;
  if (links.topology == hardware::Topology::Switch) return fabric;
  if (links.topology == hardware::Topology::Mesh) {
    fabric.bandwidth = fabric.bandwidth * (peers / static_cast<double>(chip.link_domain() - 1));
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
  /// By each chip, in buffers.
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

Seconds fastest(const engine::Collective& call, const Fabric& fabric, const hardware::Chip& chip,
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
    const Seconds time = method->start_cycles / chip.clock + method->handshake +
                         fabric.latency * (traffic->steps * method->trips) +
                         call.bytes * traffic->sent / (fabric.bandwidth * method->payload);
    best = std::min(best.value_or(time), time);
  }
  if (!best)
    throw Infeasible(Obstacle::Plan, fmt::format("the software has no {} of {} for {}", name_of(call.op),
                                                 to_string(call.bytes), chip.name));
  return *best;
}

const std::vector<engine::CollectiveMethod>& perfect_methods() {
  static const std::vector<engine::CollectiveMethod> methods = [] {
    std::vector<engine::CollectiveMethod> each;
    for (const engine::Algorithm algorithm : values_of<engine::Algorithm>())
      each.emplace_back().algorithm = algorithm;
    return each;
  }();
  return methods;
}

}  // namespace

std::vector<const engine::CollectiveMethod*> collective_methods(const hardware::Chip& chip,
                                                                const engine::Software* software) {
  std::vector<const engine::CollectiveMethod*> methods;
  for (const engine::CollectiveMethod& method :
       software == nullptr || software->collectives.empty() ? perfect_methods() : software->collectives)
    if (method.suits(chip)) methods.push_back(&method);
  return methods;
}

Seconds collective_time(const engine::Collective& call, const hardware::Chip& chip,
                        std::span<const engine::CollectiveMethod* const> methods) {
  const std::int64_t near = std::clamp<std::int64_t>(chip.link_domain() / call.stride, 1, call.ranks);
  const std::int64_t far = ceil_div(call.ranks, near);
  engine::Collective inside{call.op, near, call.bytes};
  engine::Collective between{call.op, far,
                             call.op < engine::CollectiveOp::AllToAll ? call.bytes / near : call.bytes};
  Seconds linked;
  Seconds networked;
  if (near > 1) linked = fastest(inside, links_among(chip, inside), chip, methods);
  if (far > 1)
    networked =
        fastest(between, {chip.network.bandwidth * chip.network.efficiency, chip.network.latency, far - 1.0},
                chip, methods);
  // Sums and gathers go in phases; plain transfers use both ways at once.
  return chip.launch +
         (call.op < engine::CollectiveOp::AllToAll ? linked + networked : std::max(linked, networked)) +
         call.bytes * 2 / call.ranks / (chip.dram.bandwidth * chip.dram.efficiency);
}

Bytes bytes_sent(const engine::Collective& call) {
  if (call.op == engine::CollectiveOp::Send) return call.bytes;
  return call.bytes * (call.op == engine::CollectiveOp::AllReduce ? 2 : 1) * (call.ranks - 1) / call.ranks;
}

Seconds collective_roofline(const engine::Collective& call, const hardware::Chip& chip) {
  return bytes_sent(call) / std::max(chip.links.peak(), chip.network.bandwidth);
}

}  // namespace tcosim::system
