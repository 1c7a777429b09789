#include "tcosim/workload/huggingface/config_reader.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::workload {
namespace {

/// Config keys that mean the same, one group per entry. The canonical spelling comes first.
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
    "partial_rotary_factor rotary_pct",
    "dtype torch_dtype",
});

std::vector<std::string> spellings_of(std::string_view key) {
  const auto* found =
      std::ranges::find(spellings, key, [](std::string_view all) { return all.substr(0, all.find(' ')); });
  return split(found == spellings.end() ? key : *found, ' ');
}

std::map<std::string, std::string, std::less<>> keys_of(const Family& family) {
  std::map<std::string, std::string, std::less<>> keys;
  for (const std::string& entry : split(family.keys, ' ')) {
    const std::vector<std::string> parts = split(entry, '=');
    keys[parts[0]] = parts.size() > 1 ? parts[1] : "";
  }
  return keys;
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

/// Throws for a file with no `model_type`. Users often pass another file from the model's folder by mistake.
[[noreturn]] void refuse_foreign(const Node& root) {
  constexpr auto marks = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"weight_map", "an index of weights"},
       {"tokenizer_class", "a tokenizer's config"},
       {"added_tokens", "a tokenizer"},
       {"peft_type", "an adapter's config"},
       {"_diffusers_version", "a config of Diffusers"},
       {"producer", "a file of quantisation settings"},
       {"quant_method", "a file of quantisation settings"},
       {"do_sample", "a generation config"}});
  for (const auto& [key, kind] : marks)
    if (root.find(key) != nullptr)
      throw InputError(root.where, fmt::format("this appears to be {}, not a model's config", kind),
                       "give the model's config.json");
  throw InputError(root.where, "this has no 'model_type', so it is no Hugging Face config",
                   "give the model's config.json");
}

}  // namespace

bool is_set(const Node* node) {
  if (node == nullptr) return false;
  const std::string text = lower_case(node->text);
  return !node->children.empty() ||
         (node->kind == Node::Kind::Scalar && !text.empty() && text != "false" && text != "0");
}

void refuse_sparsity(const Node* config) {
  if (!is_set(config)) return;
  const auto word = [&](std::string_view key, const char* fallback) {
    const Node* found = config->find(key);
    return is_set(found) ? lower_case(found->text) : fallback;
  };
  const std::string structure = word("sparsity_structure", "unstructured");
  if (word("format", "") == "dense" && (structure == "unstructured" || structure == "0:0")) return;
  throw InputError(config->key_where, "'sparsity_config' describes sparse weights, which are not modelled",
                   "remove 'sparsity_config' to run the model with dense weights");
}

ConfigReader::ConfigReader(const SourceFile& file) : root_(parse_yaml(file)) {
  if (const Node* inner = root_.find("text_config"); inner != nullptr && inner->is_map()) text_ = inner;
  const Node* type = given("model_type");
  if (type == nullptr) refuse_foreign(root_);
  type_ = lower_case(type->scalar());
  refuse_unmodelled();
  family_ = find_family(*type);
  keys_ = keys_of(family_);
  if (const Node* decodes = given("is_decoder"); has("encoder") && is_set(decodes))
    throw InputError(decodes->key_where,
                     fmt::format("'is_decoder' makes {} a decoder, which is not modelled", type_),
                     "remove 'is_decoder' to run it as an encoder");
}

void ConfigReader::refuse_unmodelled() const {
  constexpr auto unmodelled = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"index_topk", "sparse attention"},
       {"sparse_attention_config", "sparse attention"},
       {"add_cross_attention", "attention to another model's encoder"},
       {"cross_attention_layers", "attention to another model's encoder"},
       {"num_kv_shared_layers", "a KV cache that layers share"},
       {"pruned_heads", "pruned attention heads"},
       {"per_layer_config", "a shape of its own for each layer"},
       {"block_configs", "a shape of its own for each layer"},
       {"medusa_num_heads", "Medusa's prediction heads"}});
  for (const auto& [key, what] : unmodelled)
    if (const Node* found = given(key); is_set(found))
      throw InputError(found->key_where,
                       fmt::format("'{}' gives this {} model {}, which is not modelled", key, type_, what),
                       fmt::format("remove '{}' to run the model without it", key));
  if (const Node* kind = given("position_embedding_type");
      kind != nullptr && kind->text.starts_with("relative"))
    throw InputError(kind->where,
                     fmt::format("a 'position_embedding_type' of '{}' is not modelled", kind->text),
                     "set it to 'absolute' to run the model without relative positions");
  refuse_sparsity(given("sparsity_config"));
}

bool ConfigReader::has(std::string_view trait) const {
  return std::ranges::count(split(family_.traits, ' '), trait) > 0;
}

const Node* ConfigReader::spelt(std::string_view key, bool or_outer) const {
  const Node* null = nullptr;
  // transformers 5 keeps the keys of rotary embeddings in a map of their own.
  const Node* rope = key == "partial_rotary_factor" ? text_->find("rope_parameters") : nullptr;
  for (const Node* map : {rope != nullptr ? rope : text_, text_, or_outer ? &root_ : text_}) {
    const Node* first = nullptr;
    for (const std::string& spelling : spellings_of(key)) {
      const Node* found = map->find(spelling);
      if (found == nullptr) continue;
      if (found->kind == Node::Kind::Null) {
        null = found;
      } else if (first == nullptr) {
        first = found;
      } else if (is_digit(*first->text.c_str()) && first->text != found->text &&
                 key != "max_position_embeddings") {
        throw InputError(found->key_where,
                         fmt::format("'{}' and '{}' mean the same, but are {} and {}", first->key, found->key,
                                     first->text, found->text),
                         "keep one");
      }
    }
    if (first != nullptr) return first;
  }
  return null;
}

const Node* ConfigReader::given(std::string_view key) const {
  const Node* found = spelt(key, true);
  return found == nullptr || found->kind == Node::Kind::Null ? nullptr : found;
}

const Node* ConfigReader::list(std::string_view key) const {
  const Node* found = reads(key) ? spelt(key, false) : nullptr;
  if (found == nullptr || found->kind == Node::Kind::Null) return nullptr;
  found->list();
  return found;
}

std::optional<Setting> ConfigReader::value(std::string_view key) {
  const auto usual = keys_.find(key);
  if (usual == keys_.end()) return std::nullopt;
  // The outer part of a multimodal config has sizes of its own, but may tie the language model's embeddings.
  if (const Node* found = spelt(key, key == "tie_word_embeddings" && !has("inner_tying")))
    return found->kind == Node::Kind::Null ? std::nullopt : std::optional(setting_of(*found));
  if (usual->second.empty()) return std::nullopt;
  // The default activation is not reported as an assumption: it is part of the family, and would be noise.
  if (key != "hidden_act") assume(key, usual->second);
  return Setting{usual->first, usual->second, text_->where, text_->where};
}

std::vector<std::string> ConfigReader::unread() const {
  std::set<std::string> keys;
  for (const Family& other : families())
    for (const auto& [key, usual] : keys_of(other))
      for (const std::string& spelling : spellings_of(key))
        if (!reads(key) && is_set(text_->find(spelling))) keys.insert(spelling);
  return {keys.begin(), keys.end()};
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
  const std::optional<Setting> found = value(key);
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

}  // namespace tcosim::workload
