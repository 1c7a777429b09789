#include "tcosim/workload/graph/tensor_parallel.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/workload/graph/sharding.hpp"

namespace tcosim::workload {
namespace {

class AxisAssigner {
 public:
  using Id = OperatorGraph::Id;

  AxisAssigner(const OperatorGraph& graph, std::int64_t chips) : given_(graph), chips_(chips) {}

  OperatorGraph run() {
    const std::vector<Id> last = given_.last_readers();
    for (Id id = 0; id < last.size(); ++id) {
      add(id);
      if (last[id] == id) whole(id);
    }
    return std::move(graph_);
  }

 private:
  /// The ids of one result in the new graph: as produced, which may be a slice, and after any all-gather.
  struct Result {
    Id made;
    std::optional<Id> gathered;
  };

  bool is_sliced(Id id) const {
    return id != OperatorGraph::outside && results_[id].gathered != results_[id].made;
  }

  Id whole(Id id) {
    if (id == OperatorGraph::outside) return id;
    Result& result = results_[id];
    if (!result.gathered) result.gathered = add_reshard(id, result.made);
    return *result.gathered;
  }

  Id add_reshard(Id given, Id made) {
    const Operator& producer = given_.operators()[given];
    Operator op = reshard(producer.name, producer.result.shape);
    op.count = producer.count;
    op.steps = producer.steps;
    op.dtype = producer.result.dtype ? producer.result.dtype : producer.dtype;
    return graph_.add(std::move(op), {made});
  }

  /// Turns the size `key` into a tensor-parallel axis, and makes `values` shrink in proportion.
  void split(Operator& op, std::string_view key, std::initializer_list<Value*> values) {
    const std::int64_t size = op.size(key);
    op.set_size(key, graph_.add_tensor_axis(size));
    for (Value* value : values) {
      const double elements = value->elements();
      if (elements == 0) continue;
      value->shape = {graph_.add_axis({MeshAxis::Tensor, [=](const Mesh& mesh) -> std::int64_t {
                                         return std::llround(elements / size * ceil_div(size, mesh.tensor));
                                       }})};
    }
  }

  bool can_split(const Operator& op, std::string_view key) const {
    return !key.empty() && op.size(key) >= chips_ && op.size("groups", 1) == 1;
  }

  /// Attention can be split only into whole heads. Each chip must get whole GQA groups, or an equal part of
  /// one group.
  bool can_slice(const Operator& op) const {
    const auto [first, second] = op.traits().sliced_sizes;
    if (!op.traits().is_attention) return can_split(op, first);
    const std::int64_t kv_heads = op.size(second, 1);
    return !first.empty() && op.size(first) % chips_ == 0 &&
           (kv_heads % chips_ == 0 || chips_ % kv_heads == 0);
  }

  void add(Id id) {
    Operator op = given_.operators()[id];
    const OpTraits& traits = op.traits();
    std::vector<Id> inputs = given_.inputs(id);
    const bool has_weights = !op.weight.empty();
    // Like layers feed each other, so a slice that enters or leaves a run of them is gathered in each.
    const auto can_take = [&](Id input) {
      return is_sliced(input) && given_.operators()[input].count == op.count &&
             given_.operators()[input].steps == op.steps;
    };
    const bool takes_slice = !inputs.empty() && can_take(inputs[0]);
    // An activation in the epilogue needs the whole sum, and a result wider than the input is cheaper to
    // gather than to all-reduce.
    const bool may_sum_slice = takes_slice && op.size("activation") == 0 &&
                               op.size(traits.output_size) <= op.size(traits.summed_size);
    const bool sums_parts =
        has_weights && can_split(op, traits.summed_size) && (op.kind == OpKind::Gather || may_sum_slice);
    const bool makes_slice = !sums_parts && has_weights && can_split(op, traits.output_size);
    const bool keeps_slices = std::ranges::any_of(inputs, can_take) && can_slice(op);

    for (std::size_t port = 0; port < inputs.size(); ++port) {
      // Slicing a replicated input is free. A weight matmul's second input is the residual.
      const bool needs_slice =
          keeps_slices || (port == 0 ? sums_parts && op.kind != OpKind::Gather : makes_slice);
      inputs[port] =
          needs_slice && can_take(inputs[port]) ? results_[inputs[port]].made : whole(inputs[port]);
    }
    if (sums_parts) split(op, traits.summed_size, {&op.weights});
    if (makes_slice) split(op, traits.output_size, {&op.result, &op.weights, &op.vectors});
    if (keeps_slices) {
      split(op, traits.sliced_sizes[0], {&op.result, &op.weights, &op.vectors});
      if (!traits.sliced_sizes[1].empty()) split(op, traits.sliced_sizes[1], {&op.state});
    }

    Id made = graph_.add(std::move(op), std::move(inputs));
    if (sums_parts) made = add_reshard(id, made);
    results_.push_back({made, makes_slice || keeps_slices ? std::nullopt : std::optional(made)});
  }

  const OperatorGraph& given_;
  std::int64_t chips_;
  OperatorGraph graph_;
  std::vector<Result> results_;
};

}  // namespace

OperatorGraph with_tensor_axes(const OperatorGraph& graph, std::int64_t chips) {
  return AxisAssigner(graph, chips).run();
}

}  // namespace tcosim::workload
