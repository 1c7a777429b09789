#include "tcosim/workload/huggingface/quantisation_config.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/workload/huggingface/quantisation_methods.hpp"

namespace tcosim::workload {
namespace {

/// The files of ModelOpt, GPTQ, AWQ and AutoRound, with the method that each implies if it names none.
constexpr auto side_files =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"hf_quant_config.json", "modelopt"},
                                                                  {"quantize_config.json", "gptq"},
                                                                  {"quant_config.json", "awq"},
                                                                  {"quantization_config.json", ""}});

/// Collections of configs name theirs `NAME_config.json` and `NAME_hf_quant_config.json`.
std::optional<InputPath> find_beside(const SourceFile& file, std::string_view name) {
  constexpr std::string_view usual = "config.json";
  const std::string own = std::filesystem::path(file.name).filename().string();
  const std::string prefix = own.ends_with(usual) ? own.substr(0, own.size() - usual.size()) : "";
  for (const std::string& candidate : {prefix + std::string(name), std::string(name)}) {
    InputPath beside = file.folder / candidate;
    // A link to a file that was never downloaded must be reported, not passed over.
    if (std::error_code ignored;
        std::filesystem::exists(std::filesystem::symlink_status(beside.path, ignored)))
      return beside;
  }
  return std::nullopt;
}

/// The default rule, for modules that no other rule names; null if there is none.
const Quantisation::Rule* general_rule(const Quantisation& quantisation) {
  const auto found = std::ranges::find_if(quantisation.rules(), [](const Quantisation::Rule& rule) {
    return rule.pattern.empty() && rule.scheme.format.has_value();
  });
  return found == quantisation.rules().end() ? nullptr : &*found;
}

void require_agreement(const Quantisation& first, const Quantisation& second) {
  const auto refuse = [&](const std::string& one, const std::string& other) {
    throw InputError(second.where,
                     fmt::format("{} gives {}, but {} gives {}", second.source, other, first.source, one),
                     "remove the one that does not describe this checkpoint");
  };
  if (first.cache && second.cache && first.cache != second.cache)
    refuse(fmt::format("a KV cache in {}", name_of(*first.cache)),
           fmt::format("one in {}", name_of(*second.cache)));
  const Quantisation::Rule* one = general_rule(first);
  const Quantisation::Rule* other = general_rule(second);
  if (one == nullptr || other == nullptr) return;
  const std::optional<WeightFormat>& ours = one->scheme.format;
  const std::optional<WeightFormat>& theirs = other->scheme.format;
  if (ours && theirs && (ours->bits != theirs->bits || ours->element != theirs->element))
    refuse(to_string(one->scheme), to_string(other->scheme));
}

/// Merges two sets of settings. Tools write them twice, but often omit some from one copy, so both apply.
Quantisation joined(const Quantisation& first, const Quantisation& second) {
  if (first.source.empty()) return second;
  require_agreement(first, second);
  Quantisation both;
  both.cache = first.cache ? first.cache : second.cache;
  both.has_mlx_names = first.has_mlx_names || second.has_mlx_names;
  both.where = first.where;
  both.source = first.source + " and " + second.source;
  both.notes = first.notes;
  for (const std::string& note : second.notes)
    if (std::ranges::count(both.notes, note) == 0) both.notes.push_back(note);
  // The rules for named modules come before the general ones, which would hide them.
  for (const Quantisation* each : {&first, &second})
    for (const Quantisation::Rule& rule : each->rules())
      if (!rule.pattern.empty()) both.add(rule);
  for (const Quantisation::Rule& rule : (first.has_weights() ? first : second).rules())
    if (rule.pattern.empty()) both.add(rule);
  return both;
}

}  // namespace

Quantisation read_quantisation(const ConfigReader& config, const SourceFile& file) {
  Quantisation result;
  for (const std::string key : {"quantization", "quantization_config", "compression_config"}) {
    const Node* given = config.given(key);
    if (!is_set(given)) continue;
    result = joined(result, read_quantisation_method(*given, "its " + key, ""));
    // MLX reads only its own key. The other is a copy, or is left from the checkpoint that was converted.
    if (result.has_mlx_names) return result;
  }
  if (file.embedded) return result;
  for (const auto& [name, method] : side_files) {
    const std::optional<InputPath> path = find_beside(file, name);
    if (!path) continue;
    const Node root = parse_yaml(read_file(*path));
    const Node* inner = root.find("quantization");
    result = joined(result, read_quantisation_method(inner != nullptr ? *inner : root,
                                                     path->path.filename().string(), method));
  }
  return result;
}

}  // namespace tcosim::workload
