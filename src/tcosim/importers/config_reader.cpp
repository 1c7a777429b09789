#include "tcosim/importers/config_reader.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim {
namespace {

/// The usual spelling comes first.
constexpr auto spellings = std::to_array<std::string_view>({
    "hidden_size n_embd n_embed d_model",
    "num_hidden_layers n_layer num_layers",
    "num_attention_heads n_head num_heads",
    "num_key_value_heads num_kv_heads n_head_kv",
    "head_dim d_kv",
    "intermediate_size ffn_dim d_ff n_inner ffn_hidden_size",
    "num_local_experts num_experts n_routed_experts",
    "num_experts_per_tok experts_per_token",
    "max_position_embeddings n_positions seq_length",
    "hidden_act activation_function activation",
    "sliding_window_pattern _sliding_window_pattern",
    "decoder_sparse_step interleave_moe_layer_step",
    "attention_bias bias",
    "dtype torch_dtype",
});

std::vector<std::string> spellings_of(std::string_view key) {
  const auto* found =
      std::ranges::find(spellings, key, [](std::string_view all) { return all.substr(0, all.find(' ')); });
  return split(found == spellings.end() ? key : *found, ' ');
}

Family find_family(const Node& type) {
  std::vector<std::string> known;
  for (const Family& family : families()) {
    std::ranges::copy(split(family.types, ' '), std::back_inserter(known));
    if (std::ranges::count(known, lower_case(type.scalar())) > 0) return family;
  }
  throw InputError(
      type.where, fmt::format("the model family '{}' is not understood", type.text),
      fmt::format("'model_type' may be {}; or export the model to ONNX", fmt::join(known, ", ")));
}

/// Other files of a model's folder are easily given in its config's place.
[[noreturn]] void refuse_foreign(const Node& root) {
  constexpr auto marks = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"weight_map", "an index of weights"},
       {"tokenizer_class", "a tokenizer's config"},
       {"added_tokens", "a tokenizer"},
       {"peft_type", "an adapter's config"},
       {"_diffusers_version", "a config of Diffusers"},
       {"do_sample", "a generation config"}});
  for (const auto& [key, kind] : marks)
    if (root.find(key) != nullptr)
      throw InputError(root.where, fmt::format("this appears to be {}, not a model's config", kind),
                       "give the model's config.json");
  throw InputError(root.where, "this has no 'model_type', so it is no Hugging Face config",
                   "give the model's config.json");
}

}  // namespace

ConfigReader::ConfigReader(const SourceFile& file) : root_(parse_yaml(file)) {
  if (const Node* inner = root_.find("text_config"); inner != nullptr && inner->is_map()) text_ = inner;
  const Node* type = node("model_type", true);
  if (type == nullptr) refuse_foreign(root_);
  family_ = find_family(*type);
  type_ = lower_case(type->text);
  if (!family_.defaults.empty()) defaults_ = parse_assignments({std::string(family_.defaults)}, file.name);
}

bool ConfigReader::has(std::string_view trait) const {
  return std::ranges::count(split(family_.traits, ' '), trait) > 0;
}

const Node* ConfigReader::spelt(std::string_view key, bool or_outer) const {
  const Node* null = nullptr;
  for (const Node* map : {text_, or_outer ? &root_ : text_}) {
    for (const std::string& spelling : spellings_of(key)) {
      const Node* found = map->find(spelling);
      if (found != nullptr && found->kind != Node::Kind::Null) return found;
      if (found != nullptr) null = found;
    }
  }
  return null;
}

const Node* ConfigReader::node(std::string_view key, bool or_outer) const {
  const Node* found = spelt(key, or_outer);
  return found == nullptr || found->kind == Node::Kind::Null ? nullptr : found;
}

std::optional<Setting> ConfigReader::value(std::string_view key, bool or_outer) {
  if (const Node* found = node(key, or_outer)) return setting_of(*found);
  const Setting* usual = find_setting(defaults_, key);
  if (usual == nullptr || spelt(key, or_outer) != nullptr) return std::nullopt;
  assume(key, usual->text);
  return *usual;
}

std::int64_t ConfigReader::count(std::string_view key, std::int64_t most) {
  if (const std::optional<Setting> found = value(key)) return parse_count(*found, 1, most);
  throw InputError(where(key),
                   fmt::format("a model of the {} family needs a whole number for '{}'", type_, key));
}

std::int64_t ConfigReader::count_or(std::string_view key, std::int64_t most, std::int64_t fallback,
                                    std::int64_t least) {
  const std::optional<Setting> found = value(key);
  return found ? parse_count(*found, least, most) : fallback;
}

bool ConfigReader::flag(std::string_view key, bool fallback) {
  const std::optional<Setting> found = value(key, true);
  return found ? parse_flag(*found) : fallback;
}

Location ConfigReader::where(std::string_view key) const {
  const Node* found = spelt(key, false);
  return (found == nullptr ? text_ : found)->where;
}

void ConfigReader::assume(std::string_view key, std::string_view value) {
  const std::string text = fmt::format("{} = {}", key, value);
  if (std::ranges::count(assumed_, text) == 0) assumed_.push_back(text);
}

}  // namespace tcosim
