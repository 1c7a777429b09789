#include "tcosim/workload/graph/graph.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/engine/libraries/catalogue_kernels.hpp"
#include "tcosim/kernel/expr/signature.hpp"

namespace tcosim::workload {

std::int64_t Operator::size(std::string_view key, std::int64_t fallback) const {
  const auto found = std::ranges::find(sizes, key, &kernel::Sizes::value_type::first);
  return found == sizes.end() ? fallback : found->second;
}

Extent Operator::extent(std::string_view key, std::int64_t fallback) const {
  for (const auto& [own, extent] : splittable_sizes)
    if (own == key) return extent;
  return size(key, fallback);
}

void Operator::set_size(std::string_view key, const Extent& value) {
  const auto found = std::ranges::find(sizes, key, &kernel::Sizes::value_type::first);
  (found == sizes.end() ? sizes.emplace_back(key, 0) : *found).second = value.whole();
  std::erase_if(splittable_sizes, [&](const auto& each) { return each.first == key; });
  if (!value.terms().empty()) splittable_sizes.emplace_back(key, value);
}

Operator& Operator::derive() {
  traits().set_shapes(*this);
  macs = traits().macs(*this);
  return *this;
}

void Operator::scale_batch(std::int64_t factor) {
  if (!batch_size.empty()) set_size(batch_size, extent(batch_size, 1) * factor);
  macs *= static_cast<double>(factor);
  for (Value* value : {&result, &state})
    if (const std::span<Extent> dims = value->shape.dims(); !dims.empty()) dims[0] = dims[0] * factor;
}

std::string_view Operator::kernel_name() const {
  if (kernel) return kernel->signature.name;
  return collective ? name_of(collective->op) : primitive ? name_of(*primitive) : traits().kernel;
}

const kernel::Kernel& Operator::resolved_kernel() const {
  return kernel ? *kernel : engine::catalogue_kernel(traits().kernel);
}

std::int64_t Operator::parameters() const {
  return std::llround((shares_weights ? 0 : weights.elements()) + vectors.elements());
}

void Operator::set_parameters(std::int64_t owned) {
  // Keep the weight shape derived from the sizes, unless the file stores fewer parameters, as it does for
  // broadcast or shared weights.
  shares_weights = false;
  if (weight.empty() || weights.elements() == 0 || weights.elements() > owned)
    weights.shape = {weight.empty() ? 0 : owned};
  vectors.shape = {owned - std::llround(weights.elements())};
}

Extent OperatorGraph::add_axis(LogicalAxis axis) {
  const std::int64_t whole = axes_.emplace_back(std::move(axis)).local(Mesh{});
  return Extent::along(axes_.size() - 1, whole);
}

Extent OperatorGraph::add_tensor_axis(std::int64_t whole) {
  return add_axis({MeshAxis::Tensor, [whole](const Mesh& mesh) { return ceil_div(whole, mesh.tensor); }});
}

OperatorGraph::Id OperatorGraph::add(Operator op, std::vector<Id> inputs) {
  assert(
      std::ranges::all_of(inputs, [&](Id input) { return input == outside || input < operators_.size(); }));
  operators_.push_back(std::move(op));
  inputs_.push_back(std::move(inputs));
  return operators_.size() - 1;
}

OperatorGraph OperatorGraph::axes_only() const {
  OperatorGraph graph;
  graph.axes_ = axes_;
  return graph;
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
    peak = std::max(peak, live += operators_[id].result.elements());
    freed[last[id]] += operators_[id].result.elements();
    live -= freed[id];
  }
  return peak;
}

std::int64_t OperatorGraph::parameters() const {
  std::int64_t sum = 0;
  for (const Operator& op : operators_) sum += op.parameters() * op.count;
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
    op.scale_batch(factor);
  }
  return graph;
}

}  // namespace tcosim::workload
