#include "tcosim/workload/huggingface/block_reader.hpp"

#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/units.hpp"

namespace tcosim::workload {
namespace {

/// Falcon's later layout, which overrides `multi_query`.
bool is_new_falcon(ConfigReader& config) { return config.flag("new_decoder_architecture"); }

Activation read_activation(ConfigReader& config) {
  std::optional<Setting> name = config.value("feed_forward_proj");
  if (name) {
    name->text.erase(0, name->text.find('-') + 1);
  } else if (name = config.value("hidden_activation"); !name) {
    name = config.value("hidden_act");
  }
  if (!name) return Activation::Silu;
  const std::size_t choice = parse_choice(*name, {"relu", "relu2", "silu", "swish", "gelu", "gelu_new",
                                                  "gelu_fast", "gelu_pytorch_tanh", "quick_gelu"});
  return choice < 2 ? Activation::Relu : choice < 4 ? Activation::Silu : Activation::Gelu;
}

}  // namespace

void read_structure(ConfigReader& config, Transformer& shape) {
  shape.width = config.count("hidden_size", width_limit);
  shape.norms_have_weights = config.flag("layer_norm_elementwise_affine", true);
  shape.layer_norms = config.has("classic");
  shape.pre_norms = !config.has("no_pre_norms");
  shape.post_norms = config.has("post_norms");
  shape.embedding_norm = config.has("embedding_norm");
  shape.final_norm = !config.has("no_final_norm") && config.flag("do_layer_norm_before", true) &&
                     !config.flag("_remove_final_layer_norm");
  shape.trains_with_dropout = config.has("dropout");
  shape.shares_norm = config.flag("parallel_attn") &&
                      config.count_or("num_ln_in_parallel_attn", 2, is_new_falcon(config) ? 2 : 1) == 1;
  shape.is_parallel = config.flag("parallel_attn") || config.flag("use_parallel_residual");
  if (const std::int64_t most = config.count_or("max_position_embeddings", length_limit, 0); most > 0)
    shape.longest_context = most;
  shape.streams = config.count_or("hc_mult", 64, 1);
  shape.sinkhorn_rounds = config.count_or("hc_sinkhorn_iters", 1000, 0, 0);
  shape.activation = read_activation(config);
}

/// Whether every matmul of a layer has a bias.
bool BlockReader::has_biases() {
  return config_.has("biases") || config_.flag("enable_bias") || config_.flag("bias");
}

void BlockReader::check_shared(std::int64_t heads, std::int64_t groups, std::string_view key) const {
  if (heads % groups != 0)
    throw InputError(config_.where(key),
                     fmt::format("{} heads cannot share {} groups or KV heads evenly", heads, groups),
                     fmt::format("make '{}' divide them", config_.family().spellings_of(key).front()));
}

std::int64_t BlockReader::read_kv_heads(std::int64_t heads) {
  if (config_.reads("multi_query") && !is_new_falcon(config_)) return config_.flag("multi_query") ? 1 : heads;
  const std::int64_t kv_heads = config_.count_or("num_key_value_heads", head_limit, 0);
  if (kv_heads == 0 && config_.reads("num_key_value_heads"))
    config_.assume("num_key_value_heads", std::to_string(heads));
  return kv_heads > 0 ? kv_heads : heads;
}

/// The head dimensions that RoPE rotates, rounded to whole pairs; none if it rotates them all.
std::optional<std::int64_t> BlockReader::read_rotated_part(std::int64_t head_dim) {
  const std::optional<Setting> factor = config_.value("partial_rotary_factor");
  if (!factor) return std::nullopt;
  const double share = parse_number(factor->text, factor->where);
  if (share < 0 || share > 1)
    throw InputError(factor->where, fmt::format("'{}' must be from 0 to 1", factor->path));
  if (share == 1) return std::nullopt;
  return 2 * std::max<std::int64_t>(1, std::llround(share * head_dim / 2));
}

void BlockReader::check_rotated(std::int64_t elements, bool rotates, std::string_view key) const {
  if (elements == 0 || (rotates && elements % 2 != 0))
    throw InputError(config_.where(key),
                     fmt::format("heads of {} elements cannot be rotated in pairs", elements),
                     "give an even size");
}

Attention BlockReader::attention() {
  const std::int64_t heads = config_.count("num_attention_heads", head_limit);
  Attention block{.heads = heads,
                  .kv_heads = read_kv_heads(heads),
                  .qkv_bias = has_qkv_bias(),
                  .output_bias = has_output_bias() && !config_.has("no_output_bias")};
  check_shared(heads, block.kv_heads, "num_key_value_heads");
  block.head_dim = config_.count_or("head_dim", head_limit, shape_.width / heads);
  block.rotates = !config_.has("positions") && !config_.has("no_rope") && !config_.flag("alibi");
  block.rotary_dim = read_rotated_part(block.head_dim);
  block.qk_norm = config_.has("joint_qk_norm")                          ? QkNorm::AllHeads
                  : config_.flag("use_qk_norm", config_.has("qk_norm")) ? QkNorm::EachHead
                                                                        : QkNorm::None;
  block.has_gate = config_.flag("attn_output_gate");
  block.has_sinks = config_.has("sinks");
  check_rotated(block.head_dim, block.rotates, "head_dim");
  return block;
}

bool BlockReader::shares_cache(std::int64_t layer, std::int64_t layers) {
  return layer >= layers - config_.count_or("num_kv_shared_layers", layers - 1, 0, 0);
}

/// Gemma 4's full layers have larger heads, which a config states for all of them or for each.
void BlockReader::read_own_heads(Attention& block, LayerType type, std::int64_t layer) {
  block.keys_are_values = type == LayerType::Full && config_.flag("attention_k_eq_v");
  if (const Node* each = config_.node("per_layer_config")) {
    for (const Node& entry : each->map()) {
      if (parse_count({each->key, entry.key, entry.key_where, entry.key_where}, 0, layer_limit) != layer)
        continue;
      entry.allow_only({"head_dim", "num_key_value_heads"});
      for (const Node& size : entry.map())
        (lower_case(size.key) == "head_dim" ? block.head_dim : block.kv_heads) =
            parse_count(setting_of(size), 1, head_limit);
    }
  } else if (type == LayerType::Full) {
    block.head_dim = config_.count_or("global_head_dim", head_limit, block.head_dim);
    if (block.keys_are_values)
      block.kv_heads = config_.count_or("num_global_key_value_heads", head_limit, block.kv_heads);
  }
  check_shared(block.heads, block.kv_heads, "num_global_key_value_heads");
  check_rotated(block.head_dim, block.rotates, "global_head_dim");
}

Attention BlockReader::attention_in(LayerType type, std::int64_t layer, std::int64_t layers) {
  Attention block = attention();
  if (config_.reads("global_head_dim")) read_own_heads(block, type, layer);
  block.shares_cache = shares_cache(layer, layers);
  if (type == LayerType::Sliding) block.window = read_window(config_);
  block.is_chunked = type == LayerType::Chunked;
  if (block.is_chunked) block.window = config_.count_if_set("attention_chunk_size", length_limit);
  // A vision tower's windows are squares of so many pixels.
  if (const auto pixels = block.is_chunked ? config_.count_if_set("window_size", 1 << 14) : std::nullopt) {
    const std::int64_t side = ceil_div(*pixels, config_.count("patch_size", 1 << 10));
    block.window = side * side;
  }
  // The attention kernels have sliding windows only where attention is causal.
  if (block.window && is_bidirectional(config_)) {
    block.window.reset();
    drops_windows_ = true;
  }
  return block;
}

Indexer BlockReader::indexer() {
  const Indexer found{config_.count("index_n_heads", head_limit), config_.count("index_head_dim", head_limit),
                      config_.count("index_topk", 1 << 16)};
  check_rotated(found.head_dim, true, "index_head_dim");
  return found;
}

LatentAttention BlockReader::latent(std::int64_t layer, std::int64_t layers) {
  LatentAttention block{config_.count("num_attention_heads", head_limit),
                        config_.count("qk_nope_head_dim", head_limit),
                        config_.count("qk_rope_head_dim", head_limit),
                        config_.count("v_head_dim", head_limit),
                        config_.count("kv_lora_rank", width_limit),
                        config_.count_if_set("q_lora_rank", width_limit),
                        has_qkv_bias(),
                        has_output_bias(),
                        !config_.has("no_rope")};
  check_rotated(block.rotary_dim, true, "qk_rope_head_dim");
  if (!config_.reads("index_topk")) return block;
  // The indexer's queries come from the compressed query.
  block.query_rank = config_.count("q_lora_rank", width_limit);
  Indexer own = indexer();
  own.is_shared = shares_indexer(config_, layer, layers);
  block.indexer = own;
  return block;
}

CompressedAttention BlockReader::compressed(LayerType type) {
  CompressedAttention block{config_.count("num_attention_heads", head_limit),
                            config_.count("head_dim", head_limit),
                            config_.count("qk_rope_head_dim", head_limit),
                            config_.count("q_lora_rank", width_limit),
                            config_.count("o_groups", head_limit),
                            config_.count("o_lora_rank", width_limit),
                            config_.count("sliding_window", 1 << 16)};
  check_rotated(block.rotary_dim, true, "qk_rope_head_dim");
  check_shared(block.heads, block.output_groups, "o_groups");
  if (type != LayerType::Sliding)
    block.ratio = config_.count(
        type == LayerType::CompressedSparse ? "compress_rate_csa" : "compress_rate_hca", head_limit);
  if (type == LayerType::CompressedSparse) block.indexer = indexer();
  return block;
}

LinearAttention BlockReader::recurrent() {
  LinearAttention block{config_.count("linear_num_value_heads", head_limit),
                        config_.count("linear_num_key_heads", head_limit),
                        config_.count("linear_key_head_dim", head_limit),
                        config_.count("linear_value_head_dim", head_limit),
                        config_.count("linear_conv_kernel_dim", 64),
                        config_.has(BlockKind::Mamba2)      ? Recurrence::Mamba2
                        : config_.has(BlockKind::KimiDelta) ? Recurrence::KimiDelta
                                                            : Recurrence::GatedDelta,
                        config_.flag("use_bias"),
                        config_.flag("use_conv_bias")};
  check_shared(block.value_heads, block.key_heads, "linear_num_key_heads");
  if (const std::optional<Setting> type = config_.value("mamba_ssm_cache_dtype"))
    block.state_type = std::array{ElementType::Fp32, ElementType::Bf16, ElementType::Fp16}.at(
        parse_choice(*type, {"float32", "bfloat16", "float16"}));
  return block;
}

Block BlockReader::mixer(LayerType type, std::int64_t layer, std::int64_t layers) {
  if (type == LayerType::Linear) return recurrent();
  if (config_.has(BlockKind::CompressedAttention) && type != LayerType::Full && type != LayerType::Chunked)
    return compressed(type);
  if (config_.has(BlockKind::LatentAttention) && type == LayerType::Full) return latent(layer, layers);
  return attention_in(type, layer, layers);
}

Mlp BlockReader::mlp_style() {
  const std::optional<Setting> kind = config_.value("feed_forward_proj");
  return {.is_gated =
              kind ? kind->text.starts_with("gated-") : !config_.has("classic") && !config_.has("ungated"),
          .has_bias = config_.flag("mlp_bias", config_.has("mlp_bias") || has_biases())};
}

Mlp BlockReader::dense() {
  if (!config_.has(BlockKind::Mlp))
    throw InputError(config_.where("num_local_experts"),
                     fmt::format("some layers have no experts, but the {} family has no dense MLP",
                                 config_.family().name));
  Mlp mlp = mlp_style();
  const char* key = config_.reads("intermediate_size_mlp") ? "intermediate_size_mlp" : "intermediate_size";
  if (config_.has("classic") && !config_.value(key)) {
    mlp.width = config_.count_or("mlp_ratio", 64, 4) * shape_.width;
    if (config_.reads(key)) config_.assume(key, std::to_string(mlp.width));
  } else {
    mlp.width = config_.count(key, 4 * width_limit);
  }
  return mlp;
}

Moe BlockReader::moe() {
  const Mlp style = mlp_style();
  Moe block{.is_gated = style.is_gated,
            .shared_has_bias = style.has_bias,
            .has_bias = config_.has("expert_biases")};
  block.experts = config_.count("num_local_experts", expert_limit);
  block.top_k = config_.count("num_experts_per_tok", block.experts);
  block.width = config_.count(
      config_.reads("moe_intermediate_size") ? "moe_intermediate_size" : "intermediate_size", width_limit);
  const std::int64_t shared =
      config_.count_or("n_shared_experts", 64, config_.has("shared_expert") ? 1 : 0, 0);
  block.norms_branches = config_.has("mlp_beside_experts");
  block.shared_width = block.norms_branches ? dense().width
                                            : config_.count_or("shared_expert_intermediate_size", width_limit,
                                                               shared * block.width, 0);
  block.shared_is_weighted = config_.has("weighted_shared") && block.shared_width > 0;
  block.latent_width = config_.count_if_set("moe_latent_size", width_limit);
  return block;
}

}  // namespace tcosim::workload
