#pragma once

#include "helpers/support.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::test {

inline std::vector<std::string> kernels_of(const workload::OperatorGraph& graph) {
  std::vector<std::string> kernels;
  for (const workload::Operator& op : graph.operators()) kernels.emplace_back(op.kernel_name());
  return kernels;
}

/// The sum, over a stack's layers, of what `of` makes of each attention block.
inline std::int64_t sum_over_attention(const workload::LayerStack& stack,
                                       const std::function<std::int64_t(const workload::Attention&)>& of) {
  std::int64_t sum = 0;
  for (const workload::LayerStack::Slot& slot : stack.slots)
    for (const auto& [block, count] : slot)
      if (const auto* attention = std::get_if<workload::Attention>(&block)) sum += count * of(*attention);
  return sum;
}

/// Every operator has a schedule on both styles of core, and each of its inputs fills a tensor of its kernel.
inline void expect_runs(const workload::OperatorGraph& graph, ElementType dtype = ElementType::Bf16) {
  static const std::array machines{machine("h200-sxm"), machine("tpu-v5p")};
  for (const hardware::Machine& target : machines) {
    const system::GraphRunner runner(target, {nullptr, {}});
    const auto timed = runner.time(graph, {dtype, dtype, dtype}, system::Keep::Nothing).or_throw();
    for (workload::OperatorGraph::Id id = 0; id < graph.operators().size(); ++id) {
      const workload::Operator& op = graph.operators()[id];
      EXPECT_GT(timed.at(id).plan->back().mapping.estimate.cycles, 0) << op.name;
      EXPECT_EQ(op.reads.size(), graph.inputs(id).size()) << op.name;
      for (const std::string& tensor : op.reads)
        EXPECT_GE(op.resolved_kernel().signature.find_tensor(tensor), 0) << op.name;
    }
  }
}

}  // namespace tcosim::test
