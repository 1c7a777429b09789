#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

/// Constant-folds a whole-tensor reduction, of the kinds that exporters use to compute shapes.
std::optional<Numbers> reduce_all(std::string_view type, const Numbers& x) {
  if (x.empty()) return std::nullopt;
  if (type == "ReduceProd") return Numbers{std::accumulate(x.begin(), x.end(), 1.0, std::multiplies())};
  if (type == "ReduceSum") return Numbers{std::accumulate(x.begin(), x.end(), 0.0)};
  if (type == "ReduceMax") return Numbers{std::ranges::max(x)};
  if (type == "ReduceMin") return Numbers{std::ranges::min(x)};
  return std::nullopt;
}

Value reduced(const Call& call, const Shape& axes, bool keeps_axes) {
  const Value& x = call[0];
  const std::string& type = call.node.type;
  Shape shape = x.shape;
  for (const std::int64_t axis : axes) shape[call.axis(axis, x.rank())] = -1;
  if (axes.empty()) std::ranges::fill(shape, -1);
  std::int64_t inner = 1;
  for (const std::int64_t side : shape) inner = side < 0 ? 1 : inner * side;
  if (keeps_axes) std::ranges::replace(shape, -1, 1);
  std::erase(shape, -1);
  const std::int64_t results = call.count(shape);
  if (x.is_constant() || x.elements() == 0) {
    Value result = call.fold({&x}, std::move(shape));
    if (x.numbers && results == 1) result.numbers = reduce_all(type, *x.numbers);
    return result;
  }
  const bool squares = type == "ReduceL2" || type == "ReduceSumSquare";
  const bool compares = type.find("Max") != std::string::npos || type.ends_with("Min");
  const Value terms = squares ? call.step(Primitive::Square, {&x}, x.shape) : x;
  return call.emit(reduction(call.node.name, results / inner, x.elements() / results, inner, compares),
                   {&terms}, {}, std::move(shape));
}

void reduce(const Call& call) {
  const Shape axes = call.list("axes", 1);
  const bool does_nothing = axes.empty() && call.integer("noop_with_empty_axes", 0) != 0;
  call.give(does_nothing ? call[0] : reduced(call, axes, call.integer("keepdims", 1) != 0));
}

void position_of_extreme(const Call& call) {
  Value result = reduced(call, {call.integer("axis", 0)}, call.integer("keepdims", 1) != 0);
  result.type = index_type;
  call.give(std::move(result));
}

void global_pool(const Call& call) {
  const Value& x = call.with_rank(0, 3, 5);
  Shape shape(x.shape.size(), 1);
  std::copy_n(x.shape.begin(), 2, shape.begin());
  // Convolutions keep channels last.
  call.give(call.emit(reduction(call.node.name, x.shape[0], call.count(x.shape, 2, x.rank()), x.shape[1],
                                call.node.type == "GlobalMaxPool"),
                      {&x}, {}, std::move(shape)));
}

void largest(const Call& call) {
  const Value& x = call.with_rank(0, 1);
  const std::int64_t axis = call.axis(call.integer("axis", -1), x.rank());
  const Shape k = call.list("k", 1);
  call.require(k.size() == 1 && k[0] <= x.shape[axis], "it needs one k, no longer than the axis");
  Shape shape = x.shape;
  shape[axis] = k[0];
  Value result = call.emit(top_k(call.node.name, x.elements() / x.shape[axis], x.shape[axis], k[0]), {&x}, {},
                           std::move(shape));
  call.give(result);
  result.type = index_type;
  call.give(std::move(result), 1);
}

/// Runs a kernel on rows of `length` elements of x. Other inputs that are constants are its gain and bias.
Value on_rows(const Call& call, const Value& x, OpKind kind, std::int64_t length) {
  call.require(length > 0 && x.elements() % length == 0, "its rows are empty or uneven");
  if (x.is_constant()) return call.fold(call.inputs(), x.shape);
  return call.emit(rowwise(call.node.name, kind, x.elements() / length, length), {&x}, call.inputs(),
                   x.shape);
}

void softmax(const Call& call) {
  const Value& x = call[0];
  // Until opset 13 a row was everything from the axis on.
  const bool is_old = call.trace.file.opset < 13;
  const std::int64_t axis = call.axis(call.integer("axis", is_old && x.rank() > 1 ? 1 : -1), x.rank());
  Value result = on_rows(call, x, OpKind::Softmax, call.count(x.shape, axis, is_old ? x.rank() : axis + 1));
  if (!result.is_constant()) call.trace.graph.operators()[result.producer].causal_window = x.causal_window;
  call.give(std::move(result));
}

OpKind norm_kind(const Call& call) {
  return call.node.type.find("Simplified") != std::string::npos || call.node.type.starts_with("RMS")
             ? OpKind::RmsNorm
             : OpKind::LayerNorm;
}

void layer_norm(const Call& call) {
  const Value& x = call[0];
  const std::int64_t axis = call.axis(call.integer("axis", -1), x.rank());
  call.give(on_rows(call, x, norm_kind(call), call.count(x.shape, axis, x.rank())));
}

void sum_then_norm(const Call& call) {
  const Value sum = call.step(Primitive::Add, {&call[0], &call[1]}, call.with_rank(0, 1).shape);
  call.give(on_rows(call, sum, norm_kind(call), sum.shape.back()));
  call.give(sum, 3);
}

/// The sum of a token's rows in the tables of words, positions and perhaps segments, and then its norm.
void embed_then_norm(const Call& call) {
  const Value& ids = call.with_rank(0, 2, 2);
  const Shape shape{ids.shape[0], ids.shape[1], call.with_rank(2, 2, 2).shape[1]};
  std::vector<Value> rows;
  for (const std::size_t input : {2, 3, 4}) {
    if (!call.has(input)) continue;
    const Value& rows_of = call.with_rank(input, 2, 2);
    call.require(rows_of.shape[1] == shape[2], "its tables differ in width");
    Operator op = embedding(fmt::format("{}/table_{}", call.node.name, input - 1), ids.elements(), shape[2],
                            rows_of.shape[0]);
    op.reads = {"ids"};
    op.dtype = rows_of.stored_type();
    rows.emplace_back(call.emit(std::move(op), {&ids}, {&rows_of}, shape)).type = rows_of.type;
  }
  Value sum = rows[0];
  for (const Value& more : std::span(rows).subspan(1)) sum = call.step(Primitive::Add, {&sum, &more}, shape);
  call.give(on_rows(call, sum, OpKind::LayerNorm, shape[2]));
  call.give({{shape[0]}, index_type}, 1);
  call.give(sum, 2);
}

void group_norm(const Call& call) {
  const Value& x = call.with_rank(0, 2);
  const std::int64_t groups = call.integer("num_groups", x.shape[1]);
  call.require(groups > 0 && x.shape[1] % groups == 0, "its groups do not divide the channels");
  call.give(on_rows(call, x, OpKind::LayerNorm, x.elements() / x.shape[0] / groups));
}

void unit_norm(const Call& call) {
  call.give(on_rows(call, call[0], OpKind::RmsNorm,
                    call[0].shape[call.axis(call.integer("axis", -1), call[0].rank())]));
}

}  // namespace

Rules row_rules() {
  Rules rules{{"ArgMax", position_of_extreme},
              {"ArgMin", position_of_extreme},
              {"GlobalAveragePool", global_pool},
              {"GlobalLpPool", global_pool},
              {"GlobalMaxPool", global_pool},
              {"GroupNormalization", group_norm},
              {"Hardmax", softmax},
              {"InstanceNormalization", group_norm},
              {"LayerNormalization", layer_norm},
              {"LogSoftmax", softmax},
              {"LpNormalization", unit_norm},
              {"RMSNormalization", layer_norm},
              {"SimplifiedLayerNormalization", layer_norm},
              {"Softmax", softmax},
              {"TopK", largest},
              {"com.microsoft.EmbedLayerNormalization", embed_then_norm},
              {"com.microsoft.SkipLayerNormalization", sum_then_norm},
              {"com.microsoft.SkipSimplifiedLayerNormalization", sum_then_norm}};
  for (const char* kind :
       {"L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare"})
    rules[std::string("Reduce") + kind] = reduce;
  return rules;
}

}  // namespace tcosim::workload::onnx
