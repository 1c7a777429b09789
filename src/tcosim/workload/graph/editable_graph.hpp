#pragma once

#include <optional>
#include <set>
#include <vector>

#include <boost/graph/adjacency_list.hpp>

#include "tcosim/workload/graph/primitives.hpp"

namespace tcosim::workload {

/// An operator graph that passes can rewrite. Only they include this header.
///
/// Whatever replaces some operators takes the place of the last, so that ids stay in an order that can run.
class EditableGraph {
 public:
  using Id = std::size_t;
  using Group = std::set<Id>;
  /// `elements` of the result of `from`: fewer than all through a slice, and no more through a broadcast.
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
  /// Whether it is a primitive that does something to each element.
  bool is_step(Id id) const { return kind(id) > Primitive::View; }

  /// In the order of its inputs.
  std::vector<Read> reads(Id id) const;
  Group readers(Id id) const;
  /// Whether one kernel could do both: they run equally often, and `b` asks for no other type.
  bool run_alike(Id a, Id b) const;
  /// Whether nothing needs its result but members of the group.
  bool stays_within(Id id, const Group& group) const;
  /// The one operator that needs its result, if that reads all of it and runs alike.
  std::optional<Id> only_reader(Id id) const;

  /// `op` does the work of the group, and takes over its parameters.
  void replace(const Group& group, Operator op, const std::vector<Read>& inputs);
  /// Its readers read its input instead.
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
