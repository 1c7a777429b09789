#include "tcosim/study/calibration/layer_rows.hpp"

#include <charconv>

#include "tcosim/workload/layers/moe.hpp"

namespace tcosim::study {
namespace {

/// Sampling a routing takes time for each expert.
constexpr std::int64_t expert_limit = 1 << 16;

/// Activations have 16 bits, unless the row's type is wider.
workload::Numerics numerics_of(const Cells& cells, KernelCall& call) {
  const ElementType wide = bits_of(call.dtype) >= 16 ? call.dtype : ElementType::Bf16;
  const workload::WeightFormat& format =
      workload::find_weight_format(cells.setting(cells.text("weights").empty() ? "dtype" : "weights"));
  if (format != workload::plain_format(call.dtype)) call.variant = format.name;
  return {.activations = wide, .matmul_dtype = call.dtype, .cache = wide, .weights = format};
}

/// Reads a count, and keeps it for the row's description.
std::int64_t take(KernelCall& call, const std::string& name, std::int64_t value) {
  return call.op.sizes.emplace_back(name, value).second;
}

engine::TokenRouting read_picks(const Cells& cells, KernelCall& call) {
  const engine::TokenRouting picks{take(call, "top_k", cells.count("top_k")),
                                   take(call, "experts", cells.count("experts")), call.dtype};
  if (picks.experts > expert_limit)
    throw InputError(cells.setting("experts").where,
                     fmt::format("a layer has at most {} experts", expert_limit));
  if (picks.top_k > picks.experts)
    throw InputError(cells.setting("top_k").where,
                     fmt::format("a token cannot pick {} of {} experts", picks.top_k, picks.experts));
  return picks;
}

workload::Routing read_routing(const Cells& cells) {
  constexpr std::string_view prefix = "power_law_";
  const std::string text = lower_case(cells.text("routing"));
  if (text.empty() || text == "uniform") return {};
  if (text == "balanced") return {workload::Routing::Kind::Balanced};
  if (double exponent = 0; text.starts_with(prefix)) {
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data() + prefix.size(), end, exponent).ptr == end && exponent > 0 &&
        exponent <= 10)
      return {workload::Routing::Kind::PowerLaw, exponent};
  }
  throw InputError(
      cells.setting("routing").where, fmt::format("'{}' is no routing", cells.text("routing")),
      "write uniform, balanced, or power_law_ and an exponent of up to 10, such as power_law_1.01");
}

}  // namespace

void read_gemm_weights(const Cells& cells, KernelCall& call) {
  const workload::Numerics numerics = numerics_of(cells, call);
  if (call.variant.empty()) return;
  workload::Operator op = workload::linear("gemm", cells.count("m"), cells.count("k"), cells.count("n"));
  op.set_size("batch", cells.count_or("batch", 1));
  call.operands[1].bytes = numerics.weight_bytes(op.derive()).value;
  call.layer = std::make_shared<KernelCall::Layer>(KernelCall::Layer{.numerics = numerics});
  call.layer->graph.add(std::move(op));
}

void read_moe(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Moe;
  call.op.kernel =
      fmt::format("moe {}", cells.text("routing").empty() ? "uniform" : lower_case(cells.text("routing")));
  const std::int64_t tokens = take(call, "tokens", cells.count("tokens"));
  const std::int64_t hidden = take(call, "hidden", cells.count("hidden"));
  const std::int64_t inter = take(call, "inter", cells.count("inter"));
  const engine::TokenRouting picks = read_picks(cells, call);
  const std::int64_t slices = take(call, "tensor_parallel", cells.count_or("tensor_parallel", 1));
  const std::int64_t chips = take(call, "expert_parallel", cells.count_or("expert_parallel", 1));
  if (chips > picks.experts)
    throw InputError(cells.setting("expert_parallel").where,
                     fmt::format("{} experts cannot be dealt to {} chips", picks.experts, chips));
  // All the chips have all the tokens, so none travel.
  call.layer = std::make_shared<KernelCall::Layer>(KernelCall::Layer{
      workload::routed_experts_alone({picks.experts, picks.top_k, inter}, hidden,
                                     {.prefills = {1, tokens, tokens}, .routing = read_routing(cells)},
                                     {slices * chips, chips}),
      numerics_of(cells, call)});
  call.op.macs = call.layer->graph.macs();
  for (const workload::Operator& op : call.layer->graph.operators())
    if (op.kind == workload::OpKind::GroupedMatmul)
      call.operands.push_back({op.weight,
                               static_cast<double>(op.size("batch") + op.size("hot")) * op.size("k") *
                                   op.size("n") * call.layer->numerics.format_of(op).bytes_each(),
                               true});
}

void read_mla(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Mla;
  const bool is_decode = cells.choice("phase", {"prefill", "decode"}) == 1;
  const ElementType cache =
      cells.text("kv_dtype").empty() ? call.dtype : parse_enum<ElementType>(cells.setting("kv_dtype"));
  call.variant = fmt::format("{}, {} cache", is_decode ? "decode" : "prefill", name_of(cache));
  call.op.kernel = "mla";
  const std::int64_t batch = take(call, "batch", cells.count_or("batch", 1));
  const auto size = [&](const std::string& name) { return take(call, name, cells.count(name)); };
  const std::int64_t heads = size("heads");
  const std::int64_t queries = size("q_len");
  const std::int64_t keys = size("kv_len");
  const std::int64_t rank = size("kv_rank");
  const std::int64_t rotary = size("rope_dim");
  const workload::AttentionShape expanded{.batch = batch,
                                          .heads = heads,
                                          .kv_heads = heads,
                                          .queries = queries,
                                          .keys = keys,
                                          .head_dim = size("qk_dim"),
                                          .value_dim = size("v_dim")};
  workload::Operator op = is_decode
                              ? workload::latent_decode("mla", batch, heads * queries, keys, rank, rotary)
                              : workload::latent_prefill("mla", expanded, rank + rotary);
  call.op.macs = op.macs;
  call.operands = {{"cache", op.state.elements() * bytes_of(cache)},
                   {"out", 2 * op.result.elements() * bytes_of(call.dtype)}};
  call.layer =
      std::make_shared<KernelCall::Layer>(KernelCall::Layer{.numerics = {call.dtype, call.dtype, cache}});
  call.layer->graph.add(std::move(op));
}

void read_exchange(const Cells& cells, KernelCall& call) {
  call.work = hardware::WorkKind::Exchange;
  const auto op = cells.choice("op", {"dispatch", "combine"}) == 0 ? engine::CollectiveOp::Dispatch
                                                                   : engine::CollectiveOp::Combine;
  call.op.kernel = "exchange";
  call.variant = name_of(op);
  const std::int64_t ranks = take(call, "ranks", cells.count("ranks", 2));
  const auto tokens = static_cast<double>(take(call, "tokens", cells.count("tokens")));
  const auto hidden = static_cast<double>(take(call, "hidden", cells.count("hidden")));
  if (!cells.text("ranks_per_node").empty())
    call.ranks_per_node = take(call, "ranks_per_node", cells.count("ranks_per_node"));
  call.collective = {
      op, ranks, Bytes{tokens * hidden * workload::find_weight_format(cells.setting("dtype")).bytes_each()},
      1, read_picks(cells, call)};
}

}  // namespace tcosim::study
