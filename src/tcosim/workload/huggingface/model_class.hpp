#pragma once

#include <string>

#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// What the class in a config's `architectures` has around its family's layers.
struct ModelClass {
  /// Empty if the config names none, and so stands for its family's usual class.
  std::string name;
  bool has_lm_head = false;
  /// A dense layer on one token of each sequence.
  bool has_pooler = false;
  /// Of a family with an encoder and a decoder.
  bool is_encoder_only = false;
  /// Whether it is the layers alone, whose modules' names then lack their first part.
  bool is_bare = false;
  /// As in `Transformer`.
  Transformer::Classifier classifier;
  std::int64_t fused_states = 0;
  bool attends_to_embedding = false;
};

/// Throws at a class whose head is not known.
ModelClass read_model_class(const ConfigReader& config);

}  // namespace tcosim::workload
