#include "tcosim/workload/huggingface/module_names.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {
ModuleNames::ModuleNames(Family::Names parts, bool is_nested, bool is_bare)
    : parts_(std::move(parts)), is_nested_(is_nested) {
  for (const std::string& root : part("root"))
    if (!root.empty()) roots_.push_back(root + ".");
  if (is_nested) roots_.insert(roots_.end(), {"language_model.model.", "model.language_model."});
  if (is_bare || roots_.empty()) roots_.emplace_back();
}

ModuleNames::Names ModuleNames::table() const {
  Names names;
  for (const std::string& root : roots_) names.push_back(root + part("table").front());
  return names;
}

ModuleNames::Names ModuleNames::head() const {
  Names names = part("head");
  if (is_nested_) names.push_back("language_model." + names.front());
  return names;
}

ModuleNames::Names ModuleNames::in_layer(const Layer& layer, const Names& modules) const {
  const std::string& layers =
      part(layer.stack == Stack::Main || !parts_.contains("decoder_layers") ? "layers" : "decoder_layers")
          .front();
  Names names;
  for (const std::string& root : roots_)
    for (const std::string& module : modules)
      names.push_back(fmt::format("{}{}.{}.{}", root, layers, layer.index, module));
  return names;
}

ModuleNames::Names ModuleNames::matrix(const Layer& layer, Matrix matrix) const {
  const std::string special =
      fmt::format("{}_{}", layer.is_linear_attention ? "linear" : "decoder", name_of(matrix));
  const bool is_special = layer.is_linear_attention || layer.stack == Stack::CrossDecoder;
  return in_layer(layer, part(is_special && parts_.contains(special) ? special : name_of(matrix)));
}

ModuleNames::Names ModuleNames::expert(const Layer& layer, Matrix matrix, std::int64_t expert,
                                       bool is_mlx) const {
  const std::string role(name_of(matrix));
  Names modules;
  for (const std::string& block : part("moe")) {
    const std::string start = block.empty() ? "" : block + ".";
    modules.push_back(start + "experts");
    for (const std::string& own : part("expert_" + role))
      modules.push_back(fmt::format("{}experts.{}.{}", start, expert, own));
    if (parts_.contains("stacked_" + role))
      modules.push_back(fmt::format("{}experts.{}", start, part("stacked_" + role).front()));
    if (is_mlx)
      modules.insert(modules.end(), {fmt::format("{}switch_mlp.{}_proj", start, role),
                                     fmt::format("{}experts.{}_proj", start, role)});
  }
  return in_layer(layer, modules);
}

}  // namespace tcosim::workload
