#include "tcosim/workload/huggingface/hugging_face.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/units.hpp"
#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/huggingface/model_class.hpp"
#include "tcosim/workload/huggingface/module_names.hpp"
#include "tcosim/workload/huggingface/quantisation_config.hpp"
#include "tcosim/workload/layers/pass.hpp"

namespace tcosim::workload {
namespace {

constexpr std::int64_t layer_limit = 10'000;
constexpr std::int64_t width_limit = 1 << 19;
constexpr std::int64_t head_limit = 1 << 12;
constexpr std::int64_t expert_limit = 1 << 16;
constexpr std::int64_t vocabulary_limit = 1 << 24;
constexpr std::int64_t length_limit = std::int64_t{1} << 32;

enum class LayerType : std::uint8_t { Full, Sliding, Chunked, Linear };
constexpr auto names_of(LayerType /*unused*/) {
  return name_list("full_attention", "sliding_attention", "chunked_attention", "linear_attention");
}

/// Turns the 0 that callers use as the fallback for a missing count into an empty optional.
std::optional<std::int64_t> if_stated(std::int64_t count) {
  return count > 0 ? std::optional(count) : std::nullopt;
}

class Importer {
 public:
  explicit Importer(const SourceFile& file) : file_(file), config_(file) {
    // Every model's file is called config.json, so name the model after its folder.
    const std::filesystem::path path = std::filesystem::absolute(file.name).lexically_normal();
    model_.name = (path.filename() == "config.json" ? path.parent_path().filename() : path.stem()).string();
    model_.family = config_.type();
  }

  Model read() {
    shape_.width = config_.count("hidden_size", width_limit);
    const std::int64_t layers = config_.count("num_hidden_layers", layer_limit);
    quantisation_ = read_quantisation(config_, file_);
    read_dtype();
    read_structure();
    read_ends();
    // A decoder with bidirectional attention is modelled as an encoder.
    const bool has_encoder = config_.has("encoder") || config_.has("vision") ||
                             config_.has("encoder_decoder") || is_bidirectional();
    (has_encoder ? shape_.encoder : shape_.decoder) = read_stack(layers, Stack::Main);
    if (config_.has("encoder_decoder") && !class_.is_encoder_only)
      shape_.decoder =
          read_stack(config_.count_or("num_decoder_layers", layer_limit, layers), Stack::CrossDecoder);
    for (const char* key : {"num_nextn_predict_layers", "mtp_num_hidden_layers"})
      if (const Node* given = config_.given(key); is_set(given))
        shape_.prediction_layers = parse_count(setting_of(*given), 1, layer_limit);
    model_.cache = quantisation_.cache;
    model_.matmul_dtype = main_input_type();
    note_assumptions();
    model_.transformer = std::make_shared<Transformer>(std::move(shape_));
    return std::move(model_);
  }

 private:
  void note(const std::string& text) { model_.assumptions.push_back(model_.name + " " + text); }

  bool is_classic() const { return config_.has("classic"); }
  /// Falcon's later layout, which overrides `multi_query`.
  bool is_new_falcon() { return config_.flag("new_decoder_architecture"); }

  bool is_bidirectional() const {
    const Node* both = config_.given("use_bidirectional_attention");
    const Node* causal = config_.given("is_causal");
    return (both != nullptr && parse_flag(setting_of(*both))) ||
           (causal != nullptr && !parse_flag(setting_of(*causal)));
  }

  /// Whether every matmul of a layer has a bias.
  bool has_biases() { return config_.has("biases") || config_.flag("enable_bias") || config_.flag("bias"); }

  void read_structure() {
    shape_.norms_have_weights = config_.flag("layer_norm_elementwise_affine", true);
    shape_.layer_norms = is_classic();
    shape_.post_norms = config_.has("post_norms");
    shape_.embedding_norm = config_.has("embedding_norm");
    shape_.final_norm = !config_.has("no_final_norm") && config_.flag("do_layer_norm_before", true) &&
                        !config_.flag("_remove_final_layer_norm");
    shape_.trains_with_dropout = config_.has("dropout");
    shape_.shares_norm = config_.flag("parallel_attn") &&
                         config_.count_or("num_ln_in_parallel_attn", 2, is_new_falcon() ? 2 : 1) == 1;
    shape_.is_parallel = config_.flag("parallel_attn") || config_.flag("use_parallel_residual");
    shape_.longest_context = if_stated(config_.count_or("max_position_embeddings", length_limit, 0));

    is_gated_ = !is_classic();
    std::optional<Setting> name = config_.value("feed_forward_proj");
    if (name) {
      is_gated_ = name->text.starts_with("gated-");
      name->text.erase(0, name->text.find('-') + 1);
    } else if (name = config_.value("hidden_activation"); !name) {
      name = config_.value("hidden_act");
    }
    if (!name) return;
    const std::size_t choice = parse_choice(*name, {"relu", "relu2", "silu", "swish", "gelu", "gelu_new",
                                                    "gelu_fast", "gelu_pytorch_tanh", "quick_gelu"});
    shape_.activation = choice < 2 ? Activation::Relu : choice < 4 ? Activation::Silu : Activation::Gelu;
  }

  void read_image() {
    Transformer::Image& image = shape_.image.emplace();
    image = {config_.count("image_size", 1 << 14), config_.count("patch_size", 1 << 10),
             config_.count("num_channels", 1 << 10), !shape_.embedding_norm};
    if (image.patch > image.side)
      throw InputError(config_.where("patch_size"), "a patch is larger than the image");
    shape_.positions = image.tokens();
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
    if (config_.has("vision")) return read_image();
    shape_.vocabulary = config_.count("vocab_size", vocabulary_limit);
    shape_.embedding_scheme = quantisation_.scheme_of(ModuleKind::Table, modules_.table());
    if (class_.has_lm_head) read_lm_head();
    shape_.embedding_width = if_stated(config_.count_or("word_embed_proj_dim", width_limit, 0));
    shape_.token_types = config_.count_or("type_vocab_size", width_limit, 0, 0);
    if (const std::int64_t buckets = config_.count_or("relative_attention_num_buckets", width_limit, 0);
        buckets > 0)
      shape_.relative_position_biases = buckets * config_.count("num_attention_heads", head_limit);
    if (config_.has("positions"))
      shape_.positions = config_.count("max_position_embeddings", vocabulary_limit) +
                         (config_.has("spare_positions") ? 2 : 0);
  }

  std::int64_t read_kv_heads(std::int64_t heads) {
    if (config_.reads("multi_query") && !is_new_falcon()) return config_.flag("multi_query") ? 1 : heads;
    const std::int64_t kv_heads = config_.count_or("num_key_value_heads", head_limit, 0);
    if (kv_heads == 0 && config_.reads("num_key_value_heads"))
      config_.assume("num_key_value_heads", std::to_string(heads));
    if (kv_heads > 0 && heads % kv_heads != 0)
      throw InputError(config_.where("num_attention_heads"),
                       fmt::format("{} heads cannot share {} KV heads evenly", heads, kv_heads),
                       "make 'num_key_value_heads' divide it");
    return kv_heads > 0 ? kv_heads : heads;
  }

  /// The head dimensions that RoPE rotates, rounded to whole pairs; none if it rotates them all.
  std::optional<std::int64_t> read_rotated_part(std::int64_t head_dim) {
    const std::optional<Setting> factor = config_.value("partial_rotary_factor");
    if (!factor) return std::nullopt;
    const double share = parse_number(factor->text, factor->where);
    if (share < 0 || share > 1)
      throw InputError(factor->where, fmt::format("'{}' must be from 0 to 1", factor->path));
    if (share == 1) return std::nullopt;
    return 2 * std::max<std::int64_t>(1, std::llround(share * head_dim / 2));
  }

  void check_rotated(std::int64_t elements, bool rotates, std::string_view key) const {
    if (elements == 0 || (rotates && elements % 2 != 0))
      throw InputError(config_.where(key),
                       fmt::format("heads of {} elements cannot be rotated in pairs", elements),
                       "give an even size");
  }

  Block read_attention() {
    const std::int64_t heads = config_.count("num_attention_heads", head_limit);
    const bool output_bias = config_.flag("attention_bias", has_biases());
    const bool qkv_bias = config_.flag("qkv_bias", output_bias || config_.has("qkv_bias"));
    if (config_.has("latent")) {
      LatentAttention latent{heads,
                             config_.count("qk_nope_head_dim", head_limit),
                             config_.count("qk_rope_head_dim", head_limit),
                             config_.count("v_head_dim", head_limit),
                             config_.count("kv_lora_rank", width_limit),
                             if_stated(config_.count_or("q_lora_rank", width_limit, 0, 0)),
                             qkv_bias,
                             output_bias};
      check_rotated(latent.rotary_dim, true, "qk_rope_head_dim");
      return latent;
    }
    Attention block{
        .heads = heads, .kv_heads = read_kv_heads(heads), .qkv_bias = qkv_bias, .output_bias = output_bias};
    block.head_dim = config_.count_or("head_dim", head_limit, shape_.width / heads);
    block.rotates = shape_.positions == 0 && !config_.has("no_rope") && !config_.flag("alibi");
    block.rotary_dim = read_rotated_part(block.head_dim);
    block.qk_norm = config_.has("qk_norm");
    block.has_gate = config_.flag("attn_output_gate");
    block.has_sinks = config_.has("sinks");
    check_rotated(block.head_dim, block.rotates, "head_dim");
    return block;
  }

  LinearAttention read_linear() {
    return {config_.count("linear_num_value_heads", head_limit),
            config_.count("linear_num_key_heads", head_limit),
            config_.count("linear_key_head_dim", head_limit),
            config_.count("linear_value_head_dim", head_limit), config_.count("linear_conv_kernel_dim", 64)};
  }

  void set_window(Attention& block, LayerType type) {
    if (type == LayerType::Sliding) block.window = if_stated(read_window());
    if (type == LayerType::Chunked)
      block.window = if_stated(config_.count_or("attention_chunk_size", length_limit, 0));
    block.is_chunked = type == LayerType::Chunked;
    if (!block.window || !is_bidirectional()) return;
    block.window.reset();
    drops_windows_ = true;
  }

  std::int64_t read_window() {
    const bool slides =
        config_.has("windows") || (config_.has("switched_windows") && config_.flag("use_sliding_window"));
    return slides ? config_.count_or("sliding_window", length_limit, 0, 0) : 0;
  }

  /// One layer's entry in a per-layer list; null if the config has no such list.
  const Node* listed(std::string_view key, std::int64_t layer, std::int64_t layers) const {
    const Node* list = config_.list(key);
    if (list == nullptr || list->children.empty()) return nullptr;
    if (std::ssize(list->children) < layers)
      throw InputError(list->where,
                       fmt::format("'{}' lists {} layers of {}", key, list->children.size(), layers));
    return &list->children[layer];
  }

  LayerType type_of(std::int64_t layer, std::int64_t layers) {
    if (const Node* type = listed("layer_types", layer, layers))
      return parse_enum<LayerType>({"layer_types", type->scalar(), type->where, type->where});
    if (const Node* rotates = listed("no_rope_layers", layer, layers))
      return rotates->scalar() == "0" ? LayerType::Full : LayerType::Chunked;
    for (const auto& [key, type] : {std::pair{"full_attention_interval", LayerType::Linear},
                                    {"no_rope_layer_interval", LayerType::Chunked},
                                    {"sliding_window_pattern", LayerType::Sliding}})
      if (const std::int64_t period = config_.count_or(key, layer_limit, 0); period > 0)
        return (layer + 1) % period == 0 ? LayerType::Full : type;
    if (read_window() == 0) return LayerType::Full;
    const std::int64_t bound = config_.count_or("max_window_layers", layer_limit, 0, 0);
    const bool slides = config_.has("alternate_windows") ? layer < bound && layer % 2 == 0 : layer >= bound;
    return slides ? LayerType::Sliding : LayerType::Full;
  }

  Mlp read_mlp_style() {
    return {.is_gated = is_gated_,
            .has_bias = config_.flag("mlp_bias", config_.has("mlp_bias") || has_biases())};
  }

  Mlp read_dense() {
    Mlp mlp = read_mlp_style();
    const char* key = config_.reads("intermediate_size_mlp") ? "intermediate_size_mlp" : "intermediate_size";
    if (is_classic() && !config_.value(key)) {
      config_.assume(key, std::to_string(mlp.width = 4 * shape_.width));
    } else {
      mlp.width = config_.count(key, 4 * width_limit);
    }
    return mlp;
  }

  Moe read_moe() {
    Moe moe{.is_gated = is_gated_, .shared_has_bias = read_mlp_style().has_bias};
    moe.has_bias = config_.has("expert_biases");
    moe.experts = config_.count("num_local_experts", expert_limit);
    moe.top_k = config_.count("num_experts_per_tok", moe.experts);
    moe.width = config_.count(
        config_.reads("moe_intermediate_size") ? "moe_intermediate_size" : "intermediate_size", width_limit);
    const std::int64_t shared =
        config_.count_or("n_shared_experts", 64, config_.has("shared_expert") ? 1 : 0, 0);
    moe.shared_width =
        config_.count_or("shared_expert_intermediate_size", width_limit, shared * moe.width, 0);
    moe.shared_is_weighted = config_.has("weighted_shared") && moe.shared_width > 0;
    return moe;
  }

  std::vector<bool> find_moe_layers(std::int64_t layers) {
    std::vector<bool> is_moe(layers);
    if (!config_.has("experts")) {
      if (const Node* experts = config_.given("num_local_experts"); is_set(experts) && experts->text != "1")
        throw InputError(
            config_.where("num_local_experts"),
            fmt::format("the {} family has no experts, so this is some other model", model_.family));
      return is_moe;
    }
    if (config_.count_or("num_local_experts", expert_limit, 0, 0) == 0) return is_moe;
    const std::int64_t first = config_.count_or("first_k_dense_replace", layer_limit, 0, 0);
    const std::int64_t frequency = config_.count_or("moe_layer_freq", layer_limit, 1);
    const std::int64_t step = config_.count_or("decoder_sparse_step", layer_limit, 1);
    const bool is_listed = config_.list("moe_layers") != nullptr;
    for (std::int64_t layer = first; layer < layers; ++layer)
      is_moe[layer] = !is_listed && layer % frequency == 0 && (layer + 1) % step == 0;
    for (const auto& [key, has_experts] : {std::pair{"moe_layers", true}, {"mlp_only_layers", false}})
      if (const Node* list = config_.list(key))
        for (const Node& entry : list->list())
          if (const std::int64_t layer =
                  parse_count({key, entry.scalar(), entry.where, entry.where}, 0, layer_limit);
              layer < layers)
            is_moe[layer] = has_experts;
    return is_moe;
  }

  /// A layer's experts run as one grouped matmul, so they must be quantised alike.
  QuantScheme scheme_of_experts(const ModuleNames::Layer& layer, Matrix matrix, std::int64_t experts) {
    const auto of = [&](std::int64_t expert) {
      return quantisation_.scheme_of(ModuleKind::Expert,
                                     modules_.expert(layer, matrix, expert, quantisation_.has_mlx_names));
    };
    const QuantScheme first = of(0);
    for (std::int64_t expert = 1; quantisation_.names_single_experts() && expert < experts; ++expert)
      if (of(expert) != first)
        throw InputError(
            quantisation_.where,
            fmt::format("experts 0 and {} of layer {} are quantised differently, which is not modelled",
                        expert, layer.index),
            "give all the experts of a layer one scheme");
    return first;
  }

  QuantSchemes read_schemes(const ModuleNames::Layer& layer, const std::vector<Matrix>& matrices,
                            std::int64_t experts = 0) {
    QuantSchemes schemes;
    if (!quantisation_.has_weights()) return schemes;
    for (const Matrix matrix : matrices) {
      const bool is_routed =
          experts > 0 && (matrix == Matrix::Gate || matrix == Matrix::Up || matrix == Matrix::Down);
      const QuantScheme scheme =
          is_routed
              ? scheme_of_experts(layer, matrix, experts)
              : quantisation_.scheme_of(matrix == Matrix::Router ? ModuleKind::Router : ModuleKind::Linear,
                                        modules_.matrix(layer, matrix));
      if (scheme.format.has_value()) schemes[matrix] = scheme;
    }
    return schemes;
  }

  LayerStack read_stack(std::int64_t layers, Stack which) {
    const Block attention = read_attention();
    const std::vector<bool> is_moe = find_moe_layers(layers);
    const auto mixed = std::ranges::count(is_moe, true);
    const Mlp dense = mixed < layers ? read_dense() : Mlp{};
    const Moe moe = mixed > 0 ? read_moe() : Moe{};
    if (3.0 * layers * shape_.width * std::max(dense.width, moe.width * moe.experts) > parameter_limit)
      throw InputError(config_.where("hidden_size"),
                       fmt::format("the model has over {:g} parameters", parameter_limit));
    LayerStack stack;
    for (std::int64_t layer = 0; layer < layers; ++layer) {
      const LayerType type = type_of(layer, layers);
      std::vector<Block> blocks{type == LayerType::Linear ? read_linear() : attention};
      if (auto* own = std::get_if<Attention>(&blocks[0])) {
        set_window(*own, type);
        if (which == Stack::CrossDecoder)
          blocks.emplace_back(CrossAttention{own->heads, own->kv_heads, own->head_dim, own->output_bias});
      }
      blocks.push_back(is_moe[layer] ? Block(moe) : dense);
      for (Block& block : blocks) {
        const ModuleNames::Layer names{which, layer, std::holds_alternative<LinearAttention>(block)};
        const std::int64_t experts = std::holds_alternative<Moe>(block) ? moe.experts : 0;
        std::visit([&](auto& each) { each.schemes = read_schemes(names, each.matrices(), experts); }, block);
      }
      stack.add(blocks);
    }
    return stack;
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
    if (!config_.assumed().empty())
      note(fmt::format("leaves these out, so they are as usual in its family: {}.",
                       fmt::join(config_.assumed(), ", ")));
    if (const std::vector<std::string> unread = config_.unread(); !unread.empty())
      note(fmt::format("has keys that a {} model does not read, so they have no effect: {}.", model_.family,
                       fmt::join(unread, ", ")));
    if (drops_windows_) note("attends both ways within windows, which are timed as full attention.");
    if (config_.is_nested())
      note("has other parts, such as a vision tower; only its language model is taken.");
    if (shape_.prediction_layers > 0)
      note("has multi-token prediction layers, which count only with 'draft.model: self'.");
    if (!class_.has_lm_head && !config_.has("encoder") && !config_.has("vision"))
      note(fmt::format("is a {}, so it has no LM head{}.", class_.name,
                       class_.is_encoder_only ? " and no decoder" : ""));
    if (const std::string summary = quantisation_.summary(shape_.schemes()); !summary.empty()) note(summary);
    for (const std::string& remark : quantisation_.notes) note(remark);
  }

  const SourceFile& file_;
  ConfigReader config_;
  ModelClass class_ = read_model_class(config_);
  Quantisation quantisation_;
  ModuleNames modules_{config_.family().modules, config_.is_nested(), class_.is_bare};
  bool is_gated_ = true;
  /// The attention kernels have windows only where attention is causal.
  bool drops_windows_ = false;
  Transformer shape_;
  Model model_;
};

}  // namespace

Model parse_hugging_face(const SourceFile& file) { return Importer(file).read(); }

}  // namespace tcosim::workload
