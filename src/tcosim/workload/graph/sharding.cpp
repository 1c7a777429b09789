#include "tcosim/workload/graph/sharding.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {
namespace {

class ShardingPass {
 public:
  using Id = OperatorGraph::Id;

  ShardingPass(OperatorGraph& whole, const Mesh& mesh) : whole_(whole), mesh_(mesh) {
    lost_.reserve(whole.axes().size());
    for (const LogicalAxis& axis : whole.axes()) lost_.push_back(axis.local(Mesh{}) - axis.local(mesh));
  }

  OperatorGraph run() {
    own_.operators().reserve(whole_.operators().size());
    for (Id id = 0; id < whole_.operators().size(); ++id) {
      Operator& op = whole_.operators()[id];
      std::vector<Id> inputs = whole_.inputs(id);
      Sharding has;
      for (Id& input : inputs) {
        if (input == OperatorGraph::outside) continue;
        if (has == Sharding{}) has = results_[input].sharding;
        input = results_[input].id;
      }
      results_.push_back(op.kind == OpKind::Reshard ? add_collective(op, has, std::move(inputs))
                                                    : add_part(std::move(op), has, std::move(inputs)));
    }
    return std::move(own_);
  }

 private:
  /// Where a result of the unsharded graph is in the per-chip graph, and how it is sharded.
  struct Result {
    Id id;
    Sharding sharding;
  };

  /// Gives an extent its local size, and notes the mesh axes that split it.
  std::int64_t localise(const Extent& extent, Sharding& sharding) const {
    std::int64_t size = extent.whole();
    for (const auto& [axis, times] : extent.terms()) {
      size -= times * lost_[axis];
      if (const MeshAxis along = whole_.axes()[axis].mesh_axis; mesh_.size(along) > 1)
        sharding.is_split[along] = true;
    }
    return size;
  }

  void localise(Value& value) const {
    for (Extent& side : value.shape.dims()) side = localise(side, value.sharding);
  }

  Result add_part(Operator op, const Sharding& of_input, std::vector<Id> inputs) {
    // An importer may count more work than the table does, so the work shrinks in proportion.
    const double work = op.splittable_sizes.empty() ? 0 : op.traits().macs(op);
    Sharding summed;
    for (const auto& [key, extent] : std::exchange(op.splittable_sizes, {})) {
      Sharding unused;
      op.set_size(key, localise(extent, key == op.traits().summed_size ? summed : unused));
    }
    if (work > 0) op.macs = op.traits().macs(op) * (op.macs / work);
    for (Value* value : {&op.result, &op.weights, &op.vectors, &op.state}) localise(*value);

    Sharding& sharding = op.result.sharding;
    // An addition or a matmul passes a partial sum on.
    sharding.is_partial =
        summed.is_split[MeshAxis::Tensor] || ((op.kind == OpKind::Elementwise || op.kind == OpKind::Matmul) &&
                                              of_input.is_partial && sharding == Sharding{});
    const Sharding made = sharding;
    return {own_.add(std::move(op), std::move(inputs)), made};
  }

  /// The collective that turns one sharding into another. It has one rank if no data needs to move.
  engine::Collective collective_between(const Sharding& has, const Sharding& wanted, MeshAxis axis) const {
    using enum engine::CollectiveOp;
    if (axis == MeshAxis::Context)
      return {wanted.is_split[axis] ? ReduceScatter : AllGather,
              mesh_.context,
              {},
              mesh_.tensor * mesh_.groups()};
    if (wanted.is_split[MeshAxis::Pipeline])
      return {Send, mesh_.pipeline, {}, mesh_.chips() / mesh_.pipeline};
    // Every chip of a tensor-parallel group has all the group's tokens, so tokens move only between groups.
    if (has.is_split[MeshAxis::Expert] || wanted.is_split[MeshAxis::Expert])
      return {wanted.is_split[MeshAxis::Expert] ? Dispatch : Combine, mesh_.groups() > 1 ? mesh_.expert : 1};
    if (has.is_partial && !wanted.is_partial)
      return {wanted.is_split[MeshAxis::Tensor] ? ReduceScatter : AllReduce, mesh_.tensor};
    return {AllGather, has.is_split[MeshAxis::Tensor] && wanted == Sharding{} ? mesh_.tensor : 1};
  }

  Result add_collective(Operator& asked, const Sharding& has, std::vector<Id> inputs) {
    const Sharding wanted = asked.result.sharding;
    engine::Collective call = collective_between(has, wanted, asked.axis);
    if (call.ranks == 1) return {inputs.empty() ? OperatorGraph::outside : inputs[0], wanted};

    localise(asked.result);
    if (asked.collective) call.routing = asked.collective->routing;
    call.bytes = Bytes{asked.result.elements()};
    if (call.op == engine::CollectiveOp::ReduceScatter)
      asked.result.shape = {std::llround(call.bytes.value / call.ranks)};
    if (call.op == engine::CollectiveOp::Send) asked.result.shape = {};
    if (call.op < engine::CollectiveOp::AllToAll) asked.name += "_" + std::string(name_of(call.op));
    if (call.op == engine::CollectiveOp::Send) asked.axis = MeshAxis::Pipeline;
    if (call.routes_tokens()) asked.axis = MeshAxis::Expert;
    asked.kind = OpKind::Collective;
    asked.collective = call;
    asked.result.sharding = wanted;
    return {own_.add(std::move(asked), std::move(inputs)), wanted};
  }

  OperatorGraph& whole_;
  const Mesh& mesh_;
  /// By how much each logical axis shrinks.
  std::vector<std::int64_t> lost_;
  std::vector<Result> results_;
  OperatorGraph own_;
};

}  // namespace

OperatorGraph shard(OperatorGraph graph, const Mesh& mesh) { return ShardingPass(graph, mesh).run(); }

Operator reshard(std::string name, const ValueShape& shape, const Sharding& wanted) {
  return {.name = std::move(name), .kind = OpKind::Reshard, .result = {.shape = shape, .sharding = wanted}};
}

}  // namespace tcosim::workload
