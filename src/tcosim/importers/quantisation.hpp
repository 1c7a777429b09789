#pragma once

#include <string>
#include <vector>

#include "tcosim/base/yaml.hpp"
#include "tcosim/workload/weight_format.hpp"

namespace tcosim {

/// What a `quantization_config` says.
struct Quantisation {
  /// Null if the weights are not quantised.
  const WeightFormat* format = nullptr;
  /// The type to which it also quantises activations.
  std::optional<ElementType> products;
  /// Patterns of the modules that it leaves alone.
  std::vector<std::string> exclusions;

  /// Of a module such as `model.layers.3.mlp.down_proj`; null if that is left alone.
  const WeightFormat* format_of(const std::string& module) const;
};

/// Throws at a method that is not understood. A model has this many layers.
Quantisation read_quantisation(const Node& config, std::int64_t layers);

}  // namespace tcosim
