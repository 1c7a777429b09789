#pragma once

#include <optional>
#include <set>
#include <vector>

#include <boost/graph/adjacency_list.hpp>

#include "tcosim/workload/graph/primitives.hpp"

namespace tcosim::workload {

/// An operator graph that rewriting passes, such as `fuse`, edit in place. Only they include this header.
///
/// A fused operator takes the id of the last operator that it replaces, so ids stay in topological order.
class EditableGraph {
 public:
  using Id = std::size_t;
  using Group = std::set<Id>;
  /// An input edge, which reads `elements` of the result of `from`. A slice reads fewer than all of them; a
  /// broadcast does not read more.
  struct Read {
    Id from;
    double elements;
  };

  /// Drops views, and splits `elementwise` into primitives.
  explicit EditableGraph(const OperatorGraph& graph);
  OperatorGraph finish() const;

  Id size() const { return boost::num_vertices(graph_); }
  Operator& operator[](Id id) { return graph_[id].op; }
  std::optional<Primitive> kind(Id id) const { return graph_[id].op.primitive; }
  bool is(Id id, OpKind kind) const { return graph_[id].op.kind == kind; }
  const OpTraits& traits(Id id) const { return graph_[id].op.traits(); }
  /// Whether the operator is a "step": an elementwise primitive, a copy or a transpose.
  bool is_step(Id id) const { return kind(id) > Primitive::View; }

  /// The operator's input edges, in operand order.
  std::vector<Read> reads(Id id) const;
  Group readers(Id id) const;
  /// Whether one kernel could run both operators: they run equally often, and `b` needs no other dtype.
  bool can_share_kernel(Id a, Id b) const;
  /// Whether the operator's result is used, and only by members of `group`.
  bool stays_within(Id id, const Group& group) const;
  /// The sole consumer of the operator's result, if it reads the whole result and `can_share_kernel` holds.
  std::optional<Id> only_reader(Id id) const;

  /// Replaces the group with `op`, which takes over the group's parameters.
  void replace(const Group& group, Operator op, const std::vector<Read>& inputs);
  /// Removes the operator, and connects its consumers to its input.
  void bypass(Id id);

 private:
  struct Vertex {
    Operator op;

    bool is_result = false;
  };
  struct Edge {
    std::size_t port;
    double elements;
  };

  Id add(Operator op, const std::vector<Read>& inputs);
  Id add_elementwise(const Operator& op, const std::vector<Read>& inputs);
  void connect(Id id, const std::vector<Read>& inputs);
  void remove(Id id);

  boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, Vertex, Edge> graph_;
};

}  // namespace tcosim::workload
