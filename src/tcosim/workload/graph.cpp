#include "tcosim/workload/graph.hpp"

#include <algorithm>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>

namespace tcosim {

OperatorGraph::Id OperatorGraph::add(Operator op, const std::vector<Id>& inputs) {
  for (const Id input : inputs) connect(input, operators_.size());
  operators_.push_back(std::move(op));
  return operators_.size() - 1;
}

std::vector<OperatorGraph::Id> OperatorGraph::sorted() const {
  // Boost lists a vertex after all that it points to, so edges point at what an operator needs.
  boost::adjacency_list<> needs(operators_.size());
  for (const auto& [producer, consumer] : edges_) boost::add_edge(consumer, producer, needs);
  std::vector<Id> order;
  boost::topological_sort(needs, std::back_inserter(order));
  return order;
}

std::vector<Operator> OperatorGraph::in_order() const {
  std::vector<Operator> operators;
  for (const Id id : sorted()) operators.push_back(operators_[id]);
  return operators;
}

double OperatorGraph::peak_live_elements() const {
  std::vector<int> readers(operators_.size());
  for (const auto& [producer, consumer] : edges_) ++readers[producer];
  double live = 0;
  double peak = 0;
  for (const Id id : sorted()) {
    peak = std::max(peak, live += operators_[id].output_elements);
    for (const auto& [producer, consumer] : edges_)
      if (consumer == id && --readers[producer] == 0) live -= operators_[producer].output_elements;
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
  for (const Operator& op : operators_) sum += op.macs * static_cast<double>(op.count);
  return sum;
}

}  // namespace tcosim
