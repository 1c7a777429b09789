#include "tcosim/system/timeline/prefetch.hpp"

#include <algorithm>
#include <utility>

namespace tcosim::system {

void WeightPrefetch::shorten(const workload::Operator& op, CallTime& timed) {
  const hardware::Dram& dram = chip_.memory.dram();
  engine::Load& load = timed.load;
  const Seconds alone = load.times[0];
  if (dram.prefetch_buffer.value == 0 || alone.value == 0) return;
  if (op.weight.empty() || op.kind == workload::OpKind::GroupedMatmul || op.macs == 0) {
    idle_ += std::max(Seconds{}, alone - timed.activity.dram / dram.sustained()) * op.calls();
    return;
  }
  engine::Estimate own = timed.plan->back().mapping.estimate;
  const Seconds launching = own.launch_cycles / own.clock;
  const Seconds idle = std::exchange(idle_, {}) / op.calls() + launching;
  if (own.bottleneck != engine::Bottleneck::Dram) return;
  own.busy[engine::Unit::Dram] = 0;
  const Seconds slack = own.time - launching - std::ranges::max(own.busy.values) / own.clock;
  const Bytes weights{op.weights.elements() *
                      (op.format ? op.format->bytes_each() : bytes_of(op.dtype.value_or(ElementType::Bf16)))};
  const Seconds hidden = std::min({idle, slack, std::min(weights, dram.prefetch_buffer) / dram.sustained()});
  for (Seconds& time : load.times) time = std::max(Seconds{}, time - hidden);
  for (Seconds& time : load.bottlenecks.values) time = time * (1 - hidden / alone);
}

}  // namespace tcosim::system
