#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

struct Transformer;

/// What an importer understood. It has a transformer, whose graph depends on the pass and the plan, or else a
/// network.
struct Model {
  std::string name;
  /// The `model_type` of a Hugging Face file, or else the kind of file.
  std::string family;
  ElementType dtype = ElementType::Bf16;
  /// The narrower type in which its file runs most of the quantised matmuls, and that of its KV cache.
  std::optional<ElementType> products;
  std::optional<ElementType> cache;
  /// What the file left unsaid, or said and was not followed.
  std::vector<std::string> assumptions;

  std::shared_ptr<const Transformer> transformer;
  /// The graph for so many samples. Any thread may call it.
  std::function<Feasible<OperatorGraph>(std::int64_t batch)> network;
  /// Whether its layers are separate experiments, between which nothing stays on chip.
  bool runs_layers_apart = false;
};

/// The values that a user gave for a model's named axes, other than the batch.
class Axes {
 public:
  Axes() = default;
  explicit Axes(Settings given) : given_(std::move(given)) {}

  /// Names ignore letter case.
  std::optional<std::int64_t> take(std::string_view name);
  /// Every name that an importer asked for.
  const std::vector<std::string>& asked() const { return asked_; }

 private:
  Settings given_;
  std::vector<std::string> asked_;
};

}  // namespace tcosim::workload
