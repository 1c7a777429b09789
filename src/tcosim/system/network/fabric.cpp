#include "tcosim/system/network/fabric.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::system {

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
