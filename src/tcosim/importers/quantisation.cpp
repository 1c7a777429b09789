#include "tcosim/importers/quantisation.hpp"

#include <algorithm>
#include <regex>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::int64_t match_limit = 500'000;
constexpr std::size_t longest_expression = 300;
constexpr std::ptrdiff_t most_repeats = 5;

std::string text_of(const Node& map, std::string_view key, const std::string& fallback = "") {
  const Node* node = map.find(key);
  return node == nullptr || node->kind != Node::Kind::Scalar ? fallback : lower_case(node->text);
}

/// Integers, with a scale and a zero point for each group of weights.
std::string grouped_integers(const std::string& bits, const std::string& group) {
  if (group.empty() || group == "-1") return "int" + bits;
  return fmt::format("int{}_g{}", bits,
                     bits == "4" && (group == "16" || group == "32") ? "32"
                     : bits == "4" && group == "64"                  ? "64"
                                                                     : "128");
}

struct Scheme {
  std::string format;
  bool narrows_activations = false;
};

/// The name of a format or an element type, in the words of compressed-tensors.
std::string compressed_format(const Node& scheme) {
  const std::string bits = text_of(scheme, "num_bits");
  const std::string group = text_of(scheme, "group_size");
  if (text_of(scheme, "type") != "float") return grouped_integers(bits, group);
  return bits == "8" ? "fp8" : group == "16" ? "nvfp4" : "mxfp4";
}

const WeightFormat& format_named(const std::string& name, const Node& config) {
  const auto found = std::ranges::find(weight_formats(), name, &WeightFormat::name);
  if (found != weight_formats().end()) return *found;
  throw InputError(config.where, "codes of this size are not understood",
                   "remove this key, and name the nearest format with the key 'weights'");
}

Scheme scheme_of(const Node& config) {
  const std::string method = text_of(config, "quant_method");
  const std::string algorithm = text_of(config, "quant_algo");
  if (method == "fp8" || method == "fbgemm_fp8" || algorithm.starts_with("fp8")) {
    const Node* block = config.find("weight_block_size");
    return {block != nullptr && block->is_list() ? "fp8_block" : "fp8", true};
  }
  if (algorithm == "nvfp4") return {"nvfp4", true};
  if (method == "mxfp4" || method == "mxfp8") return {method};
  if (method == "awq" || method == "gptq" || method == "auto-round" || algorithm.ends_with("awq"))
    return {grouped_integers(text_of(config, "bits", "4"), text_of(config, "group_size", "128"))};
  if (method == "bitsandbytes") return {text_of(config, "load_in_8bit") == "true" ? "int8" : "nf4"};
  // MLX names no method.
  if (method.empty() && config.find("bits") != nullptr)
    return {grouped_integers(text_of(config, "bits"), text_of(config, "group_size"))};
  throw InputError(
      config.where,
      fmt::format("the quantisation '{}' is not understood", method.empty() ? algorithm : method),
      "remove 'quantization_config', and name the format with the key 'weights'");
}

/// Whether the pattern names the module, or a module that holds it.
bool covers(const std::string& pattern, const std::string& module) {
  const std::string name = module + ".";
  std::size_t at = 0;
  for (const std::string& piece :
       split(pattern.ends_with('*') || pattern.ends_with('.') ? pattern : pattern + ".", '*')) {
    at = name.find(piece, at);
    if (at == std::string::npos) return false;
    at += piece.size();
  }
  return true;
}

ModulePattern pattern_of(const Node& entry) {
  const std::string& text = entry.scalar();
  if (!text.starts_with("re:"))
    return [text](const std::string& module) { return !text.empty() && covers(text, module); };
  // Matching backtracks, so an expression with many or nested repeats could take for ever.
  const auto repeats = std::ranges::count_if(
      text, [](char letter) { return letter == '*' || letter == '+' || letter == '{'; });
  const auto has = [&](const char* piece) { return text.find(piece) != std::string::npos; };
  try {
    if (text.size() <= longest_expression && repeats <= most_repeats && !has(")*") && !has(")+") &&
        !has("){"))
      return [expression = std::regex(text.substr(3))](const std::string& module) {
        return std::regex_search(module, expression, std::regex_constants::match_continuous);
      };
  } catch (const std::regex_error&) {
    throw InputError(entry.where, "this is no regular expression");
  }
  throw InputError(entry.where, "this regular expression is too intricate", "list the modules by name");
}

void add_patterns(const Node* list, std::int64_t layers, std::vector<ModulePattern>& patterns) {
  if (list == nullptr || list->kind == Node::Kind::Null) return;
  if (std::ssize(list->list()) * layers > match_limit)
    throw InputError(list->where, fmt::format("this list times the layers is over the limit of {}",
                                              with_commas(match_limit)));
  for (const Node& entry : list->list())
    patterns.push_back(entry.scalar() == "Linear" ? [](const std::string&) { return true; }
                                                  : pattern_of(entry));
}

void read_groups(const Node& groups, std::int64_t layers, Quantisation& result) {
  for (const Node& group : groups.map()) {
    result.groups.push_back({&format_named(compressed_format(group.at("weights")), group)});
    add_patterns(group.find("targets"), layers * std::ssize(groups.children), result.groups.back().targets);
    if (const Node* activations = group.find("input_activations");
        activations != nullptr && activations->is_map())
      result.products = format_named(compressed_format(*activations), *activations).element;
  }
}

}  // namespace

const WeightFormat* Quantisation::format_of(const std::vector<std::string>& names) const {
  const auto matches = [&](const ModulePattern& pattern) { return std::ranges::any_of(names, pattern); };
  if (std::ranges::any_of(exclusions, matches)) return nullptr;
  for (const Group& group : groups)
    if (group.targets.empty() || std::ranges::any_of(group.targets, matches)) return group.format;
  return nullptr;
}

Quantisation read_quantisation(const Node& config, std::int64_t layers) {
  config.map();
  Quantisation result;
  if (const Node* groups = config.find("config_groups"); groups != nullptr && groups->is_map()) {
    read_groups(*groups, layers, result);
  } else {
    const Scheme scheme = scheme_of(config);
    result.groups.push_back({&format_named(scheme.format, config)});
    if (scheme.narrows_activations) result.products = result.groups[0].format->element;
  }
  if (const Node* cache = config.find("kv_cache_scheme"); cache != nullptr && cache->is_map())
    result.cache = format_named(compressed_format(*cache), *cache).element;
  if (text_of(config, "kv_cache_quant_algo") == "fp8") result.cache = ElementType::Fp8;
  for (const std::string_view key :
       {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "llm_int8_skip_modules"})
    add_patterns(config.find(key), layers, result.exclusions);
  return result;
}

}  // namespace tcosim
