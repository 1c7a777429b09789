#pragma once

#include <string>

#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// The heads that the class in a config's `architectures` adds to its family's layers.
struct ModelClass {
  /// Empty if the config names no class, in which case the family's usual class is assumed.
  std::string name;
  bool has_lm_head = false;
  /// A dense layer on one token of each sequence.
  bool has_pooler = false;
  /// Whether the class uses only the encoder of an encoder-decoder family.
  bool is_encoder_only = false;
  /// Whether it is the base model with no head, whose module names lack the root prefix, such as `model.`.
  bool is_bare = false;
  /// As in `Transformer`.
  Transformer::Classifier classifier;
  std::int64_t fused_states = 0;
  bool attends_to_embedding = false;
};

/// Throws for a class whose head is not known.
ModelClass read_model_class(const ConfigReader& config);

}  // namespace tcosim::workload
