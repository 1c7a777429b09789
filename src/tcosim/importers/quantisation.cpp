#include "tcosim/importers/quantisation.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::int64_t match_limit = 5'000'000;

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

Scheme compressed_tensors(const Node& config) {
  const std::vector<Node>& groups = config.at("config_groups").map();
  if (groups.empty()) throw InputError(config.where, "'config_groups' is empty");
  const Node& weights = groups.front().at("weights");
  const Node* activations = groups.front().find("input_activations");
  const std::string bits = text_of(weights, "num_bits");
  const std::string group = text_of(weights, "group_size");
  std::string format = grouped_integers(bits, group);
  if (text_of(weights, "type") == "float") format = bits == "8" ? "fp8" : group == "16" ? "nvfp4" : "mxfp4";
  return {format, activations != nullptr && activations->is_map()};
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
  if (method == "compressed-tensors") return compressed_tensors(config);
  // MLX names no method.
  if (method.empty() && config.find("bits") != nullptr)
    return {grouped_integers(text_of(config, "bits"), text_of(config, "group_size"))};
  throw InputError(
      config.where,
      fmt::format("the quantisation '{}' is not understood", method.empty() ? algorithm : method),
      "remove 'quantization_config', and name the format with the key 'weights'");
}

/// A regular expression of the usual plain kind becomes a pattern with stars.
std::string pattern_of(std::string text) {
  if (!text.starts_with("re:")) return text;
  text.erase(0, 3);
  for (const std::string_view any : {".*", ".+", "\\d+", "[0-9]+"})
    for (std::size_t at = text.find(any); at != std::string::npos; at = text.find(any, at + 1))
      text.replace(at, any.size(), "*");
  std::erase_if(text, [](char letter) { return letter == '\\' || letter == '^' || letter == '$'; });
  return text;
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

}  // namespace

const WeightFormat* Quantisation::format_of(const std::string& module) const {
  const auto excludes = [&](const std::string& pattern) { return covers(pattern, module); };
  return std::ranges::any_of(exclusions, excludes) ? nullptr : format;
}

Quantisation read_quantisation(const Node& config, std::int64_t layers) {
  config.map();
  const Scheme scheme = scheme_of(config);
  Quantisation result{
      &find_weight_format({"quantization_config", scheme.format, config.where, config.where})};
  if (scheme.narrows_activations) result.products = result.format->element;
  for (const std::string_view key :
       {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "llm_int8_skip_modules"}) {
    const Node* list = config.find(key);
    if (list == nullptr || list->kind == Node::Kind::Null) continue;
    if (std::ssize(list->list()) * layers > match_limit)
      throw InputError(list->where, fmt::format("this list times the layers is over the limit of {}",
                                                with_commas(match_limit)));
    for (const Node& entry : list->list())
      if (!entry.scalar().empty()) result.exclusions.push_back(pattern_of(entry.text));
  }
  return result;
}

}  // namespace tcosim
