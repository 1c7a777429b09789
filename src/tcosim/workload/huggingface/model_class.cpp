#include "tcosim/workload/huggingface/model_class.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::workload {
namespace {

constexpr std::int64_t label_limit = 1 << 24;

std::int64_t count_labels(const ConfigReader& config) {
  if (const Node* count = config.given("num_labels")) return parse_count(setting_of(*count), 0, label_limit);
  const Node* names = config.given("id2label");
  return names != nullptr ? std::ssize(names->map()) : 2;
}

/// Class names in transformers end with their task. Returns false if the task is not known.
bool read_task(const ConfigReader& config, ModelClass& result) {
  const auto is = [&](std::string_view task) { return result.name.ends_with(task); };
  const bool is_bert = config.has("encoder");
  const bool is_t5 = config.has("encoder_decoder");
  if (config.has("vision") && is("ForImageClassification")) {
    result.classifier = {count_labels(config)};
  } else if (config.has("vision")) {
    result.has_pooler = config.has("pooler") || is("WithProjection");
    return is("Model") || is("WithProjection");
  } else if (is("ForCausalLM") || is("LMHeadModel") || is("ForConditionalGeneration") || is("ForMaskedLM")) {
    result.has_lm_head = true;
  } else if (is("ForSequenceClassification")) {
    result.has_pooler = is_bert || is_t5;
    result.classifier = {count_labels(config), result.has_pooler};
  } else if (is("ForTokenClassification") || is("ForQuestionAnswering")) {
    result.is_encoder_only = is_t5 && is("ForTokenClassification");
    result.classifier = {is("ForQuestionAnswering") ? 2 : count_labels(config), true, true};
  } else if (is_bert &&
             (is("ForMultipleChoice") || is("ForNextSentencePrediction") || is("ForPreTraining"))) {
    result.has_lm_head = is("ForPreTraining");
    result.has_pooler = true;
    result.classifier = {is("ForMultipleChoice") ? 1 : 2};
  } else if (is("DoubleHeadsModel")) {
    result.has_lm_head = true;
    result.classifier = {1};
  } else {
    result.is_bare = true;
    result.has_pooler = is_bert;
    result.is_encoder_only = is_t5 && is("EncoderModel");
    return is("Model") && result.name.find("For") == std::string::npos && !is("RewardModel");
  }
  return true;
}

}  // namespace

ModelClass read_model_class(const ConfigReader& config) {
  const Node* classes = config.given("architectures");
  if (classes == nullptr || classes->list().empty()) {
    const bool is_encoder = config.has("encoder") || config.has("vision");
    return {.has_lm_head = !is_encoder, .has_pooler = is_encoder, .is_bare = is_encoder};
  }
  const Node& first = classes->list().front();
  ModelClass result{.name = first.scalar()};
  if (const std::string name = lower_case(result.name);
      name.find("eagle") != std::string::npos && !config.is_nested()) {
    // EAGLE concatenates a token's embedding with the target model's last hidden state. EAGLE-3 concatenates
    // three of the target's hidden states.
    result.has_lm_head = true;
    result.attends_to_embedding = name.find("eagle3") != std::string::npos;
    result.fused_states = result.attends_to_embedding ? 3 : 2;
    return result;
  }
  if (!read_task(config, result))
    throw InputError(
        first.where, fmt::format("the head of the class '{}' is not understood", result.name),
        "in 'architectures', name the nearest class of transformers, such as one that ends in Model, "
        "ForCausalLM or ForSequenceClassification");
  return result;
}

}  // namespace tcosim::workload
