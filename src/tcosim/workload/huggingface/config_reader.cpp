#include "tcosim/workload/huggingface/config_reader.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::workload {
namespace {

/// The node at a path of keys with dots between them, or null.
const Node* find_nested(const Node& map, const std::string& path) {
  const Node* node = &map;
  for (const std::string& key : split(path, '.'))
    if (node != nullptr) node = node->is_map() ? node->find(key) : nullptr;
  return node;
}

}  // namespace

void refuse_sparsity(const Node* config) {
  if (!is_set(config)) return;
  const auto word = [&](std::string_view key, const char* fallback) {
    const Node* found = config->find(key);
    return is_set(found) ? lower_case(found->text) : fallback;
  };
  const std::string structure = word("sparsity_structure", "unstructured");
  if (word("format", "") == "dense" && (structure == "unstructured" || structure == "0:0")) return;
  throw InputError(config->key_where, "'sparsity_config' describes sparse weights, whose pattern is not read",
                   "remove 'sparsity_config'; for 2:4 weights, then add a key such as 'weights: bf16_2of4'");
}

ConfigReader::ConfigReader(const Node& root, FamilyChoice choice)
    : root_(root), text_(choice.section), type_(std::move(choice.type)), family_(std::move(choice.family)) {
  // Where the multimodal class has a default for tying the embeddings, it is that class that ties them.
  if (const char* key = "tie_word_embeddings"; choice.outer && choice.outer->keys.contains(key)) {
    family_.keys[key] = choice.outer->keys[key];
    ties_outside_ = true;
  }
  refuse_unmodelled();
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
       {"dual_attention_layers", "a second attention in some layers"},
       {"added_kv_proj_dim", "attention to an image"},
       {"medusa_num_heads", "Medusa's prediction heads"}});
  for (const auto& [key, what] : unmodelled)
    if (const Node* found = given(key); is_set(found) && !reads(key) && !family_.ignores.contains(key))
      throw InputError(
          found->key_where,
          fmt::format("'{}' gives this {} model {}, which its family lacks", key, type_, what),
          fmt::format("name a 'family' that has it, or remove '{}' to run the model without it", key));
  if (const Node* kind = given("position_embedding_type");
      kind != nullptr && kind->text.starts_with("relative"))
    throw InputError(kind->where,
                     fmt::format("a 'position_embedding_type' of '{}' is not modelled", kind->text),
                     "set it to 'absolute' to run the model without relative positions");
  refuse_sparsity(given("sparsity_config"));
}

const Node* ConfigReader::spelt(std::string_view key, bool or_outer) const {
  const Node* null = nullptr;
  // transformers 5 keeps the keys of rotary embeddings in a map of their own.
  const Node* rope = key == "partial_rotary_factor" ? text_->find("rope_parameters") : nullptr;
  const Node* foremost = ties_outside_ && key == "tie_word_embeddings" ? &root_
                         : rope != nullptr                             ? rope
                                                                       : text_;
  for (const Node* map : {foremost, text_, or_outer ? &root_ : text_}) {
    const Node* first = nullptr;
    for (const std::string& spelling : family_.spellings_of(key)) {
      const Node* found = find_nested(*map, spelling);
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
  const Node* found = node(key);
  if (found != nullptr) found->list();
  return found;
}

std::optional<Setting> ConfigReader::value(std::string_view key) {
  const auto usual = family_.keys.find(key);
  if (usual == family_.keys.end()) return std::nullopt;
  // The outer part of a multimodal config has sizes of its own, but may tie the language model's embeddings.
  if (const Node* found = spelt(key, key == "tie_word_embeddings" && !has("inner_tying")))
    return found->kind == Node::Kind::Null ? std::nullopt : std::optional(setting_of(*found));
  if (usual->second.empty()) return std::nullopt;
  // The default activation is not reported as an assumption: it is part of the family, and would be noise.
  if (key != "hidden_act") assume(key, usual->second);
  return Setting{usual->first, usual->second, text_->where, text_->where};
}

const Node* ConfigReader::node(std::string_view key) const {
  const Node* found = reads(key) ? spelt(key, false) : nullptr;
  return found == nullptr || found->kind == Node::Kind::Null ? nullptr : found;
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
