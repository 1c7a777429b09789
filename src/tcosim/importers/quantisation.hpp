#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tcosim/base/yaml.hpp"
#include "tcosim/workload/weight_format.hpp"

namespace tcosim {

/// Whether an entry of a config's list names a module, such as `model.layers.3.mlp.down_proj`.
using ModulePattern = std::function<bool(const std::string&)>;

/// What a `quantization_config` says.
struct Quantisation {
  struct Group {
    const WeightFormat* format;
    /// Empty for all modules.
    std::vector<ModulePattern> targets;
  };

  std::vector<Group> groups;
  std::vector<ModulePattern> exclusions;
  /// The types to which it also quantises activations, and the KV cache.
  std::optional<ElementType> products;
  std::optional<ElementType> cache;

  /// Of the module that any of these names may stand for; null if it is left alone.
  const WeightFormat* format_of(const std::vector<std::string>& names) const;
};

/// Throws at a method that is not understood. A model has this many layers.
Quantisation read_quantisation(const Node& config, std::int64_t layers);

}  // namespace tcosim
