#include "tcosim/system/network/fabric.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <vector>

namespace tcosim::system {

namespace {

/// The hops among so many chips with so many links each, on average and at most, in the best graph that there
/// could be: each hop reaches as many new chips as it can (Moore's bound).
std::pair<double, double> mesh_hops(double chips, double links) {
  double sum = 0;
  double hops = 0;
  for (double left = chips - 1, reached = links; left > 0; reached *= std::max(1.0, links - 1)) {
    sum += ++hops * std::min(left, reached);
    left -= reached;
  }
  return {sum / (chips - 1), hops};
}

/// The sides of a box of so many chips in a torus, and the torus's own. The box fills the `filled` shortest
/// axes, and is as nearly cubic as that allows.
std::vector<std::pair<double, double>> box_of(const hardware::NetworkTier& links, double chips,
                                              std::size_t filled) {
  std::vector<std::pair<double, double>> sides;
  sides.reserve(links.axes());
  for (std::int64_t axis = 0; axis < links.axes(); ++axis) {
    const std::int64_t stated = links.topology == hardware::Topology::Torus ? links.sides.at(axis) : 0;
    if (stated != 1) sides.emplace_back(0, stated > 0 ? static_cast<double>(stated) : HUGE_VAL);
  }
  std::ranges::sort(sides);
  while (std::ssize(sides) > std::floor(std::log2(chips))) sides.erase(sides.begin());
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    auto& [side, whole] = sides[axis];
    const auto others = static_cast<double>(sides.size() - axis - 1);
    const bool fills = axis < filled && whole * std::exp2(others) <= chips + 1e-9;
    side = fills ? whole : std::min(whole, std::pow(chips, 1 / (others + 1)));
    chips /= side;
  }
  return sides;
}

Fabric on_box(const hardware::NetworkTier& links, const engine::Collective& call, Fabric fabric,
              std::size_t filled) {
  const auto p = static_cast<double>(call.ranks);
  const std::vector<std::pair<double, double>> box = box_of(links, p, filled);
  double directions = 0;
  double most_hops = 0;
  fabric.ring_steps = 0;
  for (const auto& [side, whole] : box) {
    const bool closes =
        links.topology == hardware::Topology::Ring || side + 1e-9 >= std::min<double>(whole, links.wrap);
    directions += closes ? 2 : 1;
    most_hops += closes ? side / 2 : side - 1;
    fabric.ring_steps += side - 1;
  }
  const bool sends = call.op == engine::CollectiveOp::Send;
  fabric.bandwidth = fabric.bandwidth * ((sends ? 1 : directions) / (2 * links.axes()));
  if (sends) return fabric;
  // Each axis has links of its own, so the longest sets the time.
  fabric.mean_hops =
      std::max(1.0, static_cast<double>(box.size()) * std::ranges::max(box).first / 4 * p / (p - 1));
  fabric.most_hops = std::max(1.0, most_hops);
  return fabric;
}

/// A group takes its fastest box: one that fills an axis closes a ring there, but is less cubic.
Fabric on_torus(const hardware::NetworkTier& links, const engine::Collective& call, const Fabric& fabric) {
  const Fabric cubic = on_box(links, call, fabric, 0);
  if (std::ranges::max(links.sides) == 0) return cubic;
  const bool goes_direct = call.op == engine::CollectiveOp::AllToAll;
  return std::ranges::min({cubic, on_box(links, call, fabric, 1), on_box(links, call, fabric, 2)}, {},
                          [&](const Fabric& box) {
                            return call.bytes * (goes_direct ? box.mean_hops : 1) / box.bandwidth +
                                   box.latency * (goes_direct ? box.most_hops : box.ring_steps);
                          });
}

void on_mesh(const hardware::NetworkTier& links, double domain, const engine::Collective& call,
             Fabric& fabric) {
  const auto p = static_cast<double>(call.ranks);
  const double peers = call.op == engine::CollectiveOp::Send ? 1 : p - 1;
  const double neighbours = std::min<double>(domain - 1, links.count);
  // With fewer links than peers, a group leaves one link of each chip to join it to the others.
  const double within = neighbours < domain - 1 && p < domain ? std::max(2.0, neighbours - 1) : neighbours;
  const double own = std::min({peers, neighbours, within});
  fabric.bandwidth = fabric.bandwidth * (own / neighbours);
  if (peers > own) std::tie(fabric.mean_hops, fabric.most_hops) = mesh_hops(p, own);
}

}  // namespace

Fabric fabric_of(const hardware::Network& network, const hardware::NetworkTier& links,
                 const engine::Collective& call) {
  const auto p = static_cast<double>(call.ranks);
  Fabric fabric{links.sustained(), links.latency, p - 1};
  fabric.can_add = links.reduce_in_switch;
  if (&links == &network.scale_out()) {
    // What leaves a leaf switch shares its links upwards.
    const double under_leaf = links.ports() * links.oversubscription / (links.oversubscription + 1);
    fabric.bandwidth = fabric.bandwidth / std::max(1.0, links.oversubscription * (1 - under_leaf / p));
  } else if (links.topology == hardware::Topology::Switch) {
    fabric.latency += links.switch_latency * (2 * (links.switch_tiers(call.ranks * call.stride) - 1));
  } else if (links.topology == hardware::Topology::Mesh) {
    on_mesh(links, static_cast<double>(network.domain_of(links)), call, fabric);
  } else {
    fabric = on_torus(links, call, fabric);
  }
  return fabric;
}

bool applies(const engine::CollectiveMethod& method, const engine::Collective& call,
             const hardware::Network& network, bool is_within_domain, bool is_on_network) {
  const auto lists = [](const auto& list, auto value) {
    return list.empty() || std::ranges::count(list, value) > 0;
  };
  // A send goes as one pair of an all-to-all does.
  const bool serves =
      lists(method.operations, call.op) ||
      (call.op == engine::CollectiveOp::Send && lists(method.operations, engine::CollectiveOp::AllToAll));
  const bool is_within_host = is_within_domain && call.ranks * call.stride <= network.chips_per_host;
  const bool is_in_scope =
      EnumArray<engine::Scope, bool>{{true, is_within_domain, is_within_host, is_on_network}}[method.scope];
  return serves && is_in_scope && call.bytes <= method.most_bytes &&
         routes_tokens(method.algorithm) == call.routes_tokens() && lists(method.dtypes, call.routing.dtype);
}

Seconds start_time(const engine::CollectiveMethod& method, const hardware::Architecture& chip) {
  return method.start_cycles / chip.compute.clock + method.handshake +
         (method.sets_up ? chip.network.collective_setup : Seconds{});
}

Seconds copy_time(const engine::CollectiveMethod& method, const hardware::Architecture& chip, Bytes bytes) {
  return method.bytes_per_cycle ? bytes.value / *method.bytes_per_cycle / chip.compute.clock : Seconds{};
}

}  // namespace tcosim::system
