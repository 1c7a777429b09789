#include <algorithm>
#include <cmath>

#include "tcosim/workload/graph/operators.hpp"
#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

/// Queries, keys or values, in whichever layout they come.
struct Heads {
  Value value;
  std::int64_t batch;
  std::int64_t count;
  std::int64_t length;
  std::int64_t width;
};

/// Reads [batch, heads, length, width], or [batch, length, heads x width] if there are so many `heads`.
Heads heads_of(const Call& call, const Value& x, std::int64_t heads) {
  call.require(x.elements() > 0 && (x.rank() == 3 || x.rank() == 4),
               "an input is empty, or has the wrong number of axes");
  if (x.rank() == 4) return {x, x.shape[0], x.shape[1], x.shape[2], x.shape[3]};
  call.require(heads > 0 && x.shape[2] % heads == 0, "its heads are not stated, or do not divide its width");
  return {x, x.shape[0], heads, x.shape[1], x.shape[2] / heads};
}

/// Cuts the queries, keys and values out of one tensor that has them side by side, in these widths.
std::array<Heads, 3> unpacked(const Call& call, const Value& all, const Shape& widths, std::int64_t heads,
                              std::int64_t kv_heads) {
  call.require(all.rank() >= 3 && widths.size() == 3 && std::ranges::min(widths) > 0 &&
                   widths[0] + widths[1] + widths[2] == call.count(all.shape, 2, all.rank()),
               "its input does not hold queries, keys and values");
  const auto part = [&](std::size_t i) {
    return heads_of(call, call.view(all, {all.shape[0], all.shape[1], widths[i]}), i == 0 ? heads : kv_heads);
  };
  return {part(0), part(1), part(2)};
}

/// The heads that are really stored. Exporters spell GQA as a broadcast of the KV heads.
std::int64_t stored_heads(const Call& call, const Heads& keys) {
  double least = keys.value.elements();
  const OperatorGraph& graph = call.trace.graph;
  for (OperatorGraph::Id id = keys.value.producer; id != OperatorGraph::outside; id = graph.inputs(id)[0]) {
    least = std::min(least, graph.operators()[id].result.elements());
    if (graph.operators()[id].primitive != Primitive::View) break;
  }
  const std::int64_t heads = std::llround(keys.count * least / keys.value.elements());
  return heads > 0 && keys.count % heads == 0 ? heads : keys.count;
}

/// The positions in the KV cache that an optional input holds, on its last axis but one.
std::int64_t past_of(const Call& call, std::size_t input) {
  if (!call.has(input)) return 0;
  call.require(call[input].rank() >= 4, "its cache has the wrong number of axes");
  return call[input].shape[call[input].rank() - 2];
}

/// The window of a causal mask among these optional inputs, if there is one.
std::optional<std::int64_t> mask_among(const Call& call, std::initializer_list<std::size_t> inputs) {
  std::optional<std::int64_t> window;
  for (const std::size_t input : inputs)
    if (call.has(input)) window = std::max(window, call[input].causal_window);
  return window;
}

Value rotated(const Call& call, const Heads& x, std::int64_t elements) {
  call.require(elements > 0 && elements <= x.width && elements % 2 == 0,
               "it cannot rotate its heads in pairs");
  return call.emit(rope(call.node.name + (call.node.type == "RotaryEmbedding" ? "" : "/rope"),
                        x.batch * x.length, x.count, elements),
                   {&x.value}, {}, x.value.shape);
}

/// Gives the result, and the new cache of `total` positions as the next two outputs. The cache grows in
/// place.
void attend(const Call& call, const std::array<Heads, 3>& all, std::int64_t total,
            std::optional<std::int64_t> causal_window, bool is_cache_one_tensor = false) {
  const auto& [q, k, v] = all;
  call.require(q.batch == k.batch && q.width == k.width && k.count == v.count && k.length == v.length &&
                   q.count % k.count == 0 && total >= k.length,
               "its queries, keys and values do not suit each other");
  const bool is_causal = causal_window && q.length <= total;
  Operator op =
      attention(call.node.name, {q.batch, q.count, stored_heads(call, k), q.length, total, q.width, is_causal,
                                 std::nullopt, v.width == q.width ? std::nullopt : std::optional(v.width)});
  if (is_causal) op.set_size("window", *causal_window);
  op.derive();
  const Shape shape = q.value.rank() == 4 ? Shape{q.batch, q.count, q.length, v.width}
                                          : Shape{q.batch, q.length, q.count * v.width};
  call.give(call.emit(std::move(op), {&q.value, &k.value, &v.value}, {}, shape));
  if (is_cache_one_tensor) return call.give({{2, k.batch, k.count, total, k.width}, k.value.type}, 1);
  call.give({{k.batch, k.count, total, k.width}, k.value.type}, 1);
  call.give({{v.batch, v.count, total, v.width}, v.value.type}, 2);
  call.require(call.node.outputs.size() < 4 || call.node.outputs[3].empty(),
               "giving the scores as an output is not understood");
}

std::optional<std::int64_t> causal_if(const Call& call, std::string_view attribute,
                                      std::optional<std::int64_t> of_mask) {
  return call.integer(attribute, 0) != 0 ? std::max(of_mask, {0}) : of_mask;
}

/// The standard operator, from opset 23.
void standard_attention(const Call& call) {
  const std::int64_t kv_heads = call.integer("kv_num_heads", 0);
  const std::array all{heads_of(call, call[0], call.integer("q_num_heads", 0)),
                       heads_of(call, call[1], kv_heads), heads_of(call, call[2], kv_heads)};
  attend(call, all, past_of(call, 4) + all[1].length, causal_if(call, "is_causal", mask_among(call, {3})));
}

void group_query_attention(const Call& call) {
  const std::int64_t heads = call.integer("num_heads", 0);
  const std::int64_t kv_heads = call.integer("kv_num_heads", 0);
  call.require(heads > 0 && kv_heads > 0 && heads + kv_heads < 1 << 20, "its heads are not stated");
  const std::int64_t width = call.with_rank(0, 3, 3).shape[2] / (heads + 2 * kv_heads);
  std::array all =
      call.has(1) && call[1].elements() > 0
          ? std::array{heads_of(call, call[0], heads), heads_of(call, call[1], kv_heads),
                       heads_of(call, call[2], kv_heads)}
          : unpacked(call, call[0], {heads * width, kv_heads * width, kv_heads * width}, heads, kv_heads);
  if (call.integer("do_rotary", 0) != 0)
    for (Heads& each : std::span(all).first(2))
      each.value = rotated(call, each, call.has(7) ? 2 * call.with_rank(7, 2).shape.back() : each.width);
  // A cache that is allocated whole says nothing of the length, which is then an input.
  const Numbers stated = call.has(6) ? call[6].numbers.value_or(Numbers{}) : Numbers{};
  attend(call, all, stated.size() == 1 ? to_integer(stated[0]) : past_of(call, 3) + all[1].length,
         std::max<std::int64_t>(0, call.integer("local_window_size", 0)));
}

void multi_head_attention(const Call& call) {
  const std::int64_t heads = call.integer("num_heads", 0);
  const Value& first = call.with_rank(0, 3, 5);
  const Value queries =
      call.has(3) ? call.emit(primitive(call.node.name + "/bias", Primitive::Add, first.elements(), 1),
                              {&first}, {&call[3]}, first.shape)
                  : first;
  const std::int64_t third = call.count(first.shape, 2, first.rank()) / 3;
  const std::array all = first.rank() == 5
                             ? unpacked(call, queries, {third, third, third}, heads, heads)
                             : std::array{heads_of(call, queries, heads), heads_of(call, call[1], heads),
                                          heads_of(call, call[2], heads)};
  attend(call, all, past_of(call, 6) + all[1].length,
         causal_if(call, "unidirectional", mask_among(call, {4, 5})));
}

/// ONNX Runtime's Attention and QAttention, which also project their input.
void projected_attention(const Call& call) {
  const bool is_quantised = call.node.type == "QAttention";
  const std::int64_t heads = call.integer("num_heads", 0);
  Value packed =
      project(call, call.with_rank(0, 3, 3), call.with_rank(1, 2, 2), is_quantised ? &call[4] : nullptr);
  if (call.has(2)) {
    const DataType type = packed.type;
    packed = call.step(Primitive::Add, {&packed, &call[2]}, packed.shape);
    packed.type = type;
  }
  std::array all = unpacked(
      call, packed, call.list("qkv_hidden_sizes", SIZE_MAX, Shape(3, packed.shape[2] / 3)), heads, heads);
  if (const std::int64_t elements = call.integer("rotary_embedding_dim", 0);
      call.integer("do_rotary", 0) != 0)
    for (Heads& each : std::span(all).first(2))
      each.value = rotated(call, each, elements > 0 ? elements : each.width);
  attend(call, all, past_of(call, is_quantised ? 8 : 4) + all[1].length,
         causal_if(call, "unidirectional", mask_among(call, {3, 5})), true);
}

/// The tables of cosines and sines are no parameters. The standard has them as its second input, and ONNX
/// Runtime as its third.
void rotary_embedding(const Call& call) {
  const std::int64_t of_table = 2 * call.with_rank(call.node.domain.empty() ? 1 : 2, 2).shape.back();
  const std::int64_t stated = call.integer("rotary_embedding_dim", 0);
  const std::int64_t heads = call.integer("num_heads", 0);
  const Heads x = heads_of(call, call[0], heads > 0 ? heads : call.with_rank(0, 3).shape.back() / of_table);
  call.give(rotated(call, x, stated > 0 ? stated : x.width));
}

}  // namespace

Rules attention_rules() {
  return {{"Attention", standard_attention},
          {"RotaryEmbedding", rotary_embedding},
          {"com.microsoft.Attention", projected_attention},
          {"com.microsoft.GroupQueryAttention", group_query_attention},
          {"com.microsoft.MultiHeadAttention", multi_head_attention},
          {"com.microsoft.QAttention", projected_attention},
          {"com.microsoft.RotaryEmbedding", rotary_embedding}};
}

}  // namespace tcosim::workload::onnx
