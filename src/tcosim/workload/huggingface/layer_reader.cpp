#include "tcosim/workload/huggingface/layer_reader.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::workload {

/// A layer's experts run as one grouped matmul, so they must be quantised alike.
QuantScheme LayerReader::scheme_of_experts(const ModuleNames::Layer& layer, Matrix matrix,
                                           std::int64_t experts) {
  const auto of = [&](std::int64_t expert) {
    return quantisation_.scheme_of(ModuleKind::Expert,
                                   modules_.expert(layer, matrix, expert, quantisation_.has_mlx_names));
  };
  QuantScheme first = of(0);
  for (std::int64_t expert = 1; quantisation_.names_single_experts() && expert < experts; ++expert)
    if (of(expert) != first)
      throw InputError(
          quantisation_.where,
          fmt::format("experts 0 and {} of layer {} are quantised differently, which is not modelled", expert,
                      layer.index),
          "give all the experts of a layer one scheme");
  // DeepSeek-V4 states its experts' format apart from that of the other matrices.
  if (const std::optional<Setting> type = config_.value("expert_dtype");
      type && parse_choice(*type, {"fp8", "fp4"}) == 1 && first.format && first.format->bits > 4)
    return {find_weight_format({.text = "mxfp4"}), first.activations};
  return first;
}

QuantSchemes LayerReader::read_schemes(const ModuleNames::Layer& layer, const std::vector<Matrix>& matrices,
                                       std::int64_t experts) {
  QuantSchemes schemes;
  if (!quantisation_.has_weights()) return schemes;
  for (const Matrix matrix : matrices) {
    const bool is_routed =
        experts > 0 && (matrix == Matrix::Gate || matrix == Matrix::Up || matrix == Matrix::Down);
    const QuantScheme scheme =
        is_routed
            ? scheme_of_experts(layer, matrix, experts)
            : quantisation_.scheme_of(matrix == Matrix::Router ? ModuleKind::Router : ModuleKind::Linear,
                                      modules_.matrix(layer, matrix));
    if (scheme.format.has_value()) schemes[matrix] = scheme;
  }
  return schemes;
}

void LayerReader::quantise(std::vector<Block>& blocks, Stack which, std::int64_t layer) {
  for (Block& block : blocks) {
    const ModuleNames::Layer names{which, layer, std::holds_alternative<LinearAttention>(block)};
    const std::int64_t experts = std::holds_alternative<Moe>(block) ? std::get<Moe>(block).experts : 0;
    std::visit([&](auto& each) { each.schemes = read_schemes(names, each.matrices(), experts); }, block);
  }
}

Block LayerReader::feed_forward(bool is_moe, bool is_doubled, std::int64_t layers) {
  Mlp dense = is_moe ? Mlp{} : blocks_.dense();
  Moe moe = is_moe ? blocks_.moe() : Moe{};
  if (is_doubled) {
    dense.width *= 2;
    moe.shared_width *= 2;
  }
  if (3.0 * layers * shape_.width * std::max(dense.width, moe.width * moe.experts) > parameter_limit)
    throw InputError(config_.where("hidden_size"),
                     fmt::format("the model has over {:g} parameters", parameter_limit));
  return is_moe ? Block(moe) : dense;
}

LayerStack LayerReader::stack(std::int64_t layers, Stack which) {
  const std::vector<LayerType> types = read_layer_types(config_, layers);
  const bool has_single_blocks = config_.has("single_blocks");
  const std::vector<bool> is_moe =
      has_single_blocks ? std::vector<bool>(layers) : find_moe_layers(config_, layers);
  LayerStack stack;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    const LayerType type = types[layer];
    const bool mixes = type != LayerType::Moe && type != LayerType::Mlp;
    std::vector<Block> blocks;
    if (mixes) blocks.push_back(blocks_.mixer(type, layer, layers));
    if (type == LayerType::Full) last_attention_ = layer;
    if (which == Stack::CrossDecoder) {
      const Attention own = blocks_.attention();
      blocks.emplace_back(CrossAttention{own.heads, own.kv_heads, own.head_dim, own.output_bias});
    }
    const bool feeds = !mixes || !has_single_blocks;
    if (feeds)
      blocks.push_back(
          feed_forward(mixes ? is_moe[layer] : type == LayerType::Moe,
                       config_.flag("use_double_wide_mlp") && blocks_.shares_cache(layer, layers), layers));
    const std::size_t fed = blocks.size() - 1;
    if (shape_.layer_inputs.width > 0) blocks.emplace_back(LayerInput{shape_.layer_inputs.width});
    quantise(blocks, which, layer);
    if (feeds) last_feed_forward_ = blocks[fed];
    stack.add(blocks);
  }
  return stack;
}

LayerStack LayerReader::prediction(std::int64_t layers) {
  // As the first layer does, it has an indexer and a cache of its own. DeepSeek-V4's reads only its window.
  std::vector blocks{blocks_.mixer(
      config_.has(BlockKind::CompressedAttention) ? LayerType::Sliding : LayerType::Full, 0, layers)};
  quantise(blocks, Stack::Main, last_attention_);
  if (last_feed_forward_) blocks.push_back(*last_feed_forward_);
  LayerStack stack;
  stack.add(blocks);
  return stack;
}

}  // namespace tcosim::workload
