#include "tcosim/workload/graph/editable_graph.hpp"

#include <algorithm>

#include <boost/range/iterator_range.hpp>

namespace tcosim::workload {

EditableGraph::EditableGraph(const OperatorGraph& graph) {
  std::vector<Read> results;
  for (const Operator& op : graph.operators()) {
    std::vector<Read> inputs;
    for (const OperatorGraph::Id input : graph.inputs(results.size()))
      inputs.push_back(input == OperatorGraph::outside
                           ? Read{add(primitive({}, Primitive::Input, 1), {}), op.result.elements()}
                           : results[input]);
    if (op.primitive == Primitive::View || op.primitive == Primitive::Output) {
      results.push_back({inputs.at(0).from, std::min(inputs[0].elements, op.result.elements())});
      graph_[inputs[0].from].is_result |= op.primitive == Primitive::Output;
    } else if (op.kind == OpKind::Elementwise) {
      while (std::ssize(inputs) < op.size("inputs", 2))
        inputs.push_back({add(primitive({}, Primitive::Input, 1), {}), op.result.elements()});
      results.push_back({add_elementwise(op, inputs), op.result.elements()});
    } else {
      results.push_back({add(op, inputs), op.result.elements()});
    }
  }
}

EditableGraph::Id EditableGraph::add(Operator op, const std::vector<Read>& inputs) {
  const Id id = boost::add_vertex({std::move(op)}, graph_);
  connect(id, inputs);
  return id;
}

EditableGraph::Id EditableGraph::add_elementwise(const Operator& op, const std::vector<Read>& inputs) {
  using enum Primitive;
  const auto as = [&](Primitive step) {
    Operator part = op;
    part.kind = OpKind::Primitive;
    part.primitive = step;
    return part;
  };
  const Primitive function = std::array{Copy, Relu, Gelu, Silu}.at(op.size("activation"));
  if (inputs.size() == 1) return add(as(function), inputs);
  const Id sum = add(as(Add), inputs);
  if (function == Copy) return sum;
  Operator second = as(function);
  second.set_parameters(0);
  return add(std::move(second), {{sum, op.result.elements()}});
}

OperatorGraph EditableGraph::finish() const {
  OperatorGraph result;
  std::vector<OperatorGraph::Id> ids(size(), OperatorGraph::outside);
  for (Id id = 0; id < size(); ++id) {
    if (graph_[id].op.kind == OpKind::Wait || kind(id) == Primitive::Input) continue;
    std::vector<OperatorGraph::Id> inputs;
    for (const Read& read : reads(id)) inputs.push_back(ids[read.from]);
    ids[id] = result.add(graph_[id].op, std::move(inputs));
  }
  return result;
}

std::vector<EditableGraph::Read> EditableGraph::reads(Id id) const {
  std::vector<Read> inputs(boost::in_degree(id, graph_));
  for (const auto edge : boost::make_iterator_range(boost::in_edges(id, graph_)))
    inputs[graph_[edge].port] = {boost::source(edge, graph_), graph_[edge].elements};
  return inputs;
}

EditableGraph::Group EditableGraph::readers(Id id) const {
  const auto [first, last] = boost::adjacent_vertices(id, graph_);
  return {first, last};
}

bool EditableGraph::can_share_kernel(Id a, Id b) const {
  const Operator& one = graph_[a].op;
  const Operator& other = graph_[b].op;
  return one.count == other.count && one.steps == other.steps && (!other.dtype || one.dtype == other.dtype);
}

bool EditableGraph::stays_within(Id id, const Group& group) const {
  const auto [first, last] = boost::adjacent_vertices(id, graph_);
  return !graph_[id].is_result && first != last &&
         std::all_of(first, last, [&](Id reader) { return group.contains(reader); });
}

std::optional<EditableGraph::Id> EditableGraph::only_reader(Id id) const {
  if (graph_[id].is_result || boost::out_degree(id, graph_) != 1) return std::nullopt;
  const auto edge = *boost::out_edges(id, graph_).first;
  const Id reader = boost::target(edge, graph_);
  if (graph_[edge].elements != graph_[id].op.result.elements() || !can_share_kernel(id, reader))
    return std::nullopt;
  return reader;
}

void EditableGraph::replace(const Group& group, Operator op, const std::vector<Read>& inputs) {
  const Id last = *group.rbegin();
  std::int64_t parameters = 0;
  for (const Id member : group) parameters += graph_[member].op.parameters();
  op.set_parameters(parameters);
  const Id fullest = std::ranges::max(group, {}, [&](Id member) { return graph_[member].op.parameters(); });
  if (op.weight.empty()) op.format = graph_[fullest].op.format;
  op.count = graph_[last].op.count;
  op.steps = graph_[last].op.steps;
  op.dtype = graph_[*group.begin()].op.dtype;
  op.result.shape = graph_[last].op.result.shape;
  for (const Id member : group)
    if (member != last) remove(member);
  boost::clear_in_edges(last, graph_);

  graph_[last].op = std::move(op);
  connect(last, inputs);
}

void EditableGraph::bypass(Id id) {
  const Read input = reads(id).at(0);
  for (const auto edge : boost::make_iterator_range(boost::out_edges(id, graph_)))
    boost::add_edge(input.from, boost::target(edge, graph_),
                    {graph_[edge].port, std::min(graph_[edge].elements, input.elements)}, graph_);
  remove(id);
}

void EditableGraph::connect(Id id, const std::vector<Read>& inputs) {
  for (std::size_t port = 0; port < inputs.size(); ++port)
    boost::add_edge(inputs[port].from, id, {port, inputs[port].elements}, graph_);
}

void EditableGraph::remove(Id id) {
  boost::clear_vertex(id, graph_);
  graph_[id] = {};
}

}  // namespace tcosim::workload
