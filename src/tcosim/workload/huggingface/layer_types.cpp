#include "tcosim/workload/huggingface/layer_types.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace tcosim::workload {
namespace {

using enum LayerType;

LayerType named_type(const Setting& name) {
  static constexpr auto types =
      std::to_array<std::pair<const char*, LayerType>>({{"full_attention", Full},
                                                        {"sliding_attention", Sliding},
                                                        {"chunked_attention", Chunked},
                                                        {"linear_attention", Linear},
                                                        {"deepseek_sparse_attention", Full},
                                                        {"compressed_sparse_attention", CompressedSparse},
                                                        {"heavily_compressed_attention", HeavilyCompressed},
                                                        {"attention", Full},
                                                        {"mamba", Linear},
                                                        {"moe", Moe},
                                                        {"mlp", Mlp}});
  std::vector<std::string> names;
  names.reserve(types.size());
  for (const auto& [word, type] : types) names.emplace_back(word);
  return types.at(parse_choice(name, names)).second;
}

/// One layer's entry in a list that has one for each; none if the config has no such list. A text may stand
/// for the list, with a letter for each layer.
std::optional<Setting> listed(ConfigReader& config, const std::string& key, std::int64_t layer,
                              std::int64_t layers, bool may_be_text = false) {
  const Node* given = config.node(key);
  const bool is_text = may_be_text && (given == nullptr || !given->is_list());
  const std::string letters = is_text ? config.value(key).value_or(Setting{}).text : "";
  const std::int64_t count = is_text ? std::ssize(letters) : given == nullptr ? 0 : std::ssize(given->list());
  if (count == 0) return std::nullopt;
  if (count < layers)
    throw InputError(config.where(key), fmt::format("'{}' lists {} layers of {}", key, count, layers));
  if (is_text) return Setting{key, letters.substr(layer, 1), config.where(key), config.where(key)};
  const Node& entry = given->children[layer];
  return Setting{key, entry.scalar(), entry.where, entry.where};
}

bool lists(const Node& list, std::int64_t number) {
  return std::ranges::any_of(list.list(), [&](const Node& entry) {
    return parse_count({list.key, entry.scalar(), entry.where, entry.where}, 0, layer_limit) == number;
  });
}

/// Kimi counts its layers from 1.
LayerType kimi_type(const ConfigReader& config, std::int64_t layer) {
  const Node* linear = config.list("kda_layers");
  const Node* full = config.list("full_attn_layers");
  if (linear == nullptr || full == nullptr) return layer > 0 && layer % 4 == 0 ? Full : Linear;
  if (lists(*linear, layer + 1)) return Linear;
  if (lists(*full, layer + 1)) return Full;
  throw InputError(
      linear->where,
      fmt::format("layer {}, counted from 1, is in neither 'kda_layers' nor 'full_attn_layers'", layer + 1));
}

LayerType stated_type(ConfigReader& config, std::int64_t layer, std::int64_t layers) {
  if (const auto type = listed(config, "layer_types", layer, layers)) return named_type(*type);
  if (const auto letter = listed(config, "hybrid_override_pattern", layer, layers, true))
    return std::array{Linear, Full, Mlp, Moe}.at(parse_choice(*letter, {"M", "*", "-", "E"}));
  if (const auto ratio = listed(config, "compress_ratios", layer, layers))
    return std::array{Sliding, CompressedSparse, HeavilyCompressed}.at(
        parse_choice(*ratio, {"0", "4", "128"}));
  if (const auto kind = listed(config, "attn_type_list", layer, layers))
    return parse_choice(*kind, {"0", "1"}) == 0 ? Linear : Full;
  if (config.reads("compress_ratios"))
    return layer > 1 && layer % 2 == 1 ? CompressedSparse : HeavilyCompressed;
  if (config.reads("kda_layers")) return kimi_type(config, layer);
  if (const auto rotates = listed(config, "no_rope_layers", layer, layers))
    return rotates->text == "0" ? Full : Chunked;
  if (config.reads("fullatt_block_indexes")) {
    const Node* full = config.list("fullatt_block_indexes");
    return (full != nullptr ? lists(*full, layer) : layer % 8 == 7) ? Full : Chunked;
  }
  for (const auto& [key, type] : {std::pair{"full_attention_interval", Linear},
                                  {"no_rope_layer_interval", Chunked},
                                  {"sliding_window_pattern", Sliding}})
    if (const std::int64_t period = config.count_or(key, layer_limit, 0); period > 0)
      return (layer + 1) % period == 0 ? Full : type;
  if (!read_window(config)) return Full;
  const std::int64_t bound = config.count_or("max_window_layers", layer_limit, 0, 0);
  return (config.has("alternate_windows") ? layer < bound && layer % 2 == 0 : layer >= bound) ? Sliding
                                                                                              : Full;
}

bool has_block_for(const ConfigReader& config, LayerType type) {
  switch (type) {
    case Linear:
      return config.has(BlockKind::GatedDelta) || config.has(BlockKind::KimiDelta) ||
             config.has(BlockKind::Mamba2);
    case CompressedSparse:
    case HeavilyCompressed: return config.has(BlockKind::CompressedAttention);
    case Moe: return config.has("single_blocks") && config.has(BlockKind::Moe);
    case Mlp: return config.has("single_blocks") && config.has(BlockKind::Mlp);
    default:
      return config.has(BlockKind::Attention) || (type == Full && config.has(BlockKind::LatentAttention)) ||
             (type == Sliding && config.has(BlockKind::CompressedAttention));
  }
}

}  // namespace

std::vector<LayerType> read_layer_types(ConfigReader& config, std::int64_t layers) {
  std::vector<LayerType> types;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    if (has_block_for(config, types.emplace_back(stated_type(config, layer, layers)))) continue;
    const Setting name = listed(config, "layer_types", layer, layers)
                             .value_or(Setting{.text = "of a type", .where = config.where("attn_type_list")});
    throw InputError(name.where,
                     fmt::format("layer {} is {} for which the {} family has no block", layer, name.text,
                                 config.family().name),
                     "name a 'family' that has one");
  }
  if (config.has("last_layer_full")) types.back() = Full;
  return types;
}

std::int64_t count_layers(ConfigReader& config) {
  if (!config.has("single_blocks")) return config.count("num_hidden_layers", layer_limit);
  const Node* list = config.list("layer_types");
  const char* key = is_set(list) ? "layer_types" : "hybrid_override_pattern";
  const std::int64_t layers =
      is_set(list) ? std::ssize(list->children) : std::ssize(config.value(key).value_or(Setting{}).text);
  if (layers < 1 || layers > layer_limit)
    throw InputError(config.where(key),
                     fmt::format("'{}' must list from 1 to {} layers", key, with_commas(layer_limit)));
  return layers;
}

std::optional<std::int64_t> read_window(ConfigReader& config) {
  const bool slides =
      config.has("windows") || (config.has("switched_windows") && config.flag("use_sliding_window"));
  return slides ? config.count_if_set("sliding_window", length_limit) : std::nullopt;
}

std::vector<bool> find_moe_layers(ConfigReader& config, std::int64_t layers) {
  std::vector<bool> is_moe(layers);
  if (!config.has(BlockKind::Moe)) {
    if (const Node* experts = config.given("num_local_experts"); is_set(experts) && experts->text != "1")
      throw InputError(
          config.where("num_local_experts"),
          fmt::format("the {} family has no experts, so this is some other model", config.type()));
    return is_moe;
  }
  if (config.reads("enable_moe_block") ? !config.flag("enable_moe_block")
                                       : !config.count_if_set("num_local_experts", expert_limit))
    return is_moe;
  if (is_set(config.list("mlp_layer_types"))) {
    for (std::int64_t layer = 0; layer < layers; ++layer)
      is_moe[layer] = parse_choice(listed(config, "mlp_layer_types", layer, layers).value_or(Setting{}),
                                   {"dense", "sparse", "moe", "hash_moe"}) > 0;
    return is_moe;
  }
  const std::int64_t first = config.count_or("first_k_dense_replace", layer_limit, 0, 0);
  const std::int64_t frequency = config.count_or("moe_layer_freq", layer_limit, 1);
  const std::int64_t step = config.count_or("decoder_sparse_step", layer_limit, 1);
  const bool is_listed = config.list("moe_layers") != nullptr;
  for (std::int64_t layer = first; layer < layers; ++layer)
    is_moe[layer] = !is_listed && layer % frequency == 0 && (layer + 1) % step == 0;
  for (const auto& [key, has_experts] : {std::pair{"moe_layers", true}, {"mlp_only_layers", false}})
    if (const Node* list = config.list(key))
      for (const Node& entry : list->list())
        if (const std::int64_t layer =
                parse_count({key, entry.scalar(), entry.where, entry.where}, 0, layer_limit);
            layer < layers)
          is_moe[layer] = has_experts;
  return is_moe;
}

bool shares_indexer(ConfigReader& config, std::int64_t layer, std::int64_t layers) {
  for (const char* key : {"indexer_types", "index_topk_pattern"})
    if (const auto kind = listed(config, key, layer, layers, true))
      return parse_choice(*kind, {"full", "F", "shared", "S"}) > 1;
  const std::int64_t offset = config.count_or("index_skip_topk_offset", layer_limit, 2, 0);
  return std::max<std::int64_t>(layer - offset + 1, 0) %
             config.count_if_set("index_topk_freq", layer_limit).value_or(1) !=
         0;
}

bool is_bidirectional(const ConfigReader& config) {
  const Node* both = config.given("use_bidirectional_attention");
  const Node* causal = config.given("is_causal");
  // Gemma 4 may let only the tokens of an image see each other, which adds little work.
  const bool sees_all =
      both != nullptr && both->text != "vision" && (both->text == "all" || parse_flag(setting_of(*both)));
  return sees_all || (causal != nullptr && !parse_flag(setting_of(*causal)));
}

}  // namespace tcosim::workload
