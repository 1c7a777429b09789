#pragma once

#include "helpers/support.hpp"

namespace tcosim::test {

inline std::vector<std::string> kernels_of(const workload::OperatorGraph& graph) {
  std::vector<std::string> kernels;
  for (const workload::Operator& op : graph.operators()) kernels.push_back(op.kernel);
  return kernels;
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
        EXPECT_GE(engine::catalogue_kernel(op.kernel).signature.find_tensor(tensor), 0) << op.name;
    }
  }
}

}  // namespace tcosim::test
