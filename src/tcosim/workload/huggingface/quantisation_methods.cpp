#include "tcosim/workload/huggingface/quantisation_methods.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/workload/huggingface/config_reader.hpp"

namespace tcosim::workload {
namespace {

using enum ElementType;
using Kinds = std::set<ModuleKind>;

constexpr int group_limit = 1 << 16;

Kinds layer_kinds() { return {ModuleKind::Linear, ModuleKind::Expert}; }
/// Servers keep routers unquantised, unless a checkpoint names one exactly.
Kinds all_but_routers() {
  return {ModuleKind::Linear, ModuleKind::Expert, ModuleKind::Table, ModuleKind::Head};
}
Kinds all_kinds() {
  return {ModuleKind::Linear, ModuleKind::Expert, ModuleKind::Router, ModuleKind::Table, ModuleKind::Head};
}

/// Keys about calibration, packing or kernel dispatch, which change neither sizes nor arithmetic.
constexpr std::string_view inert_keys =
    "quant_method quant_library producer version backend meta format fmt scale_fmt checkpoint_format "
    "packing_format "
    "pack_dtype "
    "is_marlin_format sym desc_act act_group_aware static_groups true_sequential damp_percent "
    "damp_auto_increment mse "
    "dataset tokenizer batch_size pad_token_id model_seqlen max_input_length cache_block_outputs "
    "use_cuda_fp16 "
    "use_exllama disable_exllama exllama_config module_name_preceding_first_block model_name_or_path "
    "model_file_base_name do_fuse fuse_max_seq_len modules_to_fuse activation_scale_ub pre_quant_scale "
    "quantization_status global_compression_ratio run_compressed use_optimized_inference llm_int8_threshold "
    "llm_int8_enable_fp32_cpu_offload bnb_4bit_compute_dtype bnb_4bit_quant_storage autoround_version iters "
    "lr "
    "minmax_lr nsamples seqlen amp enable_minmax_tuning enable_quanted_input enable_norm_bias_tuning "
    "gradient_accumulate_steps low_gpu_mem_usage scale_dtype quant_block_list to_quant_block_names train_bs "
    "act_sym act_dynamic act_group_size act_data_type observer observer_kwargs actorder zp_dtype "
    "group_size has_zero_point";

/// An unknown key whose name contains one of these probably affects the result, so it is an error.
constexpr std::string_view telling_words =
    "bit group block dtype spars quant scheme skip ignore exclu module layer weight cache rank";

/// A map of settings, which remembers the keys that were asked for.
class Section {
 public:
  explicit Section(const Node& map) : map_(map) { map.map(); }

  const Node& whole() const { return map_; }
  /// Null if it is absent or null.
  const Node* find(std::string_view key) {
    const Node* found = map_.find(key);
    asked_.insert(found);
    return found == nullptr || found->kind == Node::Kind::Null ? nullptr : found;
  }
  std::string word(std::string_view key, std::string_view fallback = {}) {
    const Node* found = find(key);
    return found != nullptr ? lower_case(found->scalar()) : std::string(fallback);
  }
  bool flag(std::string_view key, bool fallback = false) {
    const Node* found = find(key);
    return found != nullptr ? parse_flag(setting_of(*found)) : fallback;
  }
  /// Returns 0 for -1, which configs use for per-channel quantisation.
  int count(std::string_view key, int fallback) {
    const Node* found = find(key);
    if (found == nullptr) return fallback;
    return found->text == "-1" ? 0 : static_cast<int>(parse_count(setting_of(*found), 0, group_limit));
  }
  /// The index of the key's value in `names`. The first name is the default.
  std::size_t choice(std::string_view key, const std::vector<std::string>& names) {
    const Node* found = find(key);
    return found != nullptr ? parse_choice(setting_of(*found), names) : 0;
  }

  /// Checks the keys that were never read: throws for any that could matter, and adds the rest to `unknown`.
  void check_rest(std::set<std::string>& unknown) const {
    const std::vector<std::string> inert = split(inert_keys, ' ');
    const std::vector<std::string> telling = split(telling_words, ' ');
    for (const Node& entry : map_.children) {
      const std::string key = lower_case(entry.key);
      if (asked_.contains(&entry) || !is_set(&entry) || key.starts_with('_') ||
          std::ranges::count(inert, key) > 0)
        continue;
      if (std::ranges::any_of(telling,
                              [&](const std::string& part) { return key.find(part) != std::string::npos; }))
        throw InputError(entry.key_where,
                         fmt::format("the quantisation key '{}' is not understood", entry.key),
                         "remove it if it changes neither sizes nor types");
      unknown.insert(entry.key);
    }
  }

 private:
  const Node& map_;
  std::set<const Node*> asked_;
};

std::optional<WeightFormat> named(const char* name) { return find_weight_format({.text = name}); }

/// Integer codes with a 16-bit scale and a zero point per group. With `group` 0 the scales are per channel,
/// and too few to count.
std::optional<WeightFormat> integers(int bits, int group, int zero_point_bits, const Location& where) {
  if (bits == 16 || bits == 32) return std::nullopt;
  if (bits < 1 || bits > 8)
    throw InputError(where, fmt::format("codes of {} bits are not understood", bits),
                     "give from 1 to 8 bits");
  WeightFormat codes = integer_format(bits);
  codes.has_offsets = zero_point_bits > 0;
  return group == 0 ? integer_format(bits) : grouped_format(codes, group, 16 + zero_point_bits);
}

/// Float codes with a scale per group. The scale has 8 bits in the MX formats and NVFP4, and otherwise 32.
std::optional<WeightFormat> floats(int bits, int group, const Location& where) {
  if (bits == 16 || bits == 32) return std::nullopt;
  if (group == 32 && (bits == 4 || bits == 6 || bits == 8))
    return named(bits == 4 ? "mxfp4" : bits == 6 ? "mxfp6" : "mxfp8");
  if (bits == 4 && group == 16) return named("nvfp4");
  if (bits == 8 && group == 128 * 128) return named("fp8_block");
  if (bits != 4 && bits != 8)
    throw InputError(where, fmt::format("floats of {} bits are not understood", bits), "give 4 or 8 bits");
  const WeightFormat& codes = plain_format(bits == 4 ? Fp4 : Fp8);
  return group == 0 ? codes : grouped_format(codes, group, 32);
}

/// The quantised type of activations or of a KV cache; none if they are not quantised.
std::optional<ElementType> narrow_type(int bits, bool is_float, const Location& where) {
  if (bits == 16 || bits == 32) return std::nullopt;
  if (bits == 8) return is_float ? Fp8 : Int8;
  if (bits == 4) return is_float ? Fp4 : Int4;
  throw InputError(where, fmt::format("activations of {} bits are not understood", bits),
                   "give 4, 8 or 16 bits");
}

/// The weights in a block that is given as `[128, 128]` or as `128x128`.
int block_weights(const Node& block) {
  std::vector<std::string> sides;
  sides.reserve(block.children.size());
  for (const Node& side : block.children) sides.push_back(side.scalar());
  if (!block.is_list()) sides = split(block.scalar(), 'x');
  if (sides.size() != 2) throw InputError(block.where, fmt::format("'{}' needs two sides", block.key));
  const auto side = [&](std::size_t axis) {
    return parse_count({block.key, sides[axis], block.key_where, block.where}, 1, 4096);
  };
  return static_cast<int>(side(0) * side(1));
}

/// The algorithms of ModelOpt and TensorRT-LLM.
QuantScheme modelopt_scheme(Section& settings) {
  const std::string algorithm = settings.word("quant_algo", "no_quant");
  const auto is = [&](std::string_view start) { return algorithm.starts_with(start); };
  const auto has = [&](std::string_view part) { return algorithm.find(part) != std::string::npos; };
  if (algorithm == "no_quant" || algorithm == "none" || algorithm == "mixed_precision") return {};
  if (algorithm == "fp8" || algorithm == "fp8_per_channel_per_token") return {named("fp8"), Fp8};
  // Servers quantise the input of block-scaled weights too, although ModelOpt calls them weight-only.
  if (algorithm == "fp8_block_scales" || algorithm == "fp8_pb_wo") return {named("fp8_block"), Fp8};
  if (algorithm == "mxfp8") return {named("mxfp8"), Fp8};
  if (algorithm == "int8" || is("w8a8_sq")) return {named("int8"), Int8};
  if (algorithm == "w8a16" || algorithm == "w4a16") return {named(is("w8") ? "int8" : "int4")};
  const std::optional<ElementType> narrowed =
      is("w4a8") ? std::optional(has("qserve") ? Int8 : Fp8) : std::nullopt;
  if (has("nvfp4") || has("mxfp4"))
    return {named(has("nvfp4") ? "nvfp4" : "mxfp4"), is("w4a8") || is("w4a16") ? narrowed : Fp4};
  if ((is("w4a16_") || is("w8a16_") || is("w4a8_") || is("int4_")) &&
      (has("awq") || has("gptq") || has("qserve"))) {
    const int bits = is("w8") ? 8 : 4;
    return {integers(bits, has("per_channel") ? 0 : settings.count("group_size", 128),
                     settings.flag("has_zero_point") ? 16 : 0, settings.whole().where),
            narrowed};
  }
  throw InputError(settings.find("quant_algo")->where,
                   fmt::format("the 'quant_algo' '{}' is not understood", algorithm),
                   "remove these settings, and name the format with the keys 'weights' and 'dtype'");
}

class MethodReader {
 public:
  explicit MethodReader(const Node& config) : settings_(config) {}

  Quantisation read(const std::string& source, std::string_view usual_method) {
    result_.where = settings_.whole().where;
    result_.source = source;
    refuse_unmodelled();
    read_cache();
    for (const char* key :
         {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "llm_int8_skip_modules"})
      for (const Node& entry : list(key)) add_target(entry, {}, all_kinds());
    if (settings_.flag("dequantize")) {
      result_.notes.emplace_back("sets 'dequantize', so its weights are widened as they load.");
      return std::move(result_);
    }
    read_method(usual_method);
    settings_.check_rest(unknown_);
    if (!unknown_.empty())
      result_.notes.push_back(
          fmt::format("has quantisation keys that are not known, and are taken to change nothing: {}.",
                      fmt::join(unknown_, ", ")));
    return std::move(result_);
  }

 private:
  std::span<const Node> list(std::string_view key) {
    const Node* found = settings_.find(key);
    return found != nullptr ? std::span(found->list()) : std::span<const Node>();
  }
  std::span<const Node> entries(std::string_view key) {
    const Node* found = settings_.find(key);
    return is_set(found) ? std::span(found->map()) : std::span<const Node>();
  }

  /// compressed-tensors names modules by their class too.
  void add_target(const Node& target, const QuantScheme& scheme, Kinds kinds) {
    const std::string& text = target.scalar();
    if (text.empty()) return;
    if (text == "Linear") return result_.add({scheme, "", linear_kinds_});
    if (text == "Embedding" || text == "VocabParallelEmbedding")
      return result_.add({scheme, "", {ModuleKind::Table}});
    if (text == "ParallelLMHead") return result_.add({scheme, "", {ModuleKind::Head}});
    if (text == "FusedMoE" || text.ends_with("Experts"))
      return result_.add({scheme, "", {ModuleKind::Expert}});
    if (is_class(text) && scheme.format.has_value())
      throw InputError(target.where, fmt::format("the class '{}' is not understood as a target", text),
                       "give 'Linear', 'Embedding', or the modules' names");
    result_.add({scheme, text, std::move(kinds), target.where});
  }
  static bool is_class(const std::string& text) {
    return !text.empty() && text[0] >= 'A' && text[0] <= 'Z' && text.find('.') == std::string::npos;
  }

  void refuse_unmodelled() {
    refuse_sparsity(settings_.find("sparsity_config"));
    for (const char* key : {"format", "checkpoint_format"})
      if (const std::string format = settings_.word(key);
          format.find("24") != std::string::npos || format.starts_with("sparse"))
        throw InputError(settings_.find(key)->where,
                         fmt::format("the '{}' '{}' has sparse weights, which are not modelled", key, format),
                         fmt::format("remove '{}' to run the model with dense weights", key));
    if (const Node* transforms = settings_.find("transform_config");
        transforms != nullptr && runs_online(*transforms))
      throw InputError(transforms->key_where,
                       "'transform_config' rotates activations as the model runs, which is not modelled",
                       "remove 'transform_config' to run the model without it");
  }
  /// Whether any transform runs at inference time. Those whose `location` is a weight are folded in offline.
  static bool runs_online(const Node& node) {
    return node.key == "location" ? !node.text.starts_with("weight")
                                  : std::ranges::any_of(node.children, runs_online);
  }

  /// The type given by a compressed-tensors map of `num_bits` and `type`.
  static std::optional<ElementType> type_of(const Node& arguments) {
    Section section(arguments);
    return narrow_type(section.count("num_bits", 8), section.choice("type", {"int", "float"}) == 1,
                       arguments.where);
  }

  void read_cache() {
    // "static" and "dynamic" both mean fp8: fp8 checkpoints state only how the cache's scales were found.
    constexpr auto words =
        std::to_array<std::pair<const char*, std::optional<ElementType>>>({{"fp8", Fp8},
                                                                           {"fp8_e4m3", Fp8},
                                                                           {"fp8_e5m2", Fp8},
                                                                           {"static", Fp8},
                                                                           {"dynamic", Fp8},
                                                                           {"int8", Int8},
                                                                           {"int4", Int4},
                                                                           {"nvfp4", Fp4},
                                                                           {"fp4", Fp4},
                                                                           {"none", std::nullopt},
                                                                           {"no_quant", std::nullopt},
                                                                           {"auto", std::nullopt}});
    std::vector<std::string> names;
    names.reserve(words.size());
    for (const auto& [name, type] : words) names.emplace_back(name);
    for (const char* key : {"kv_cache_scheme", "kv_cache_quant_algo", "kv_cache_dtype"})
      if (const Node* given = settings_.find(key); is_set(given))
        result_.cache = given->is_map() ? type_of(*given) : words.at(settings_.choice(key, names)).second;
  }

  void read_method(std::string_view usual_method) {
    const std::string method = settings_.word("quant_method", usual_method);
    const bool is_modelopt = method.starts_with("modelopt") || settings_.find("quant_algo") != nullptr;
    if (is_modelopt) return read_modelopt();
    if (method == "compressed-tensors" || method == "compressed_tensors" ||
        settings_.find("config_groups") != nullptr)
      return read_groups();
    if (method == "fp8" || method == "fbgemm_fp8") return read_fp8();
    if (method == "mxfp4" || method == "mxfp8") return result_.add({{named(method.c_str())}});
    if (method == "awq" || method == "gptq" || method.ends_with("auto-round")) return read_integers(method);
    if (method == "bitsandbytes" || settings_.find("load_in_4bit") != nullptr ||
        settings_.find("load_in_8bit") != nullptr)
      return read_bitsandbytes();
    // The first GPTQ checkpoints named no method.
    if (method.empty() && settings_.find("bits") != nullptr &&
        (settings_.find("desc_act") != nullptr || settings_.find("damp_percent") != nullptr))
      return read_integers("gptq");
    if (method.empty() && is_mlx()) return read_mlx();
    if (method.empty() && result_.cache && settings_.find("bits") == nullptr) return;
    const Node* given = settings_.find("quant_method");
    throw InputError((given != nullptr ? *given : settings_.whole()).where,
                     !method.empty() ? fmt::format("the quantisation '{}' is not understood", method)
                                     : "these quantisation settings have no 'quant_method'",
                     method.empty() ? "add one, such as gptq, awq or fp8"
                                    : "remove these settings, and name the format with the key 'weights'");
  }

  void read_fp8() {
    const Node* block = settings_.find("weight_block_size");
    const bool narrows = settings_.choice("activation_scheme", {"dynamic", "static", "none"}) < 2;
    const QuantScheme scheme{floats(8, block != nullptr ? block_weights(*block) : 0, result_.where),
                             narrows ? std::optional(Fp8) : std::nullopt};
    for (const Node& entry : list("modules_to_convert")) add_target(entry, scheme, all_but_routers());
    result_.add({scheme});
  }

  void read_modelopt() {
    if (settings_.whole().find("quant_algo") == nullptr && !result_.cache &&
        !is_set(settings_.find("config_groups")))
      throw InputError(result_.where, "these settings of ModelOpt have no 'quant_algo'",
                       "add one, such as FP8 or NVFP4");
    for (const Node& entry : entries("quantized_layers")) {
      Section own(entry);
      result_.add({modelopt_scheme(own), entry.key, all_kinds(), entry.key_where});
    }
    const bool has_groups = is_set(settings_.find("config_groups"));
    const QuantScheme scheme = modelopt_scheme(settings_);
    if (settings_.word("quant_algo") == "mixed_precision" && !result_.has_weights() && !has_groups)
      throw InputError(settings_.find("quant_algo")->where,
                       "MIXED_PRECISION does not say how each module is quantised", "add 'quantized_layers'");
    // ModelOpt leaves the output head alone unless it is named.
    linear_kinds_ = layer_kinds();
    if (has_groups) return read_groups();
    if (scheme.format.has_value()) result_.add({scheme});
  }

  std::optional<WeightFormat> group_format(const Node& arguments) {
    Section section(arguments);
    const int bits = section.count("num_bits", 8);
    const bool is_float = section.choice("type", {"int", "float"}) == 1;
    const bool is_symmetric = section.flag("symmetric", true);
    section.choice("strategy", {"tensor", "channel", "group", "tensor_group", "block"});
    section.find("dynamic");
    const Node* block = section.find("block_structure");
    const int group = block != nullptr ? block_weights(*block) : section.count("group_size", 0);
    section.check_rest(unknown_);
    return is_float ? floats(bits, group, arguments.where)
                    : integers(bits, group, is_symmetric ? 0 : bits, arguments.where);
  }

  QuantScheme group_scheme(Section& group) {
    const Node* weights = group.find("weights");
    const Node* activations = group.find("input_activations");
    // Quantising a matmul's input alone, or its output, only rounds values: the matmul is as wide as its
    // weights.
    group.find("output_activations");
    if (!weights) return {};
    QuantScheme scheme{group_format(*weights)};
    if (scheme.format.has_value() && activations != nullptr) scheme.activations = type_of(*activations);
    return scheme;
  }

  void read_groups() {
    std::vector<std::pair<const Node*, QuantScheme>> targets;
    std::optional<QuantScheme> untargeted;
    for (const Node& entry : entries("config_groups")) {
      Section group(entry);
      const QuantScheme scheme = group_scheme(group);
      if (const Node* given = group.find("targets"); is_set(given)) {
        for (const Node& target : given->list()) targets.emplace_back(&target, scheme);
      } else {
        untargeted = scheme;
      }
      group.check_rest(unknown_);
    }
    // As in compressed-tensors, whatever the order of the groups: names, then regular expressions, then
    // classes.
    const auto rank = [](const auto& target) {
      const std::string& text = target.first->scalar();
      return std::tuple<bool, bool, bool, const std::string&>(text == "Linear", is_class(text),
                                                              text.starts_with("re:"), text);
    };
    std::ranges::stable_sort(targets, {}, rank);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const auto& [target, scheme] = targets[i];
      if (i > 0 && targets[i - 1].first->text == target->text && targets[i - 1].second != scheme)
        throw InputError(target->where, fmt::format("two groups give '{}' different schemes", target->text),
                         "keep it in the 'targets' of one");
      add_target(*target, scheme, all_but_routers());
    }
    if (untargeted) result_.add({*untargeted});
  }

  /// The scheme of GPTQ, AWQ or AutoRound. `own` is the model-wide settings, or one module's overrides.
  QuantScheme integer_scheme(Section& own) {
    const auto count = [&](std::string_view key, std::string_view other, int fallback) {
      return own.count(key, own.count(other, settings_.count(key, settings_.count(other, fallback))));
    };
    const int bits = count("bits", "w_bit", 4);
    const int group = count("group_size", "q_group_size", 128);
    const Location& where = own.whole().where;
    const bool is_float = own.word("data_type", settings_.word("data_type")).find("fp") != std::string::npos;
    // GPTQ stores zero points even for symmetric codes.
    const int zero_point_bits = settings_.flag("zero_point", true) ? bits : 0;
    std::optional<WeightFormat> format =
        is_float ? floats(bits, group, where) : integers(bits, group, zero_point_bits, where);
    if (!format) return {};
    return {format, narrow_type(own.count("act_bits", settings_.count("act_bits", 16)), is_float, where)};
  }

  /// Adds a rule for each module in a list of names, which may be nested.
  void add_nested(const Node& node, const QuantScheme& scheme) {
    for (const Node& child : node.children) add_nested(child, scheme);
    for (const std::string& name : split(node.text, ','))
      if (!trim(name).empty()) result_.add({scheme, std::string(trim(name)), layer_kinds(), node.where});
  }

  void read_integers(const std::string& method) {
    const QuantScheme scheme = integer_scheme(settings_);
    const Kinds reach = settings_.flag("lm_head") ? linear_kinds_ : layer_kinds();
    for (const Node& entry : entries("dynamic")) {
      const bool excludes = entry.key.starts_with("-:");
      const std::string pattern = "re:" + entry.key.substr(excludes || entry.key.starts_with("+:") ? 2 : 0);
      if (excludes || !is_set(&entry)) {
        result_.add({excludes ? QuantScheme{} : scheme, pattern, reach, entry.key_where});
        continue;
      }
      Section own(entry);
      result_.add({integer_scheme(own), pattern, reach, entry.key_where});
      own.check_rest(unknown_);
    }
    for (const Node& entry : entries("extra_config")) {
      Section own(entry);
      result_.add({integer_scheme(own), entry.key, all_kinds(), entry.key_where});
    }
    if (reach.contains(ModuleKind::Head)) result_.add({scheme, "", {ModuleKind::Head}});
    const Node* modules = settings_.find("modules_in_block_to_quantize");
    const Node* blocks = settings_.find("block_name_to_quantize");
    if (is_set(modules)) return add_nested(*modules, scheme);
    if (is_set(blocks) && method != "gptq") return add_nested(*blocks, scheme);
    result_.add({scheme});
  }

  void read_bitsandbytes() {
    settings_.choice("bnb_4bit_quant_type", {"fp4", "nf4"});
    const bool is_4bit = settings_.flag("load_in_4bit", !settings_.flag("load_in_8bit"));
    const bool quantises_scales = settings_.flag("bnb_4bit_use_double_quant");
    // LLM.int8() multiplies in int8, but for a few outlying columns.
    if (settings_.flag("load_in_8bit"))
      return result_.add({{settings_.flag("llm_int8_has_fp16_weight") ? std::nullopt : named("int8"), Int8}});
    if (is_4bit) result_.add({{named(quantises_scales ? "nf4_dq" : "nf4")}});
  }

  /// MLX's affine mode has a 16-bit scale and a 16-bit bias for each group.
  static QuantScheme mlx_scheme(Section& own) {
    const std::vector<std::string> modes{"affine", "mxfp4", "mxfp8", "nvfp4"};
    const std::size_t mode = own.choice("mode", modes);
    const int bits = own.count("bits", 4);
    const int group = own.count("group_size", 64);
    return {mode > 0 ? named(modes[mode].c_str()) : integers(bits, group, 16, own.whole().where)};
  }

  /// MLX names no method, so it is recognised by having `bits` and none of the keys of GPTQ or AWQ.
  bool is_mlx() const {
    const auto has = [&](const char* key) { return settings_.whole().find(key) != nullptr; };
    return has("bits") && std::ranges::none_of(std::array{"quant_method", "dynamic", "desc_act", "sym",
                                                          "damp_percent", "zero_point", "version"},
                                               has);
  }

  void read_mlx() {
    result_.has_mlx_names = true;
    const QuantScheme scheme = mlx_scheme(settings_);
    for (const Node& entry : settings_.whole().children) {
      const std::string word = lower_case(entry.text);
      const bool is_module = entry.key == "lm_head" || entry.key.find('.') != std::string::npos;
      if (!entry.is_map() && !(is_module && (word == "true" || word == "false"))) continue;
      settings_.find(entry.key);
      QuantScheme own = word == "false" ? QuantScheme{} : scheme;
      if (entry.is_map()) {
        Section section(entry);
        own = mlx_scheme(section);
        section.check_rest(unknown_);
      }
      result_.add({own, entry.key, all_kinds(), entry.key_where});
    }
    result_.add({scheme, "", all_kinds()});
  }

  Section settings_;
  Quantisation result_;
  /// What the class `Linear` stands for.
  Kinds linear_kinds_{ModuleKind::Linear, ModuleKind::Expert, ModuleKind::Head};
  std::set<std::string> unknown_;
};

}  // namespace

Quantisation read_quantisation_method(const Node& config, const std::string& source,
                                      std::string_view usual_method) {
  return MethodReader(config).read(source, usual_method);
}

}  // namespace tcosim::workload
