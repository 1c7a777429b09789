#include "tcosim/workload/huggingface/hugging_face.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/units.hpp"
#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/huggingface/diffusion_reader.hpp"
#include "tcosim/workload/huggingface/layer_reader.hpp"
#include "tcosim/workload/huggingface/model_class.hpp"
#include "tcosim/workload/huggingface/module_names.hpp"
#include "tcosim/workload/huggingface/quantisation_config.hpp"
#include "tcosim/workload/huggingface/vision_reader.hpp"
#include "tcosim/workload/layers/pass.hpp"

namespace tcosim::workload {
namespace {

constexpr std::int64_t usual_image_side = 1024;

class Importer {
 public:
  Importer(const SourceFile& file, const Node& root, const FamilyChoice& choice, const ImportOptions& options)
      : file_(file), root_(root), outer_(choice.outer), options_(options), config_(root, choice) {
    // Every model's file is called config.json, so name the model after its folder, or after its pipeline's.
    std::filesystem::path path = std::filesystem::absolute(file.name).lexically_normal();
    const bool is_unnamed = path.filename() == "config.json";
    if (is_unnamed) path = path.parent_path();
    if (is_unnamed && path.filename() == "transformer") path = path.parent_path();
    model_.name = (is_unnamed ? path.filename() : path.stem()).string();
    model_.family = config_.type();
  }

  Model read() {
    quantisation_ = read_quantisation(config_, file_);
    read_dtype();
    if (config_.has("diffusion")) {
      if (quantisation_.has_weights())
        throw InputError(quantisation_.where, "the quantisation of a diffusion model is not understood",
                         "remove these settings, and name the format with the keys 'weights' and 'dtype'");
      note(read_denoiser(config_, options_, shape_));
    } else {
      read_layers();
    }
    model_.cache = quantisation_.cache;
    model_.matmul_dtype = main_input_type();
    note_assumptions();
    model_.transformer = std::make_shared<Transformer>(std::move(shape_));
    return std::move(model_);
  }

 private:
  void note(const std::string& text) { model_.assumptions.push_back(model_.name + " " + text); }

  void read_layers() {
    read_structure(config_, shape_);
    const std::int64_t layers = count_layers(config_);
    read_ends();
    LayerReader reader(config_, shape_, quantisation_, modules_);
    // A decoder with bidirectional attention is modelled as an encoder.
    const bool has_encoder = config_.has("encoder") || config_.has("vision") ||
                             config_.has("encoder_decoder") || is_bidirectional(config_);
    (has_encoder ? shape_.encoder : shape_.decoder) = reader.stack(layers, Stack::Main);
    if (config_.has("encoder_decoder") && !class_.is_encoder_only)
      shape_.decoder =
          reader.stack(config_.count_or("num_decoder_layers", layer_limit, layers), Stack::CrossDecoder);
    for (const char* key :
         {"num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules", "num_mtp_layers"})
      if (const Node* given = config_.given(key); is_set(given))
        shape_.prediction_layers = parse_count(setting_of(*given), 1, layer_limit);
    if (shape_.prediction_layers > 0) shape_.prediction = reader.prediction(layers);
    if (reader.drops_windows()) note("attends both ways within windows, which are timed as full attention.");
    if (options_.media.images > 0) add_tower();
  }

  void add_tower() {
    const Media& media = options_.media;
    const std::int64_t width = media.width.value_or(media.height.value_or(usual_image_side));
    const std::int64_t height = media.height.value_or(width);
    shape_.tower = std::make_shared<Transformer>(read_tower(root_, outer_, shape_.width, width, height));
    shape_.images = media.images;
    note(fmt::format("turns each image of {} x {} pixels into {} tokens of the prompt.", width, height,
                     with_commas(shape_.tower->projected_tokens())));
  }

  void read_heads() {
    shape_.classifier = class_.classifier;
    shape_.fused_states = class_.fused_states;
    shape_.attends_to_embedding = class_.attends_to_embedding;
    if (!class_.has_pooler) return;
    shape_.pooled_has_bias = !config_.reads("projection_dim");
    shape_.pooled_width = config_.count_or(shape_.pooled_has_bias ? "pooler_output_size" : "projection_dim",
                                           width_limit, shape_.width);
  }

  void read_lm_head() {
    Transformer::LmHead& head = shape_.lm_head;
    const Node* draft = config_.given("draft_vocab_size");
    head.tokens =
        draft != nullptr ? parse_count(setting_of(*draft), 1, shape_.vocabulary) : shape_.vocabulary;
    head.has_transform = config_.has("encoder");
    head.scheme = quantisation_.scheme_of(ModuleKind::Head, modules_.head());
    // transformers 5 saves every T5 as tied, and marks an untied head with `scale_decoder_outputs: false`.
    shape_.tied_embeddings = config_.flag("tie_word_embeddings") &&
                             config_.flag("scale_decoder_outputs", true) && head.tokens == shape_.vocabulary;
    if (!shape_.tied_embeddings) return;
    if (shape_.embedding_scheme.format.has_value()) {
      head.scheme = shape_.embedding_scheme;
    } else if (head.scheme.format.has_value()) {
      shape_.tied_embeddings = false;
      note("quantises its output head but not the embeddings that are tied to it, so both are stored.");
    }
  }

  void read_ends() {
    read_heads();
    if (config_.has("vision")) return read_square_image(config_, shape_);
    shape_.vocabulary = config_.count("vocab_size", vocabulary_limit);
    shape_.embedding_scheme = quantisation_.scheme_of(ModuleKind::Table, modules_.table());
    if (class_.has_lm_head) read_lm_head();
    shape_.embedding_width = config_.count_if_set("word_embed_proj_dim", width_limit);
    if (const auto width = config_.count_if_set("hidden_size_per_layer_input", head_limit))
      shape_.layer_inputs = {*width, config_.count("vocab_size_per_layer_input", vocabulary_limit)};
    shape_.token_types = config_.count_or("type_vocab_size", width_limit, 0, 0);
    if (const std::int64_t buckets = config_.count_or("relative_attention_num_buckets", width_limit, 0);
        buckets > 0)
      shape_.relative_position_biases = buckets * config_.count("num_attention_heads", head_limit);
    if (config_.has("positions"))
      shape_.positions = config_.count("max_position_embeddings", vocabulary_limit) +
                         (config_.has("spare_positions") ? 2 : 0);
  }

  /// The input type of the matmuls that hold most of the quantised weights.
  std::optional<ElementType> main_input_type() const {
    if (!quantisation_.has_weights()) return std::nullopt;
    std::map<std::optional<ElementType>, double> weights{{std::nullopt, 0}};
    const OperatorGraph graph = build_graph(shape_, counting_pass(shape_));
    for (const Operator& op : graph.operators())
      if (op.format.has_value() && !op.stays_unquantised)
        weights[op.quantised_input] += static_cast<double>(op.parameters()) * op.count;
    return std::ranges::max_element(weights, {}, [](const auto& each) { return each.second; })->first;
  }

  void read_dtype() {
    const Node* name = config_.given("dtype");
    if (name == nullptr) return config_.assume("dtype", "bfloat16");
    const std::size_t choice =
        parse_choice(setting_of(*name), {"bfloat16", "float16", "float32", "float8_e4m3fn"});
    if (choice == 1) model_.dtype = ElementType::Fp16;
    if (choice == 2)
      note("is saved in fp32, but taken in bf16, as it is usually run; the key 'dtype' changes that.");
    if (choice == 3 && !quantisation_.has_weights()) {
      quantisation_.add({.scheme = {plain_format(ElementType::Fp8)}});
      note(
          "is saved in fp8 with no quantisation config, so its layers' weights are taken as fp8 and the rest "
          "as bf16.");
    }
  }

  void note_assumptions() {
    if (!config_.assumed().empty() && !shape_.denoiser)
      note(fmt::format("leaves these out, so they are as usual in its family: {}.",
                       fmt::join(config_.assumed(), ", ")));
    if (const std::vector<std::string> unread = config_.unread(); !unread.empty())
      note(fmt::format("has keys that a {} model does not read, so they have no effect: {}.", model_.family,
                       fmt::join(unread, ", ")));
    if (config_.is_nested() && !shape_.tower)
      note(
          "has other parts, such as a vision tower; only its language model is taken, unless requests carry "
          "'images'.");
    if (shape_.prediction_layers > 0)
      note("has multi-token prediction layers, which are not used unless 'draft.model: self' is set.");
    if (!class_.has_lm_head && !config_.has("encoder") && !config_.has("vision"))
      note(fmt::format("is a {}, so it has no LM head{}.", class_.name,
                       class_.is_encoder_only ? " and no decoder" : ""));
    if (const std::string summary = quantisation_.summary(shape_.schemes()); !summary.empty()) note(summary);
    for (const std::string& remark : quantisation_.notes) note(remark);
  }

  const SourceFile& file_;
  const Node& root_;
  std::optional<Family> outer_;
  const ImportOptions& options_;
  ConfigReader config_;
  ModelClass class_ = read_model_class(config_);
  Quantisation quantisation_;
  ModuleNames modules_{config_.family().modules, config_.is_nested(), class_.is_bare};
  Transformer shape_;
  Model model_;
};

}  // namespace

Model parse_hugging_face(const SourceFile& file, const ImportOptions& options) {
  Node root = parse_yaml(file);
  add_pipeline_keys(root, file);
  return Importer(file, root, choose_family(root, options.family), options).read();
}

}  // namespace tcosim::workload
