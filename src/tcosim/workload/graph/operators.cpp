#include "tcosim/workload/graph/operators.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::workload {
namespace {

Operator on_rows(std::string name, OpKind kind, const Extent& rows, const Extent& cols,
                 std::vector<std::string> reads) {
  Operator op{.name = std::move(name), .kind = kind, .reads = std::move(reads), .batch_size = "m"};
  op.sizes.reserve(4);
  op.set_size("m", rows);
  op.set_size("n", cols);
  return op;
}

Operator derived(Operator& op) { return std::move(op.derive()); }

}  // namespace

Operator operator_of(std::string name, OpKind kind,
                     std::initializer_list<std::pair<std::string_view, Extent>> sizes,
                     std::vector<std::string> reads) {
  Operator op{.name = std::move(name), .kind = kind, .reads = std::move(reads)};
  op.sizes.reserve(sizes.size());
  for (const auto& [key, extent] : sizes) op.set_size(key, extent);
  if (op.traits().is_attention) op.part = Part::Attention;
  return derived(op);
}

Operator linear(std::string name, const Extent& rows, const Extent& from, const Extent& to,
                Epilogue epilogue) {
  Operator op = on_rows(std::move(name), OpKind::Matmul, rows, to, {"a"});
  op.set_size("k", from);
  if (epilogue.bias) op.set_size("with_bias", 1);
  if (epilogue.activation != Activation::None)
    op.set_size("activation", static_cast<std::int64_t>(epilogue.activation));
  if (epilogue.residual) {
    op.set_size("with_residual", 1);
    op.reads.emplace_back("residual");
  }
  op.weight = "b";
  return derived(op);
}

Operator batched_matmul(std::string name, const Extent& batch, const Extent& m, const Extent& n,
                        const Extent& k) {
  Operator op = on_rows(std::move(name), OpKind::Matmul, m, n, {"a", "b"});
  op.set_size("k", k);
  op.set_size(op.batch_size = "batch", batch);
  return derived(op);
}

Operator convolution(std::string name, kernel::Sizes sizes) {
  Operator op{.name = std::move(name),
              .kind = OpKind::Conv,
              .sizes = std::move(sizes),
              .reads = {"x"},
              .weight = "filters",
              .batch_size = "batch"};
  if (op.size("with_residual") != 0) op.reads.emplace_back("residual");
  if (op.size("groups") > 1 && op.size("groups") == op.size("in_channels")) {
    op.kind = OpKind::DepthwiseConv;
    std::erase_if(op.sizes, [](const auto& size) { return size.first == "groups"; });
  }
  return derived(op);
}

Operator reduction(std::string name, std::int64_t outer, std::int64_t length, std::int64_t inner,
                   bool is_maximum) {
  Operator op = on_rows(std::move(name), OpKind::Reduce, outer, length, {"x"});
  op.set_size("inner", inner);
  op.set_size("maximum", is_maximum ? 1 : 0);
  return derived(op);
}

Operator chain(std::string name, const Extent& rows, const Extent& cols, const ChainWork& work) {
  Operator op = on_rows(std::move(name), OpKind::Chain, rows, cols, {"a", "b", "c"});
  op.reads.resize(work.inputs, "rest");
  op.sizes.insert(op.sizes.end(), {{"inputs", work.inputs},
                                   {"vectors", work.vectors},
                                   {"steps", work.steps},
                                   {"specials", work.specials}});
  return derived(op);
}

Operator rowwise(std::string name, OpKind kind, const Extent& rows, const Extent& cols) {
  Operator op = on_rows(std::move(name), kind, rows, cols, {"x"});
  return derived(op);
}

Operator top_k(std::string name, const Extent& rows, const Extent& cols, std::int64_t k) {
  Operator op = on_rows(std::move(name), OpKind::TopK, rows, cols, {"x"});
  op.set_size("k", k);
  return derived(op);
}

Operator sampling(const Extent& rows, const Extent& vocabulary) {
  return rowwise("sampling", OpKind::Sample, rows, vocabulary);
}

Operator scatter(std::string name, const Extent& rows, const Extent& cols, std::int64_t entries) {
  Operator op = on_rows(std::move(name), OpKind::Scatter, rows, cols, {"x"});
  op.set_size("entries", entries);
  return derived(op);
}

Operator elementwise(std::string name, const Extent& rows, const Extent& cols, int inputs,
                     Activation activation) {
  Operator op = on_rows(std::move(name), OpKind::Elementwise, rows, cols, {"a", "b"});
  op.reads.resize(inputs);
  op.set_size("inputs", inputs);
  op.set_size("activation", static_cast<std::int64_t>(activation));
  return derived(op);
}

Operator gating(std::string name, const Extent& rows, const Extent& cols, Activation activation) {
  Operator op = on_rows(std::move(name), OpKind::GatedActivation, rows, cols, {"gate", "up"});
  op.set_size("activation", static_cast<std::int64_t>(activation));
  return derived(op);
}

Operator embedding(std::string name, const Extent& rows, const Extent& cols, const Extent& entries) {
  Operator op = on_rows(std::move(name), OpKind::Gather, rows, cols, {});
  op.set_size("entries", entries);
  op.weight = "table";
  op.stays_unquantised = true;
  return derived(op);
}

Operator attention(std::string name, const AttentionShape& shape) {
  Operator op =
      operator_of(std::move(name),
                  shape.queries == 1 && !shape.value_dim ? OpKind::DecodeAttention : OpKind::PrefillAttention,
                  {{"batch", shape.batch},
                   {"heads", shape.heads},
                   {"kv_heads", shape.kv_heads},
                   {"kv_length", shape.keys},
                   {"head_dim", shape.head_dim},
                   {"window", shape.window < shape.keys ? shape.window.value_or(0) : 0}},
                  {"q", "k", "v"});
  op.batch_size = "batch";
  if (op.kind == OpKind::DecodeAttention) return op;
  if (shape.value_dim) op.set_size("value_dim", *shape.value_dim);
  op.set_size("q_length", shape.queries);
  op.set_size("causal", shape.is_causal ? 1 : 0);
  return derived(op);
}

Operator latent_prefill(std::string name, const AttentionShape& shape, std::int64_t cached_row) {
  Operator op = attention(std::move(name), shape);
  op.state.shape = {shape.batch, shape.keys, cached_row};
  return op;
}

Operator latent_decode(std::string name, std::int64_t batch, const Extent& heads, std::int64_t context,
                       std::int64_t rank, std::int64_t rotary) {
  return operator_of(
      std::move(name), OpKind::LatentAttention,
      {{"batch", batch}, {"heads", heads}, {"kv_length", context}, {"rank", rank}, {"rotary", rotary}},
      {"q"});
}

Operator rope(std::string name, std::int64_t tokens, const Extent& heads, std::int64_t head_dim) {
  Operator op = operator_of(std::move(name), OpKind::Rope,
                            {{"tokens", tokens}, {"heads", heads}, {"head_dim", head_dim}}, {"x"});
  op.batch_size = "tokens";
  return op;
}

std::int64_t rows_of_vector(double elements) { return std::llround(std::ceil(elements / vector_row_length)); }

Operator communication(std::string name, const engine::Collective& collective) {
  return {.name = std::move(name), .kind = OpKind::Collective, .collective = collective};
}

}  // namespace tcosim::workload
