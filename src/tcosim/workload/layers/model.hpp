#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

struct Transformer;

/// An imported model: either a `transformer`, whose graph is built for each pass and plan, or a `network`.
struct Model {
  std::string name;
  /// The `model_type` of a Hugging Face file, or else the kind of file.
  std::string family;
  ElementType dtype = ElementType::Bf16;
  /// The input type of most of the checkpoint's quantised matmuls, and the type of its quantised KV cache.
  std::optional<ElementType> matmul_dtype;
  std::optional<ElementType> cache;
  /// Notes for the user: defaults that were assumed, and settings in the file that were ignored.
  std::vector<std::string> assumptions;

  std::shared_ptr<const Transformer> transformer;
  /// Builds the graph for a batch size. Thread-safe.
  std::function<Feasible<OperatorGraph>(std::int64_t batch)> network;
  /// Whether each layer is timed in isolation, as in SCALE-Sim, with no data kept on chip between layers.
  bool times_layers_in_isolation = false;
};

/// The images that a workload's requests carry, or those that a diffusion model makes. What is unset takes
/// the model's default.
struct Media {
  std::int64_t images = 0;
  std::optional<std::int64_t> width;
  std::optional<std::int64_t> height;
  std::optional<std::int64_t> frames;
  std::optional<std::int64_t> steps;
  std::optional<std::int64_t> passes_per_step;
  std::optional<std::int64_t> text_tokens;
};

/// What an importer must know of the workload.
struct ImportOptions {
  /// The family by which a Hugging Face config is read; by default, that of its `model_type`.
  Reference family;
  Media media;
  /// None if the workload leaves its task to the model.
  std::optional<bool> serves;
  bool trains = false;
};

/// The values that a user gave for a model's named axes, other than the batch.
class Axes {
 public:
  Axes() = default;
  explicit Axes(Settings given) : given_(std::move(given)) {}

  /// The value given for an axis, if any. Names are case-insensitive.
  std::optional<std::int64_t> take(std::string_view name);
  /// The value given for an input that is a single number or a flag, if any.
  std::optional<double> take_value(std::string_view name);
  /// Every name that an importer asked for.
  const std::vector<std::string>& asked() const { return asked_; }

 private:
  Settings given_;
  std::vector<std::string> asked_;
};

}  // namespace tcosim::workload
