#include "tcosim/workload/graph/backward.hpp"

#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {
namespace {

/// Long vectors are worked on as rows of this length.
constexpr std::int64_t row_length = 4096;

std::int64_t rows_for(double elements) { return std::llround(std::ceil(elements / row_length)); }

/// Reads the result's gradient and what the forward pass kept.
Operator pointwise(const std::string& name, double elements, int inputs = 2) {
  return elementwise(name, rows_for(elements), row_length, inputs);
}

Operator weight_gradient(const Operator& op, std::int64_t batch, std::int64_t from, std::int64_t to,
                         std::int64_t rows) {
  Operator gradient = product(op.name + ".weights", batch, from, to, rows);
  gradient.set_size("with_residual", 1);
  gradient.result = ElementType::Fp32;
  return gradient;
}

std::vector<Operator> of_product(const Operator& op) {
  const std::int64_t batch = op.size("batch", 1);
  const std::int64_t m = op.size("m");
  const std::int64_t n = op.size("n");
  const std::int64_t k = op.size("k");
  std::vector<Operator> parts;
  if (op.size("activation") != 0) parts.push_back(pointwise(op.name + ".activation", op.output_elements));
  Operator& first = parts.emplace_back(product(op.name, batch, m, k, n));
  first.weight = op.weight;
  first.stays_wide = op.stays_wide;
  parts.push_back(op.weight.empty() ? product(op.name + ".second", batch, k, n, m)
                                    : weight_gradient(op, batch, k, n, m));
  return parts;
}

/// Each gradient of a convolution takes its products once more.
std::vector<Operator> of_convolution(const Operator& op) {
  const std::int64_t groups = op.size("groups", 1);
  const std::int64_t to = op.size("out_channels");
  Operator input = op;
  input.parameters = 0;
  return {input, weight_gradient(op, groups, std::llround(op.macs / op.output_elements), to / groups,
                                 std::llround(op.output_elements / to))};
}

Operator of_attention(const Operator& op) {
  Operator gradient = op;
  gradient.kernel = "attention_backward";
  gradient.set_size("q_length", op.size("q_length", 1));
  gradient.macs *= 3.5;
  return gradient;
}

Operator of_collective(const std::string& name, engine::Collective call) {
  if (call.op == engine::CollectiveOp::AllGather || call.op == engine::CollectiveOp::ReduceScatter)
    call.op = call.op == engine::CollectiveOp::AllGather ? engine::CollectiveOp::ReduceScatter
                                                         : engine::CollectiveOp::AllGather;
  return communication(name, call);
}

std::vector<Operator> derivative(const Operator& op) {
  if (op.own_kernel)
    throw InputError({},
                     fmt::format("'{}' runs a kernel of your own, whose derivative is not known", op.name),
                     "list its backward kernels as operators, and run the model with task=infer");
  if (op.collective) return {of_collective(op.name, *op.collective)};
  if (op.kernel == "gemm") return of_product(op);
  if (op.kernel == "conv") return of_convolution(op);
  if (op.kernel == "attention_prefill" || op.kernel == "attention_decode") return {of_attention(op)};
  if (op.kernel == "softmax" || op.kernel == "rms_norm" || op.kernel == "layer_norm") {
    Operator gradient = rowwise(op.name, "rowwise_backward", op.size("m"), op.size("n"));
    gradient.set_size("of_softmax", op.kernel == "softmax" ? 1 : 0);
    return {gradient};
  }
  if (op.kernel == "gather") return {pointwise(op.name, op.output_elements)};
  if (op.kernel == "elementwise") return {elementwise(op.name, op.size("m", 1), op.size("n"), 2)};
  // The rest are their own transposes, or move as much: once for each thing that they combine.
  Operator same = op;
  same.parameters = 0;
  const bool combines_two = op.kernel == "gated_activation" || op.macs > 0;
  return std::vector(combines_two ? 2 : 1, same);
}

}  // namespace

OperatorGraph backward_of(const OperatorGraph& forward) {
  OperatorGraph graph;
  for (const Operator& op : forward.operators() | std::views::reverse) {
    for (Operator& part : derivative(op)) {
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
  return {.name = "adam", .kernel = "adam", .sizes = {{"m", rows_for(parameters)}, {"n", row_length}}};
}

}  // namespace tcosim::workload
