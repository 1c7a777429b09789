#include "tcosim/workload/graph/graph.hpp"

#include <algorithm>
#include <cassert>

#include <fmt/format.h>

#include "tcosim/engine/libraries/catalogue_kernels.hpp"
#include "tcosim/kernel/expr/signature.hpp"

namespace tcosim::workload {

std::int64_t Operator::size(std::string_view key, std::int64_t fallback) const {
  const auto found = std::ranges::find(sizes, key, &kernel::Sizes::value_type::first);
  return found == sizes.end() ? fallback : found->second;
}

const kernel::Kernel& Operator::resolved_kernel() const {
  return own_kernel ? *own_kernel : engine::catalogue_kernel(kernel);
}

void Operator::set_size(std::string_view key, std::int64_t value) {
  const auto found = std::ranges::find(sizes, key, &kernel::Sizes::value_type::first);
  (found == sizes.end() ? sizes.emplace_back(key, 0) : *found).second = value;
}

OperatorGraph::Id OperatorGraph::add(Operator op, std::vector<Id> inputs) {
  assert(
      std::ranges::all_of(inputs, [&](Id input) { return input == outside || input < operators_.size(); }));
  operators_.push_back(std::move(op));
  inputs_.push_back(std::move(inputs));
  return operators_.size() - 1;
}

std::vector<OperatorGraph::Id> OperatorGraph::last_readers() const {
  std::vector<Id> last(operators_.size());
  for (Id id = 0; id < operators_.size(); ++id) {
    last[id] = id;
    for (const Id input : inputs_[id])
      if (input != outside) last[input] = id;
  }
  return last;
}

double OperatorGraph::peak_live_elements() const {
  const std::vector<Id> last = last_readers();
  std::vector<double> freed(operators_.size());
  double live = 0;
  double peak = 0;
  for (Id id = 0; id < operators_.size(); ++id) {
    peak = std::max(peak, live += operators_[id].output_elements);
    freed[last[id]] += operators_[id].output_elements;
    live -= freed[id];
  }
  return peak;
}

std::int64_t OperatorGraph::parameters() const {
  std::int64_t sum = 0;
  for (const Operator& op : operators_) sum += op.parameters * op.count;
  return sum;
}

double OperatorGraph::macs() const {
  double sum = 0;
  for (const Operator& op : operators_) sum += op.macs * op.calls();
  return sum;
}

Feasible<OperatorGraph> OperatorGraph::batched(std::int64_t factor) const {
  OperatorGraph graph = *this;
  for (Operator& op : graph.operators_) {
    if (op.batch_size.empty()) continue;
    if (op.size(op.batch_size, 1) > kernel::size_limit / factor)
      return Infeasible{Obstacle::Plan,
                        fmt::format("with a batch of {}, a size of '{}' is over the limit of {}", factor,
                                    op.name, with_commas(kernel::size_limit))};
    op.set_size(op.batch_size, op.size(op.batch_size, 1) * factor);
    op.macs *= factor;
    op.output_elements *= factor;
  }
  return graph;
}

}  // namespace tcosim::workload
