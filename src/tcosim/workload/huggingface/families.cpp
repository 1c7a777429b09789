#include "tcosim/workload/huggingface/families.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "tcosim/support/config/setting.hpp"
#include "tcosim/support/config/yaml.hpp"

namespace tcosim::workload {
namespace {

/// Config keys that mean the same in most families, one group per entry. The canonical spelling comes first.
constexpr auto usual_spellings = std::to_array<std::string_view>({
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

/// Its modules' names are the default of all others.
constexpr std::string_view first_family = "llama";
constexpr int likeness_limit = 8;

/// A word, or a list of them.
std::vector<Setting> words_of(const Node* node) {
  if (node == nullptr || node->kind == Node::Kind::Null) return {};
  if (!node->is_list()) return {setting_of(*node)};
  std::vector<Setting> words;
  for (const Node& item : node->list()) words.push_back({node->key, item.scalar(), item.where, item.where});
  return words;
}

std::vector<std::string> texts_of(const Node* node) {
  std::vector<std::string> texts;
  for (const Setting& word : words_of(node)) texts.push_back(word.text);
  return texts;
}

std::span<const Node> entries_of(const Node* node) {
  return node == nullptr || node->kind == Node::Kind::Null ? std::span<const Node>() : node->map();
}

/// Throws unless some family of the catalogue has this entry in `map`, since nothing reads any other.
template <class Map>
void require_known(const Node& entry, Map Family::* map, std::string_view what) {
  std::set<std::string> known;
  for (const Family& family : families())
    for (const auto& each : family.*map) known.insert(each.first);
  if (!known.contains(entry.key))
    throw InputError(entry.key_where, fmt::format("'{}' is no {}", entry.key, what),
                     suggest(entry.key, {known.begin(), known.end()}));
}

void take_out(Family& family, const Setting& word) {
  const std::optional<BlockKind> block = from_name<BlockKind>(word.text);
  if (family.features.erase(word.text) + family.keys.erase(word.text) +
          (block ? family.blocks.erase(*block) : 0) ==
      0)
    throw InputError(
        word.where,
        fmt::format("'{}' is no block, feature or key of the family that this is like", word.text));
}

void read_entries(const Node& root, bool is_users, Family& family) {
  for (const Node& entry : entries_of(root.find("keys"))) {
    if (is_users)
      require_known(entry, &Family::keys,
                    "key that a block reads; give a config's own name for one under 'spellings'");
    family.keys[entry.key] = entry.kind == Node::Kind::Null ? "" : entry.scalar();
  }
  for (const Node& entry : entries_of(root.find("spellings"))) {
    if (!family.keys.contains(entry.key))
      throw InputError(entry.key_where, fmt::format("'{}' is not among this family's 'keys'", entry.key),
                       "write 'KEY: NAME', with the config's own name second");
    family.spellings[entry.key] = texts_of(&entry);
  }
  for (const Node& entry : entries_of(root.find("modules"))) {
    if (is_users) require_known(entry, &Family::modules, "module");
    family.modules[entry.key] = texts_of(&entry);
    if (family.modules[entry.key].empty())
      throw InputError(entry.key_where, fmt::format("the module '{}' needs a name", entry.key));
  }
}

Family read_family(const SourceFile& file, int depth) {
  const Node root = parse_yaml(file);
  root.allow_only({"version", "source", "like", "types", "without", "blocks", "features", "keys", "spellings",
                   "ignores", "modules", "text", "tower", "projector"});
  for (const Setting& version : words_of(root.find("version"))) parse_count(version, 1, 1);
  Family family;
  if (const Node* like = root.find("like")) {
    if (depth == likeness_limit)
      throw InputError(like->where,
                       fmt::format("'like' leads back to itself, or through over {} files", likeness_limit));
    const Family* of_type = file.embedded ? nullptr : family_of_type(like->scalar());
    family = of_type != nullptr
                 ? *of_type
                 : read_family(open_source(CatalogueKind::Family, {like->scalar(), like->where, file.folder}),
                               depth + 1);
  }
  family.name = std::filesystem::path(file.name).stem().string();
  if (family.modules.empty() && !(file.embedded && family.name == first_family)) {
    static const Family::Names usual =
        read_family(open_source(CatalogueKind::Family, {std::string(first_family)}), 0).modules;
    family.modules = usual;
  }
  family.types = {lower_case(family.name)};
  for (const std::string& type : texts_of(root.find("types"))) family.types.insert(lower_case(type));
  for (const Setting& word : words_of(root.find("without"))) take_out(family, word);
  for (const Setting& word : words_of(root.find("blocks"))) family.blocks.insert(parse_enum<BlockKind>(word));
  for (const Setting& word : words_of(root.find("features")))
    family.features.insert(family_features()[parse_choice(word, family_features())]);
  for (const std::string& key : texts_of(root.find("ignores"))) family.ignores.insert(key);
  read_entries(root, !file.embedded, family);
  for (const auto& [key, member] : {std::pair{"text", &family.text}, {"tower", &family.tower}})
    if (const Node* given = root.find(key))
      *member = catalogue_names(
          CatalogueKind::Family)[parse_choice(setting_of(*given), catalogue_names(CatalogueKind::Family))];
  if (const Node* widths = root.find("projector")) family.projector = texts_of(widths);
  if (family.blocks.empty() && family.text.empty())
    throw InputError(root.where, "this family has no 'blocks'", "list them, or write 'like: FAMILY'");
  return family;
}

}  // namespace

std::vector<std::string> Family::spellings_of(std::string_view key) const {
  if (const auto own = spellings.find(key); own != spellings.end()) return own->second;
  const auto* found = std::ranges::find(usual_spellings, key,
                                        [](std::string_view all) { return all.substr(0, all.find(' ')); });
  return split(found == usual_spellings.end() ? key : *found, ' ');
}

const std::vector<std::string>& family_features() {
  static const std::vector<std::string> all = split(
      "encoder encoder_decoder vision diffusion classic ungated biases qkv_bias no_output_bias mlp_bias "
      "expert_biases "
      "positions spare_positions no_rope qk_norm joint_qk_norm post_norms no_pre_norms embedding_norm "
      "no_final_norm "
      "windows switched_windows alternate_windows last_layer_full single_blocks sinks shared_expert "
      "weighted_shared "
      "mlp_beside_experts pooler class_token any_size pools inner_tying dropout",
      ' ');
  return all;
}

const std::vector<Family>& families() {
  static const std::vector<Family> all = [] {
    std::vector<Family> read;
    for (const std::string& name : catalogue_names(CatalogueKind::Family))
      read.push_back(read_family(open_source(CatalogueKind::Family, {name}), 0));
    return read;
  }();
  return all;
}

const Family* family_of_type(std::string_view type) {
  const auto found = std::ranges::find_if(
      families(), [&](const Family& family) { return family.types.contains(lower_case(type)); });
  return found == families().end() ? nullptr : &*found;
}

Family parse_family(const SourceFile& file) { return read_family(file, 0); }

}  // namespace tcosim::workload
