#include "tcosim/workload/huggingface/family_choice.hpp"

#include <algorithm>
#include <array>
#include <regex>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::workload {
namespace {

/// Throws for a file with no `model_type`. Users often pass another file from the model's folder by mistake.
[[noreturn]] void refuse_foreign(const Node& root) {
  constexpr auto marks = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"weight_map", "an index of weights"},
       {"tokenizer_class", "a tokenizer's config"},
       {"added_tokens", "a tokenizer"},
       {"peft_type", "an adapter's config"},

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

/// The names at the top of a config that a family reads or ignores.
Family::Words names_known_to(const Family& family) {
  Family::Words names = family.ignores;
  for (const auto& [key, usual] : family.keys)
    for (const std::string& spelling : family.spellings_of(key))
      names.insert(spelling.substr(0, spelling.find('.')));
  return names;
}

/// Whether a key is one that every family reads, or that changes only values, training or bookkeeping.
bool is_common(const std::string& key) {
  static const std::regex common(
      "_.*|.*(_id|_ids|_token_index|_eps|epsilon|dropout|pdrop|_coef|_alpha|_version|_theta|softcapping|"
      "dtype)|"
      "(rope|output|initializer|router|quantization|compression)_.*|model_type|architectures|auto_map|use_"
      "cache|"
      "pretraining_tp|ep_size|id2label|label2id|num_labels|quantization|n_group|topk_group|topk_method|"
      "norm_topk_prob|routed_scaling_factor|scoring_func|seq_aux|num_nextn_predict_layers|return_dict|"
      "vision_config|text_config");
  return std::regex_match(key, common);
}

/// The family that reads most of a config's keys. Of equals, it is the one whose name starts most alike,
/// then Llama, and then the one with the fewest keys.
const Family& nearest_family(const Node& section, const std::string& type) {
  constexpr std::ptrdiff_t least_likeness = 3;
  const bool is_diffusion = section.find("_class_name") != nullptr;
  return *std::ranges::max_element(families(), {}, [&](const Family& family) {
    const Family::Words known = names_known_to(family);
    const std::ptrdiff_t alike = std::ranges::mismatch(type, family.name).in1 - type.begin();
    const bool is_of_kind =
        family.text.empty() && family.features.contains("diffusion") == is_diffusion &&
        family.features.contains("vision") == (!is_diffusion && section.find("patch_size") != nullptr);
    return std::tuple{
        is_of_kind,
        std::ranges::count_if(section.children,
                              [&](const Node& entry) { return is_set(&entry) && known.contains(entry.key); }),
        alike >= least_likeness ? alike : 0, family.name == "llama", -std::ssize(family.keys)};
  });
}

[[noreturn]] void refuse_type(const Node& section, const Node& type, bool has_tower) {
  const Family& nearest = nearest_family(section, lower_case(type.text));
  const std::vector<std::string> keys = not_understood(section, nearest);
  const auto whole = std::ranges::find(families(), nearest.name, &Family::text);
  const std::string& name = has_tower && whole != families().end() ? whole->name : nearest.name;
  throw InputError(
      type.where,
      fmt::format(
          "the model family '{}' is not understood; the nearest is {}, which {}", type.text, nearest.name,
          keys.empty() ? "reads all its keys" : fmt::format("does not understand {}", fmt::join(keys, ", "))),
      keys.empty() ? fmt::format("if its layers are the same, add the key 'family: {0}' (--arg family={0}); "
                                 "or export the model to ONNX",
                                 name)
                   : fmt::format("describe it in a file that starts 'like: {}', and give that as the key "
                                 "'family' (docs/models.md); or export the model to ONNX",
                                 name));
}

void require_understood(const Node& section, const Family& family) {
  const std::vector<std::string> keys = not_understood(section, family);
  if (keys.empty()) return;
  throw InputError(section.at(keys[0]).key_where,
                   fmt::format("the family {} does not understand {}", family.name, fmt::join(keys, ", ")),
                   "in a family file, list each under 'keys' or 'spellings', or under 'ignores' if it "
                   "changes no size and no work");
}

const Node* type_of(const Node& section) {
  const Node* type = section.find("model_type");
  return is_set(type) ? type : section.find("_class_name");
}

}  // namespace

bool is_set(const Node* node) {
  if (node == nullptr) return false;
  const std::string text = lower_case(node->text);
  return !node->children.empty() ||
         (node->kind == Node::Kind::Scalar && !text.empty() && text != "false" && text != "0");
}

std::vector<std::string> not_understood(const Node& section, const Family& family) {
  const Family::Words known = names_known_to(family);
  std::vector<std::string> keys;
  for (const Node& entry : section.children)
    if (is_set(&entry) && !known.contains(entry.key) && (entry.key.size() > 100 || !is_common(entry.key)))
      keys.push_back(entry.key);
  return keys;
}

FamilyChoice choose_family(const Node& root, const Reference& named) {
  FamilyChoice choice{&root};
  if (const Node* inner = root.find("text_config"); inner != nullptr && inner->is_map())
    choice.section = inner;
  const Node* outer_type = type_of(root);
  const Node* type = is_set(type_of(*choice.section)) ? type_of(*choice.section) : outer_type;
  if (!is_set(type) && named.name.empty()) refuse_foreign(root);
  const Family* outer = is_set(outer_type) ? family_of_type(outer_type->scalar()) : nullptr;
  const Family* known = is_set(type) ? family_of_type(type->scalar()) : nullptr;
  if (outer != nullptr && !outer->text.empty()) choice.outer = *outer;
  if (named.name.empty() && known == nullptr)
    refuse_type(*choice.section, *type, root.find("vision_config") != nullptr);
  choice.family = named.name.empty() ? *known
                  : family_of_type(named.name) != nullptr
                      ? *family_of_type(named.name)
                      : parse_family(open_source(CatalogueKind::Family, named));
  if (!choice.family.text.empty()) {
    choice.outer = choice.family;
    choice.family = *(known != nullptr && known->text.empty() ? known : family_of_type(choice.family.text));
  }
  choice.type = is_set(type) ? lower_case(type->text) : choice.family.name;
  if (!named.name.empty() && (known == nullptr || known->name != choice.family.name))
    require_understood(*choice.section, choice.family);
  return choice;
}

}  // namespace tcosim::workload
