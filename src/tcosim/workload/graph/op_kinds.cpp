#include "tcosim/workload/graph/op_kinds.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/workload/graph/gradients.hpp"

namespace tcosim::workload {
namespace {

void keep_shapes(Operator& /*op*/) {}

void row_shapes(Operator& op) { op.result.shape = {op.extent("m", 1), op.extent("n")}; }

/// Norms have a gain for each column, and perhaps a bias.
template <int vectors>
void norm_shapes(Operator& op) {
  row_shapes(op);
  op.vectors.shape = {vectors, op.extent("n")};
}

void matmul_shapes(Operator& op) {
  const Extent batch = op.extent("batch", 1);
  op.result.shape = {batch, op.extent("m"), op.extent("n")};
  if (op.weight.empty()) return;
  op.weights.shape = {batch, op.extent("k"), op.extent("n")};
  op.vectors.shape = {batch, op.extent("n") * op.size("with_bias")};
}

/// The result's height or width.
std::int64_t window_steps(const Operator& op, const std::string& side) {
  const auto along = [&](const std::string& key, std::int64_t fallback) {
    return op.size(key + "_" + side.front(), fallback);
  };
  const double spare =
      op.size(side) + 2 * along("pad", 0) - along("dilation", 1) * (along("filter", 1) - 1) - 1;
  return std::llround(std::floor(spare / along("stride", 1))) + 1;
}

ValueShape image_shape(const Operator& op, const Extent& channels) {
  return {op.size("batch", 1) * window_steps(op, "height"), window_steps(op, "width"), channels};
}

/// The input channels that each filter reads at each tap.
Extent filter_depth(const Operator& op) {
  return op.kind == OpKind::DepthwiseConv ? 1
         : op.size("groups", 1) == 1      ? op.extent("in_channels")
                                          : op.size("in_channels") / op.size("groups");
}

std::int64_t filter_taps(const Operator& op) { return op.size("filter_h", 1) * op.size("filter_w", 1); }

void conv_shapes(Operator& op) {
  const Extent channels = op.extent("out_channels");
  op.result.shape = image_shape(op, channels);
  op.weights.shape = {filter_taps(op), filter_depth(op), channels};
  op.vectors.shape = {op.size("with_scale") + op.size("with_bias"), channels};
}

void pool_shapes(Operator& op) { op.result.shape = image_shape(op, op.extent("channels")); }

void gather_shapes(Operator& op) {
  row_shapes(op);
  op.weights.shape = {op.extent("entries"), op.extent("n")};
}

void reduce_shapes(Operator& op) { op.result.shape = {op.extent("m"), op.extent("inner", 1)}; }

void rope_shapes(Operator& op) {
  op.result.shape = {op.extent("tokens"), op.extent("heads"), op.extent("head_dim")};
}

void attention_shapes(Operator& op) {
  const std::int64_t batch = op.size("batch", 1);
  op.result.shape = {batch * op.size("q_length", 1), op.extent("heads"),
                     op.size("value_dim") > 0 ? op.extent("value_dim") : op.extent("head_dim")};
  if (op.kind == OpKind::DecodeAttention)
    op.state.shape = {batch, op.extent("kv_length"), op.extent("kv_heads") * (2 * op.size("head_dim"))};
}

void latent_attention_shapes(Operator& op) {
  op.result.shape = {op.extent("batch", 1), op.extent("heads"), op.extent("rank")};
  op.state.shape = {op.extent("batch", 1), op.extent("kv_length"), op.size("rank") + op.size("rotary")};
}

void linear_attention_shapes(Operator& op) {
  op.result.shape = {op.extent("batch", 1), op.extent("length"), op.extent("value_dim")};
  op.state.shape = {op.extent("batch", 1), op.extent("key_dim"), op.extent("value_dim")};
  op.state.dtype = ElementType::Fp32;
}

std::int64_t queries_of(const Operator& op) { return op.size("batch", 1) * op.size("q_length", 1); }

void indexer_shapes(Operator& op) {
  op.result.shape = {queries_of(op), op.extent("kv_length")};
  op.result.dtype = ElementType::Fp32;
  op.state.shape = {op.extent("batch", 1), op.extent("kv_length"), op.extent("head_dim")};
}

void sparse_attention_shapes(Operator& op) {
  latent_attention_shapes(op);
  op.result.shape.dims()[0] = queries_of(op);
}

void recurrent_shapes(Operator& op) {
  op.result.shape = {op.size("batch", 1) * op.size("length", 1), op.extent("heads"), op.extent("value_dim")};
  op.state.shape = {op.extent("heads") * op.size("batch", 1), op.extent("key_dim"), op.extent("value_dim")};
  op.state.dtype = ElementType::Fp32;
}

void top_k_shapes(Operator& op) { op.result.shape = {op.extent("m"), op.extent("k", 1)}; }
void mix_shapes(Operator& op) { op.result.shape = {op.extent("m"), op.extent("results"), op.extent("n")}; }

std::int64_t grouped_rows(const Operator& op) {
  return op.size("batch", 1) * op.size("m") + op.size("hot") * op.size("hot_m");
}

void grouped_shapes(Operator& op) {
  const std::int64_t experts = op.size("batch", 1) + op.size("hot");
  op.result.shape = {grouped_rows(op), op.size("gated") != 0 ? op.size("n") / 2 : op.extent("n")};
  op.weights.shape = {experts, op.extent("k"), op.extent("n")};
  op.vectors.shape = {experts, op.extent("n") * op.size("with_bias")};
}

double grouped_macs(const Operator& op) {
  return static_cast<double>(grouped_rows(op)) * op.size("n") * op.size("k");
}

double no_macs(const Operator& /*op*/) { return 0; }

double matmul_macs(const Operator& op) {
  return static_cast<double>(op.size("batch", 1)) * op.size("m") * op.size("n") * op.size("k");
}

double conv_macs(const Operator& op) {
  return image_shape(op, op.size("out_channels")).elements() * filter_taps(op) * filter_depth(op).whole();
}

double attention_macs(const Operator& op) {
  const std::int64_t window = op.size("window");
  const std::int64_t queries = op.size("q_length", 1);
  const std::int64_t keys = op.size("kv_length");
  // The unmasked query-key pairs among the first `length` positions.
  const auto pairs = [&](std::int64_t length) {
    const auto reach = static_cast<double>(window > 0 ? std::min(window, length) : length);
    return reach * (reach + 1) / 2 + (length - reach) * reach;
  };
  const double seen =
      op.size("causal", 1) != 0 ? pairs(keys) - pairs(keys - queries) : static_cast<double>(queries) * keys;
  const std::int64_t values = op.size("value_dim") > 0 ? op.size("value_dim") : op.size("head_dim");
  return seen * op.size("batch", 1) * op.size("heads") * (op.size("head_dim") + values);
}

double latent_attention_macs(const Operator& op) {
  return static_cast<double>(op.size("batch", 1)) * op.size("heads") * op.size("kv_length") *
         (2 * op.size("rank") + op.size("rotary"));
}

double linear_attention_macs(const Operator& op) {
  return 2.0 * op.size("batch", 1) * op.size("length") * op.size("key_dim") * op.size("value_dim");
}

double indexer_macs(const Operator& op) {
  return static_cast<double>(queries_of(op)) * op.size("heads") * op.size("kv_length") * op.size("head_dim");
}

double sparse_attention_macs(const Operator& op) {
  return static_cast<double>(queries_of(op)) * op.size("heads") * op.size("picks") *
         (2 * op.size("rank") + op.size("rotary"));
}

/// Each token writes the state and reads it, and under the delta rule first reads it for its key too. Chunks
/// do more than this useful work.
double recurrent_macs(const Operator& op) {
  const double passes = op.kind == OpKind::DeltaRule || op.size("corrects") != 0 ? 3 : 2;
  return passes * op.size("batch", 1) * op.size("heads") * op.size("length", 1) * op.size("key_dim") *
         op.size("value_dim");
}

constexpr auto table = [] {
  using enum OpKind;
  using namespace gradients;
  std::array<OpTraits, static_cast<std::size_t>(Wait) + 1> rows;
  rows.fill({"", keep_shapes, no_macs, repeated});
  const auto row = [&](OpKind kind) -> OpTraits& { return rows.at(static_cast<std::size_t>(kind)); };
  row(Matmul) = {"gemm", matmul_shapes, matmul_macs, of_matmul, {}, "k", "n", true};
  row(DequantisingMatmul) = {"gemm_decoding", matmul_shapes, matmul_macs, repeated, {}, "k", "n"};
  row(SparseMatmul) = {"gemm_sparse", matmul_shapes, matmul_macs, repeated, {}, "k", "n"};
  row(ScaledMatmul) = {"gemm_scaled", matmul_shapes, matmul_macs, repeated, {}, "k", "n"};
  row(GroupedMatmul) = {"gemm_grouped", grouped_shapes, grouped_macs, of_grouped, {}, "k"};
  row(Conv) = {"conv", conv_shapes, conv_macs, of_conv, {}, "in_channels", "out_channels", true};
  row(DepthwiseConv) = {
      "depthwise_conv", conv_shapes, conv_macs, repeated, {"in_channels", "out_channels"}, "", "", true};
  row(Pool) = {"pool", pool_shapes, no_macs, repeated, {"channels"}};
  row(Gather) = {"gather", gather_shapes, no_macs, of_gather, {}, "entries"};
  row(Reduce) = {"reduce", reduce_shapes, no_macs, repeated};
  row(Softmax) = {"softmax", row_shapes, no_macs, of_rowwise};
  row(RmsNorm) = {"rms_norm", norm_shapes<1>, no_macs, of_rowwise, {}, "n"};
  row(LayerNorm) = {"layer_norm", norm_shapes<2>, no_macs, of_rowwise};
  row(RowwiseBackward) = {"rowwise_backward", row_shapes, no_macs, repeated};
  row(Elementwise) = {"elementwise", row_shapes, no_macs, of_elementwise, {"n"}};
  row(GatedActivation) = {"gated_activation", row_shapes, no_macs, repeated_twice, {"n"}};
  row(Chain) = {"chain", row_shapes, no_macs, repeated, {"n"}};
  row(Rope) = {"rope", rope_shapes, no_macs, repeated, {"heads"}};
  row(Quantise) = {"quantise", row_shapes, no_macs, repeated};
  row(Adam) = {"adam", keep_shapes, no_macs, repeated};
  row(PrefillAttention) = {
      "attention_prefill", attention_shapes, attention_macs, of_attention, {"heads", "kv_heads"}};
  row(DecodeAttention) = {
      "attention_decode", attention_shapes, attention_macs, of_attention, {"heads", "kv_heads"}};
  row(LatentAttention) = {
      "attention_latent", latent_attention_shapes, latent_attention_macs, repeated, {"heads"}};
  row(LinearAttention) = {"attention_linear", linear_attention_shapes, linear_attention_macs, repeated};
  row(AttentionBackward) = {"attention_backward", attention_shapes, attention_macs, repeated};
  // An indexer learns from the scores of its picks alone, which is little work beside attention to them.
  row(Indexer) = {"attention_index", indexer_shapes, indexer_macs, none};
  row(SparseAttention) = {
      "attention_sparse", sparse_attention_shapes, sparse_attention_macs, repeated_thrice, {"heads"}};
  row(SsmScan) = {"ssm_scan", recurrent_shapes, recurrent_macs, repeated_thrice, {"heads", "key_heads"}};
  row(DeltaRule) = {"delta_rule", recurrent_shapes, recurrent_macs, repeated_thrice, {"heads", "key_heads"}};
  row(StateStep) = {"state_step", recurrent_shapes, recurrent_macs, repeated_thrice, {"heads", "key_heads"}};
  row(TopK) = {"top_k", top_k_shapes, no_macs, of_top_k};
  row(Sample) = {"sample", top_k_shapes, no_macs, none};
  row(Scatter) = {"scatter", row_shapes, no_macs, repeated};
  row(Compress) = {"compress", row_shapes, no_macs, repeated_twice};
  row(MixStreams) = {"mix_streams", mix_shapes, no_macs, repeated_twice};
  for (const OpKind kind : {PrefillAttention, DecodeAttention, LatentAttention, LinearAttention,
                            AttentionBackward, Indexer, SparseAttention, SsmScan, DeltaRule, StateStep})
    row(kind).is_attention = true;
  row(UserKernel).gradient = unknown;
  row(Collective).gradient = of_collective;
  return rows;
}();

}  // namespace

const OpTraits& traits_of(OpKind kind) { return table.at(static_cast<std::size_t>(kind)); }

OpKind kind_of_kernel(std::string_view kernel) {
  const auto* const found = std::ranges::find(table, kernel, &OpTraits::kernel);
  return found == table.end() ? OpKind::OtherKernel : static_cast<OpKind>(found - table.begin());
}

}  // namespace tcosim::workload
