#include "tcosim/importers/hugging_face.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/base/setting.hpp"

namespace tcosim {
namespace {

constexpr std::int64_t layer_limit = 10'000;
constexpr std::int64_t width_limit = 1 << 20;
constexpr std::int64_t head_limit = 1 << 12;
constexpr std::int64_t vocabulary_limit = 1 << 24;

enum class Windows : std::uint8_t { Never, EveryLayer, Switched };

/// What a family's model class does, which its files do not say.
struct Family {
  std::string_view type;
  Windows windows = Windows::Never;
  bool always_qkv_bias = false;
  bool reads_attention_bias = false;
  bool reads_mlp_bias = false;
  bool qk_norm = false;
  /// For absent keys. 0 derives the value from the width and heads.
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
};

constexpr auto families = std::to_array<Family>({
    {.type = "llama", .reads_attention_bias = true, .reads_mlp_bias = true},
    {.type = "mistral", .windows = Windows::EveryLayer, .kv_heads = 8},
    {.type = "qwen2", .windows = Windows::Switched, .always_qkv_bias = true, .kv_heads = 32},
    {.type = "qwen3",
     .windows = Windows::Switched,
     .reads_attention_bias = true,
     .qk_norm = true,
     .kv_heads = 32,
     .head_dim = 128},
});

class ConfigReader {
 public:
  explicit ConfigReader(const SourceFile& file) : root_(parse_yaml(file)) {
    // Every model's file has the same name, so its folder says more.
    const std::filesystem::path path = std::filesystem::absolute(file.name).lexically_normal();
    model_.name = (path.filename() == "config.json" ? path.parent_path().filename() : path.stem()).string();
  }

  Decoder read() {
    const Family& family = find_family();
    model_.family = family.type;
    check_head(family);
    read_sizes(family);
    read_windows(family);
    model_.tied_embeddings = flag("tie_word_embeddings");
    model_.output_bias = family.reads_attention_bias && flag("attention_bias");
    model_.qkv_bias = family.always_qkv_bias || model_.output_bias;
    model_.mlp_bias = family.reads_mlp_bias && flag("mlp_bias");
    model_.qk_norm = family.qk_norm;
    read_activation();
    read_dtype();
    return std::move(model_);
  }

 private:
  /// Null means the same as absent here.
  const Node* given(std::string_view key) const {
    const Node* node = root_.find(key);
    return node == nullptr || node->kind == Node::Kind::Null ? nullptr : node;
  }

  std::int64_t count(std::string_view key, std::int64_t most) const {
    return parse_count(setting_of(root_.at(key)), 1, most);
  }

  std::int64_t count_or(std::string_view key, std::int64_t most, std::int64_t fallback) {
    if (given(key) != nullptr) return count(key, most);
    model_.assumptions.push_back(
        fmt::format("{} gives no {}, so it is taken as {}.", model_.name, key, fallback));
    return fallback;
  }

  bool flag(std::string_view key) const {
    return given(key) != nullptr && parse_flag(setting_of(*given(key)));
  }

  const Family& find_family() const {
    const Node& type = root_.at("model_type");
    const auto* family = std::ranges::find(families, lower_case(type.scalar()), &Family::type);
    if (family != families.end()) return *family;
    std::vector<std::string_view> known;
    known.reserve(families.size());
    for (const Family& each : families) known.push_back(each.type);
    throw InputError(type.where, fmt::format("the model family '{}' is not understood", type.text),
                     fmt::format("'model_type' may be {}", fmt::join(known, ", ")));
  }

  /// The same body with a classifier on top, or with code of its own, is another computation.
  void check_head(const Family& family) {
    const Node* classes = given("architectures");
    if (classes == nullptr || classes->list().empty()) return;
    const Node& name = classes->list().front();
    if (!lower_case(name.scalar()).ends_with("forcausallm"))
      model_.assumptions.push_back(fmt::format("{} is a {}; it is taken as a plain {} language model.",
                                               model_.name, name.text, family.type));
  }

  void read_sizes(const Family& family) {
    for (const std::string_view key : {"num_local_experts", "num_experts", "n_routed_experts"})
      if (const Node* experts = given(key);
          experts != nullptr && parse_count(setting_of(*experts), 0, width_limit) > 1)
        throw InputError(experts->key_where, "mixtures of experts are not understood", "give a dense model");
    model_.layers = count("num_hidden_layers", layer_limit);
    model_.width = count("hidden_size", width_limit);
    model_.heads = count("num_attention_heads", head_limit);
    model_.mlp_width = count("intermediate_size", width_limit);
    model_.vocabulary = count("vocab_size", vocabulary_limit);
    const bool has_own_default = family.kv_heads > 0 && root_.find("num_key_value_heads") == nullptr;
    model_.kv_heads =
        count_or("num_key_value_heads", head_limit, has_own_default ? family.kv_heads : model_.heads);
    if (model_.heads % model_.kv_heads != 0)
      throw InputError(root_.at("num_attention_heads").where,
                       fmt::format("{} heads cannot share {} KV heads evenly", model_.heads, model_.kv_heads),
                       "make 'num_key_value_heads' divide it");
    model_.head_dim = model_.width / model_.heads;
    if (given("head_dim") != nullptr || family.head_dim > 0)
      model_.head_dim = count_or("head_dim", head_limit, family.head_dim);
    if (model_.head_dim == 0 || model_.head_dim % 2 != 0)
      throw InputError((given("head_dim") != nullptr ? root_.at("head_dim") : root_.at("hidden_size")).where,
                       fmt::format("heads of {} elements cannot be rotated in pairs", model_.head_dim),
                       "give an even 'head_dim'");
    if (given("max_position_embeddings") != nullptr)
      model_.longest_context = count("max_position_embeddings", std::int64_t{1} << 40);
  }

  void read_windows(const Family& family) {
    constexpr std::int64_t usual_window = 4096;
    constexpr std::int64_t usual_full_layers = 28;
    if (family.windows == Windows::Never ||
        (family.windows == Windows::Switched && !flag("use_sliding_window")))
      return;
    if (root_.find("sliding_window") != nullptr && given("sliding_window") == nullptr) return;
    model_.window = count_or("sliding_window", std::int64_t{1} << 40, usual_window);
    model_.windowed_layers = model_.layers;
    if (const Node* types = given("layer_types")) {
      if (std::ssize(types->list()) != model_.layers)
        throw InputError(types->where, fmt::format("'layer_types' lists {} layers of {}",
                                                   types->list().size(), model_.layers));
      for (const Node& type : types->list())
        if (parse_choice({types->key, type.scalar(), type.where, type.where},
                         {"full_attention", "sliding_attention"}) == 0)
          --model_.windowed_layers;
    } else if (family.windows == Windows::Switched) {
      const Node* full = given("max_window_layers");
      model_.windowed_layers -=
          std::min(model_.layers,
                   full == nullptr ? usual_full_layers : parse_count(setting_of(*full), 0, layer_limit));
    }
  }

  void read_activation() {
    const Node* name = given("hidden_act");
    if (name == nullptr) return;
    const std::size_t choice =
        parse_choice(setting_of(*name), {"relu", "silu", "swish", "gelu", "gelu_new", "gelu_pytorch_tanh"});
    model_.activation = choice == 0 ? Activation::Relu : choice <= 2 ? Activation::Silu : Activation::Gelu;
  }

  void read_dtype() {
    constexpr std::array types{ElementType::Bf16, ElementType::Fp16, ElementType::Fp32};
    const Node* name = given("dtype") != nullptr ? given("dtype") : given("torch_dtype");
    if (name != nullptr) {
      model_.dtype = types.at(parse_choice(setting_of(*name), {"bfloat16", "float16", "float32"}));
    } else {
      model_.assumptions.push_back(fmt::format("{} gives no dtype, so it is taken as bf16.", model_.name));
    }
    if (given("quantization_config") != nullptr)
      model_.assumptions.push_back(
          fmt::format("{} is quantised, which is not modelled: these figures are for the unquantised model.",
                      model_.name));
  }

  Node root_;
  Decoder model_;
};

}  // namespace

Decoder parse_hugging_face(const SourceFile& file) { return ConfigReader(file).read(); }

Decoder load_model(const Reference& reference) {
  return parse_hugging_face(open_source(Shelf::Model, reference));
}

}  // namespace tcosim
