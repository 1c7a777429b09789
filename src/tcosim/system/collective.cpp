#include "tcosim/system/collective.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tcosim {
namespace {

struct Traffic {
  double steps;
  /// By each chip, in buffers.
  double sent;
};

std::optional<Traffic> traffic_of(Algorithm algorithm, const Collective& call) {
  const auto p = static_cast<double>(call.ranks);
  const double others = (p - 1) / p;
  if (call.op != CollectiveOp::AllReduce) {
    if (algorithm == Algorithm::OneShot) return Traffic{1, others};
    if (algorithm == Algorithm::Ring && call.op != CollectiveOp::AllToAll) return Traffic{p - 1, others};
    return std::nullopt;
  }
  switch (algorithm) {
    case Algorithm::Ring: return Traffic{2 * (p - 1), 2 * others};
    case Algorithm::Tree: return Traffic{2 * std::ceil(std::log2(p)), 2};
    case Algorithm::OneShot: return Traffic{1, p - 1};
    case Algorithm::TwoShot: return Traffic{2, 2 * others};
    default: return Traffic{2, 1 + 1 / p};
  }
}

Bandwidth link_peak(const Chip& chip) {
  const Bandwidth peak = chip.links.bandwidth * chip.links.count;
  if (peak.value == 0) throw Infeasible(fmt::format("{} has no links to other chips", chip.name));
  return peak;
}

const std::vector<CollectiveMethod>& perfect_methods() {
  static const std::vector<CollectiveMethod> methods = [] {
    std::vector<CollectiveMethod> each;
    for (const Algorithm algorithm : values_of<Algorithm>()) each.emplace_back().algorithm = algorithm;
    return each;
  }();
  return methods;
}

}  // namespace

std::vector<const CollectiveMethod*> collective_methods(const Chip& chip, const Software* software) {
  std::vector<const CollectiveMethod*> methods;
  for (const CollectiveMethod& method :
       software == nullptr || software->collectives.empty() ? perfect_methods() : software->collectives)
    if (method.suits(chip) && (method.algorithm != Algorithm::Switch || chip.links.reduce_in_switch))
      methods.push_back(&method);
  return methods;
}

Seconds collective_time(const Collective& call, const Chip& chip,
                        std::span<const CollectiveMethod* const> methods) {
  const Bandwidth sustained = link_peak(chip) * chip.links.efficiency;
  std::optional<Seconds> best;
  for (const CollectiveMethod* method : methods) {
    const std::optional<Traffic> traffic = traffic_of(method->algorithm, call);
    if (!traffic || call.bytes > method->most_bytes ||
        (!method->operations.empty() && std::ranges::count(method->operations, call.op) == 0))
      continue;
    const Seconds time = method->start_cycles / chip.clock + method->handshake +
                         chip.links.latency * (traffic->steps * method->trips) +
                         call.bytes * traffic->sent / (sustained * method->payload);
    best = std::min(best.value_or(time), time);
  }
  if (!best)
    throw Infeasible(fmt::format("the software has no {} of {} for {}", name_of(call.op),
                                 to_string(call.bytes), chip.name));
  return chip.launch + *best + call.bytes * 2 / call.ranks / (chip.dram.bandwidth * chip.dram.efficiency);
}

Seconds collective_roofline(const Collective& call, const Chip& chip) {
  const double passes = call.op == CollectiveOp::AllReduce ? 2 : 1;
  return call.bytes * passes * (call.ranks - 1) / call.ranks / link_peak(chip);
}

}  // namespace tcosim
