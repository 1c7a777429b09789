#include "tcosim/workload/graph/gradients.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {
namespace {

/// An elementwise gradient, which reads two inputs: the output gradient and the saved forward activation.
Operator pointwise_gradient(const std::string& name, const Operator& of) {
  return elementwise(name, rows_of_vector(of.result.elements()), vector_row_length, 2);
}

Operator weight_gradient(const Operator& op, std::int64_t batch, std::int64_t from, std::int64_t to,
                         std::int64_t rows) {
  Operator gradient = batched_matmul(op.name + ".weights", batch, from, to, rows);
  gradient.set_size("with_residual", 1);
  gradient.result.dtype = ElementType::Fp32;
  // It takes the number format of the forward matmul, with the output's gradient in place of the weights.
  if (op.kind != OpKind::Conv) gradient.weight = op.weight;
  gradient.stays_unquantised = op.stays_unquantised;
  return gradient;
}

/// Keeps a backward operator from counting the forward operator's parameters again.
Operator without_parameters(Operator op) {
  op.set_parameters(0);
  return op;
}

}  // namespace

std::vector<Operator> gradients::of_matmul(const Operator& op) {
  const std::int64_t batch = op.size("batch", 1);
  const std::int64_t m = op.size("m");
  const std::int64_t n = op.size("n");
  const std::int64_t k = op.size("k");
  std::vector<Operator> parts;
  if (op.size("activation") != 0) parts.push_back(pointwise_gradient(op.name + ".activation", op));
  Operator& first = parts.emplace_back(batched_matmul(op.name, batch, m, k, n));
  first.weight = op.weight;
  first.stays_unquantised = op.stays_unquantised;
  parts.push_back(op.weight.empty() ? batched_matmul(op.name + ".second", batch, k, n, m)
                                    : weight_gradient(op, batch, k, n, m));
  return parts;
}

std::vector<Operator> gradients::of_grouped(const Operator& op) {
  std::vector<Operator> parts = of_matmul(op);
  for (Operator& part : parts) {
    if (part.kind != OpKind::Matmul) continue;
    part.kind = OpKind::GroupedMatmul;
    // The grouped kernel only writes its result.
    std::erase_if(part.sizes, [](const auto& size) { return size.first == "with_residual"; });
  }
  return parts;
}

/// The input gradient and the weight gradient each take as many MACs as the forward convolution.
std::vector<Operator> gradients::of_conv(const Operator& op) {
  const std::int64_t groups = op.size("groups", 1);
  const std::int64_t to = op.size("out_channels");
  return {without_parameters(op), weight_gradient(op, groups, std::llround(op.macs / op.result.elements()),
                                                  to / groups, std::llround(op.result.elements() / to))};
}

std::vector<Operator> gradients::of_attention(const Operator& op) {
  Operator gradient = op;
  gradient.kind = OpKind::AttentionBackward;
  gradient.set_size("q_length", op.size("q_length", 1));
  gradient.state.shape = {};
  // The backward kernel has one width for keys and values, and their mean takes the same work.
  if (const std::int64_t values = op.size("value_dim"); values > 0)
    gradient.set_size("head_dim", (op.size("head_dim") + values) / 2);
  std::erase_if(gradient.sizes, [](const auto& size) { return size.first == "value_dim"; });
  gradient.macs *= 3.5;
  return {gradient};
}

std::vector<Operator> gradients::of_rowwise(const Operator& op) {
  Operator gradient = rowwise(op.name, OpKind::RowwiseBackward, op.size("m"), op.size("n"));
  gradient.set_size("of_softmax", op.kind == OpKind::Softmax || op.kind == OpKind::TopK ? 1 : 0);
  return {gradient};
}

std::vector<Operator> gradients::of_gather(const Operator& op) { return {pointwise_gradient(op.name, op)}; }

std::vector<Operator> gradients::of_elementwise(const Operator& op) {
  return {elementwise(op.name, op.size("m", 1), op.size("n"), 2)};
}

std::vector<Operator> gradients::of_collective(const Operator& op) {
  engine::Collective call = op.collective.value_or(engine::Collective{});
  if (call.op == engine::CollectiveOp::AllGather || call.op == engine::CollectiveOp::ReduceScatter)
    call.op = call.op == engine::CollectiveOp::AllGather ? engine::CollectiveOp::ReduceScatter
                                                         : engine::CollectiveOp::AllGather;
  if (call.routes_tokens())
    call.op = call.op == engine::CollectiveOp::Dispatch ? engine::CollectiveOp::Combine
                                                        : engine::CollectiveOp::Dispatch;
  Operator gradient = communication(op.name, call);
  gradient.axis = op.axis;
  gradient.overlap = op.overlap;
  using enum Overlap::With;
  if (op.overlap.with != Nothing) gradient.overlap.with = op.overlap.with == Next ? Previous : Next;
  if (op.axis != MeshAxis::Context) return {gradient};
  // Other ranks' keys and values are not kept, so they come round again, and their gradients go back.
  Operator again = gradient;
  again.collective = op.collective;
  gradient.name += ".gradient";
  return {again, gradient};
}

std::vector<Operator> gradients::repeated(const Operator& op) {
  return {op.macs > 0 ? 2U : 1U, without_parameters(op)};
}

std::vector<Operator> gradients::repeated_twice(const Operator& op) { return {2U, without_parameters(op)}; }

std::vector<Operator> gradients::repeated_thrice(const Operator& op) { return {3U, without_parameters(op)}; }

std::vector<Operator> gradients::of_top_k(const Operator& op) {
  return op.size("softmax") != 0 ? of_rowwise(op) : none(op);
}

std::vector<Operator> gradients::none(const Operator& /*op*/) { return {}; }

std::vector<Operator> gradients::unknown(const Operator& op) {
  throw InputError({}, fmt::format("'{}' runs a kernel of your own, whose derivative is not known", op.name),
                   "list its backward kernels as operators, and run the model with task=infer");
}

}  // namespace tcosim::workload
