#include "tcosim/importers/hugging_face.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/importers/config_reader.hpp"
#include "tcosim/importers/quantisation.hpp"

namespace tcosim {
namespace {

constexpr std::int64_t layer_limit = 10'000;
constexpr std::int64_t width_limit = 1 << 19;
constexpr std::int64_t head_limit = 1 << 12;
constexpr std::int64_t vocabulary_limit = 1 << 24;
constexpr std::int64_t length_limit = std::int64_t{1} << 32;
constexpr double parameter_limit = 1e15;

enum class LayerType : std::uint8_t { Full, Sliding, Chunked, Linear };
constexpr auto names_of(LayerType /*unused*/) {
  return name_list("full_attention", "sliding_attention", "chunked_attention", "linear_attention");
}

class Importer {
 public:
  explicit Importer(const SourceFile& file) : config_(file) {
    // Every model's file has the same name, so its folder says more.
    const std::filesystem::path path = std::filesystem::absolute(file.name).lexically_normal();
    model_.name = (path.filename() == "config.json" ? path.parent_path().filename() : path.stem()).string();
    model_.family = config_.type();
  }

  Model read() {
    shape_.width = config_.count("hidden_size", width_limit);
    const std::int64_t layers = config_.count("num_hidden_layers", layer_limit);
    for (const char* key : {"quantization", "quantization_config"})
      if (const Node* given = config_.node(key, true)) quantisation_ = read_quantisation(*given, layers);
    model_.cache = quantisation_.cache;
    model_.products = quantisation_.products;
    read_structure();
    read_ends();
    const bool has_encoder =
        config_.has("encoder") || config_.has("vision") || config_.has("encoder_decoder");
    (has_encoder ? shape_.encoder : shape_.decoder) = read_stack(layers);
    if (config_.has("encoder_decoder"))
      shape_.decoder = read_stack(config_.count_or("num_decoder_layers", layer_limit, layers));
    read_dtype();
    note_assumptions();
    model_.transformer = std::make_shared<Transformer>(std::move(shape_));
    return std::move(model_);
  }

 private:
  void note(const std::string& text) { model_.assumptions.push_back(model_.name + " " + text); }

  bool is_classic() const { return config_.has("classic"); }
  /// Falcon's later layout, which overrides `multi_query`.
  bool is_new_falcon() { return config_.flag("new_decoder_architecture"); }

  void read_structure() {
    shape_.layer_norms = is_classic();
    shape_.post_norms = config_.has("post_norms");
    shape_.embedding_norm = config_.has("embedding_norm");
    shape_.final_norm = !config_.has("no_final_norm") && config_.flag("do_layer_norm_before", true);
    shape_.trains_with_dropout = config_.has("dropout");
    shape_.shares_norm = config_.flag("parallel_attn") &&
                         config_.count_or("num_ln_in_parallel_attn", 2, is_new_falcon() ? 2 : 1) == 1;
    shape_.is_parallel = config_.flag("parallel_attn") || config_.flag("use_parallel_residual");
    shape_.longest_context = config_.count_or("max_position_embeddings", length_limit, 0);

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
    Transformer::Image& image = shape_.image;
    image = {config_.count("image_size", 1 << 14), config_.count("patch_size", 1 << 10),
             config_.count("num_channels", 1 << 10), !shape_.embedding_norm};
    if (image.patch > image.side)
      throw InputError(config_.where("patch_size"), "a patch is larger than the image");
    shape_.positions = image.tokens();
    if (!config_.has("pooler")) shape_.pooled_width = config_.count_or("projection_dim", width_limit, 0);
  }

  void read_ends() {
    if (config_.has("pooler")) {
      shape_.pooled_width = config_.count_or("pooler_output_size", width_limit, shape_.width);
      shape_.pooled_has_bias = true;
    }
    if (config_.has("vision")) return read_image();
    shape_.vocabulary = config_.count("vocab_size", vocabulary_limit);
    shape_.tied_embeddings = config_.flag("tie_word_embeddings");
    shape_.table_width = config_.count_or("word_embed_proj_dim", width_limit, 0);
    shape_.token_types = config_.count_or("type_vocab_size", width_limit, 0, 0);
    shape_.distance_buckets = config_.count_or("relative_attention_num_buckets", width_limit, 0);
    if (config_.has("positions"))
      shape_.positions = config_.count("max_position_embeddings", vocabulary_limit) +
                         (config_.has("spare_positions") ? 2 : 0);
  }

  std::int64_t read_kv_heads(std::int64_t heads) {
    if (config_.value("multi_query") && !is_new_falcon()) return config_.flag("multi_query") ? 1 : heads;
    const std::int64_t kv_heads = config_.count_or("num_key_value_heads", head_limit, 0);
    if (kv_heads == 0 && is_gated_) config_.assume("num_key_value_heads", std::to_string(heads));
    if (kv_heads > 0 && heads % kv_heads != 0)
      throw InputError(config_.where("num_attention_heads"),
                       fmt::format("{} heads cannot share {} KV heads evenly", heads, kv_heads),
                       "make 'num_key_value_heads' divide it");
    return kv_heads > 0 ? kv_heads : heads;
  }

  Mixer read_attention() {
    Mixer mixer{.heads = config_.count("num_attention_heads", head_limit)};
    const bool is_latent = config_.has("latent");
    if (is_latent) {
      mixer.kind = Mixing::Latent;
      mixer.kv_heads = 1;
      mixer.head_dim = config_.count("qk_nope_head_dim", head_limit);
      mixer.rotary_dim = config_.count("qk_rope_head_dim", head_limit);
      mixer.value_dim = config_.count("v_head_dim", head_limit);
      mixer.kv_rank = config_.count("kv_lora_rank", width_limit);
      mixer.query_rank = config_.count_or("q_lora_rank", width_limit, 0, 0);
    } else {
      mixer.kv_heads = read_kv_heads(mixer.heads);
      mixer.head_dim = config_.count_or("head_dim", head_limit, shape_.width / mixer.heads);
      mixer.rotates = shape_.positions == 0 && !config_.has("no_rope") && !config_.flag("alibi");
      mixer.output_bias = config_.flag("attention_bias", config_.has("biases"));
      mixer.qkv_bias = config_.flag("qkv_bias", mixer.output_bias || config_.has("qkv_bias"));
      mixer.qk_norm = config_.has("qk_norm");
      mixer.has_gate = config_.flag("attn_output_gate", config_.has("gated_attention"));
      mixer.has_sinks = config_.has("sinks");
    }
    const std::int64_t rotated = is_latent ? mixer.rotary_dim : mixer.head_dim;
    if (rotated == 0 || (mixer.rotates && rotated % 2 != 0))
      throw InputError(config_.where(is_latent ? "qk_rope_head_dim" : "head_dim"),
                       fmt::format("heads of {} elements cannot be rotated in pairs", rotated),
                       "give an even size");
    return mixer;
  }

  Mixer read_linear() {
    return {.kind = Mixing::Linear,
            .heads = config_.count("linear_num_value_heads", head_limit),
            .kv_heads = config_.count("linear_num_key_heads", head_limit),
            .head_dim = config_.count("linear_key_head_dim", head_limit),
            .value_dim = config_.count("linear_value_head_dim", head_limit),
            .taps = config_.count("linear_conv_kernel_dim", 64)};
  }

  std::int64_t read_window() {
    const bool slides =
        config_.has("windows") || (config_.has("switched_windows") && config_.flag("use_sliding_window"));
    return slides ? config_.count_or("sliding_window", length_limit, 0, 0) : 0;
  }

  /// The entry for a layer of a list that has one for each; null if there is no such list.
  const Node* listed(std::string_view key, std::int64_t layer, std::int64_t layers) const {
    const Node* list = config_.node(key);
    if (list == nullptr || list->list().empty()) return nullptr;
    if (std::ssize(list->children) < layers)
      throw InputError(list->where,
                       fmt::format("'{}' lists {} layers of {}", key, list->children.size(), layers));
    return &list->children[layer];
  }

  LayerType type_of(std::int64_t layer, std::int64_t layers) {
    if (const Node* type = listed("layer_types", layer, layers))
      return static_cast<LayerType>(
          parse_choice({"layer_types", type->scalar(), type->where, type->where}, all_names<LayerType>()));
    if (const Node* rotates = listed("no_rope_layers", layer, layers))
      return rotates->scalar() == "0" ? LayerType::Full : LayerType::Chunked;
    for (const auto& [key, type] : {std::pair{"full_attention_interval", LayerType::Linear},
                                    {"no_rope_layer_interval", LayerType::Chunked},
                                    {"sliding_window_pattern", LayerType::Sliding}})
      if (const std::int64_t period = config_.count_or(key, layer_limit, 0); period > 0)
        return (layer + 1) % period == 0 ? LayerType::Full : type;
    const bool slides =
        read_window() > 0 && layer >= config_.count_or("max_window_layers", layer_limit, 0, 0);
    return slides ? LayerType::Sliding : LayerType::Full;
  }

  Mlp read_dense() {
    Mlp mlp{.is_gated = is_gated_,
            .has_bias = config_.flag("mlp_bias", config_.has("mlp_bias") || config_.has("biases"))};
    if (is_classic()) mlp.has_bias |= config_.flag("attention_bias");
    mlp.width = config_.count_or("intermediate_size_mlp", width_limit, 0);
    if (mlp.width > 0) return mlp;
    if (is_classic() && config_.node("intermediate_size") == nullptr) {
      config_.assume("intermediate_size", std::to_string(mlp.width = 4 * shape_.width));
    } else if (config_.node("moe_intermediate_size") == nullptr ||
               config_.node("intermediate_size") != nullptr) {
      mlp.width = config_.count("intermediate_size", 4 * width_limit);
    }
    return mlp;
  }

  Mlp read_mixture(Mlp mlp) {
    mlp.experts = config_.count("num_local_experts", 1 << 16);
    mlp.chosen = config_.count("num_experts_per_tok", mlp.experts);
    mlp.width = config_.count(
        config_.node("moe_intermediate_size") != nullptr ? "moe_intermediate_size" : "intermediate_size",
        width_limit);
    const std::int64_t shared =
        config_.count_or("n_shared_experts", 64, config_.has("shared_expert") ? 1 : 0, 0);
    mlp.shared_width =
        config_.count_or("shared_expert_intermediate_size", width_limit, shared * mlp.width, 0);
    mlp.shared_is_weighted = config_.has("weighted_shared") && mlp.shared_width > 0;
    return mlp;
  }

  std::vector<bool> find_mixtures(std::int64_t layers) {
    std::vector<bool> mixtures(layers);
    if (!config_.has("experts")) {
      if (config_.count_or("num_local_experts", width_limit, 0, 0) > 1)
        throw InputError(
            config_.where("num_local_experts"),
            fmt::format("the {} family has no experts, so this is some other model", model_.family));
      return mixtures;
    }
    const std::int64_t first = config_.count_or("first_k_dense_replace", layer_limit, 0, 0);
    const std::int64_t frequency = config_.count_or("moe_layer_freq", layer_limit, 1);
    const std::int64_t step = config_.count_or("decoder_sparse_step", layer_limit, 1);
    const bool is_listed = config_.node("moe_layers") != nullptr;
    for (std::int64_t layer = first; layer < layers; ++layer)
      mixtures[layer] = !is_listed && layer % frequency == 0 && (layer + 1) % step == 0;
    for (const auto& [key, is_mixture] : {std::pair{"moe_layers", true}, {"mlp_only_layers", false}})
      if (const Node* list = config_.node(key))
        for (const Node& entry : list->list())
          if (const std::int64_t layer =
                  parse_count({key, entry.scalar(), entry.where, entry.where}, 0, layer_limit);
              layer < layers)
            mixtures[layer] = is_mixture;
    return mixtures;
  }

  /// Families name the same module differently.
  const WeightFormat* format_of(std::int64_t layer, std::initializer_list<std::string_view> modules) const {
    if (quantisation_.groups.empty()) return nullptr;
    std::vector<std::string> names;
    for (const std::string_view module : modules)
      for (const std::string_view root : {"model", "language_model.model", "model.language_model"})
        names.push_back(fmt::format("{}.layers.{}.{}", root, layer, module));
    return quantisation_.format_of(names);
  }

  LayerStack read_stack(std::int64_t layers) {
    const Mixer attention = read_attention();
    const Mlp dense = read_dense();
    const std::vector<bool> mixtures = find_mixtures(layers);
    const Mlp mixture = config_.has("experts") ? read_mixture(dense) : dense;
    const Mlp& widest = mixture.experts > 0 ? mixture : dense;
    if (3.0 * layers * shape_.width * widest.width * std::max<std::int64_t>(widest.experts, 1) >
        parameter_limit)
      throw InputError(config_.where("hidden_size"),
                       fmt::format("the model has over {:g} parameters", parameter_limit));
    LayerStack stack;
    for (std::int64_t layer = 0; layer < layers; ++layer) {
      const LayerType type = type_of(layer, layers);
      Mixer mixer = type == LayerType::Linear ? read_linear() : attention;
      if (type == LayerType::Sliding) mixer.window = read_window();
      if (type == LayerType::Chunked)
        mixer.window = config_.count_or("attention_chunk_size", length_limit, 0);
      mixer.is_chunked = type == LayerType::Chunked;
      mixer.format =
          format_of(layer, {type == LayerType::Linear ? "linear_attn.out_proj" : "self_attn.o_proj"});
      Mlp mlp = mixtures[layer] ? mixture : dense;
      if (mlp.width == 0) config_.count("intermediate_size", width_limit);
      mlp.format = mixtures[layer]
                       ? format_of(layer, {"mlp.experts.0.down_proj", "feed_forward.experts.0.down_proj",
                                           "block_sparse_moe.experts.0.w2"})
                       : format_of(layer, {"mlp.down_proj", "feed_forward.down_proj"});
      if (mlp.shared_width > 0)
        mlp.shared_format = format_of(layer, {"mlp.shared_experts.down_proj", "mlp.shared_expert.down_proj",
                                              "feed_forward.shared_expert.down_proj"});
      stack.add(mixer, mlp);
    }
    return stack;
  }

  void read_dtype() {
    const std::optional<Setting> name = config_.value("dtype", true);
    if (!name) return config_.assume("dtype", "bfloat16");
    const std::size_t choice = parse_choice(*name, {"bfloat16", "float16", "float32", "float8_e4m3fn"});
    if (choice == 1) model_.dtype = ElementType::Fp16;
    if (choice == 2)
      note("is saved in fp32, but taken in bf16, as it is usually run; the key 'dtype' changes that.");
  }

  void note_assumptions() {
    if (!config_.assumed().empty())
      note(fmt::format("leaves these out, so they are as usual in its family: {}.",
                       fmt::join(config_.assumed(), ", ")));
    if (config_.is_nested())
      note("has other parts, such as a vision tower; only its language model is taken.");
    if (config_.count_or("num_nextn_predict_layers", layer_limit, 0, 0) +
            config_.count_or("mtp_num_hidden_layers", layer_limit, 0, 0) >
        0)
      note("has extra prediction layers, which are left out.");
    // The same body with a classifier on top is another computation.
    const Node* classes = config_.node("architectures", true);
    if (classes == nullptr || classes->list().empty()) return;
    const std::string& name = classes->list().front().scalar();
    const auto is_usual = [&](std::string_view end) { return name.ends_with(end); };
    if (shape_.decoder.layers > 0
            ? std::ranges::none_of(std::array{"ForCausalLM", "LMHeadModel", "ForConditionalGeneration"},
                                   is_usual)
            : name.find("For") != std::string::npos)
      note(fmt::format("is a {}; it is taken as a plain {} model.", name, model_.family));
  }

  ConfigReader config_;
  Quantisation quantisation_;
  bool is_gated_ = true;
  Transformer shape_;
  Model model_;
};

}  // namespace

Model parse_hugging_face(const SourceFile& file) { return Importer(file).read(); }

}  // namespace tcosim
