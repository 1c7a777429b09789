#include "tcosim/workload/graph/backward.hpp"

#include <ranges>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {

OperatorGraph backward_of(const OperatorGraph& forward) {
  OperatorGraph graph;
  for (const Operator& op : forward.operators() | std::views::reverse) {
    for (Operator& part : op.traits().gradient(op)) {
      part.count = op.count;
      part.steps = op.steps;
      part.part = op.part;
      part.dtype = op.dtype;
      graph.add(std::move(part));
    }
  }
  return graph;
}

Operator optimiser_step(double parameters) {
  return {.name = "adam",
          .kind = OpKind::Adam,
          .sizes = {{"m", rows_of_vector(parameters)}, {"n", vector_row_length}}};
}

}  // namespace tcosim::workload
