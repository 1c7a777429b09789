#include "tcosim/system/deployment/handover.hpp"

#include <numeric>

#include "tcosim/system/network/fabric.hpp"

namespace tcosim::system {

Handover handover_between(const workload::Job& job, const Pool& prefill, const Pool& decode) {
  const hardware::Chip& sender = prefill.device->description.chip;
  const hardware::Chip& receiver = decode.device->description.chip;
  const hardware::NetworkTier& out = sender.network.scale_out();
  const hardware::NetworkTier& in = receiver.network.scale_out();
  Bandwidth bandwidth = std::min(out.sustained(), in.sustained());
  Seconds latency = std::max(out.latency, in.latency);

  const workload::Mesh from = prefill.outcome.plan;
  const workload::Mesh to = decode.outcome.plan;
  const std::int64_t domain = sender.network.scale_up_domain();
  if (sender.name == receiver.name && sender.network == receiver.network &&
      (from.chips() + to.chips()) / std::gcd(from.data, to.data) <= domain) {
    const Fabric links =
        fabric_of(sender.network, sender.network.scale_up(), {engine::CollectiveOp::Send, 2});
    if (links.bandwidth > bandwidth) std::tie(bandwidth, latency) = std::pair{links.bandwidth, links.latency};
  }

  const ElementType type = job.numerics(job.model, receiver).cache;
  return {latency, [&shape = *job.model.transformer, from, to, type, bandwidth](std::int64_t prompt_tokens) {
            const auto each_chip = [&](const workload::Mesh& plan) {
              return shape.request_state({prompt_tokens}, plan, type) / plan.pipeline;
            };
            return std::max(each_chip(from), each_chip(to)) / bandwidth;
          }};
}

}  // namespace tcosim::system
