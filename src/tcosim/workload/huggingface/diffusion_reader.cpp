#include "tcosim/workload/huggingface/diffusion_reader.hpp"

#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "tcosim/workload/huggingface/block_reader.hpp"

namespace tcosim::workload {
namespace {

constexpr std::int64_t token_limit = 1 << 24;
/// The width of the sines in which a time step or a guidance scale is given.
constexpr std::int64_t sine_width = 256;

/// The latent's frames, rows and columns in one patch.
std::array<std::int64_t, 3> read_patch(ConfigReader& config) {
  const Node* given = config.node("patch_size");
  if (given == nullptr || !given->is_list()) {
    const std::int64_t side = config.count("patch_size", 64);
    return {1, side, side};
  }
  if (given->children.size() != 3) throw InputError(given->where, "'patch_size' needs one number, or three");
  const auto side = [&](std::size_t axis) {
    return parse_count({given->key, given->children[axis].scalar(), given->where, given->where}, 1, 64);
  };
  return {side(0), side(1), side(2)};
}

/// The pixels along each side of one element of the latent.
std::int64_t read_shrinking(ConfigReader& config, std::int64_t channels) {
  const auto usual = config.family().keys.find("out_channels");
  if (config.node("scale_factor_spatial") == nullptr && usual != config.family().keys.end() &&
      !usual->second.empty() && usual->second != std::to_string(channels))
    throw InputError(
        config.where("out_channels"),
        fmt::format("a latent of {} channels comes from another VAE than this family's usual one", channels),
        "give the whole pipeline's folder, or copy 'scale_factor_spatial' from the VAE's config into this "
        "one");
  return config.count("scale_factor_spatial", 256);
}

void add_layers(ConfigReader& config, std::int64_t copies, Transformer& shape) {
  BlockReader reader(config, shape);
  const Attention attention = reader.attention();
  const Mlp mlp = reader.dense();
  const std::int64_t first = config.count_or("num_hidden_layers", layer_limit, 0, 0);
  const std::int64_t single = config.count_or("num_single_layers", layer_limit, 0, 0);
  if (first + single == 0) throw InputError(config.where("num_hidden_layers"), "this model has no layers");
  // Each of attention and the MLP takes a shift, a scale and a gate. A single-stream layer's two share
  // theirs.
  const std::vector<Block> layer =
      config.has(BlockKind::JointAttention)
          ? std::vector<Block>{Modulation{12}, JointBlock{attention, mlp}}
          : std::vector<Block>{
                attention, CrossAttention{attention.heads, attention.heads, attention.head_dim, true}, mlp};
  for (std::int64_t i = 0; i < first * copies; ++i) shape.encoder.add(layer);
  for (std::int64_t i = 0; i < single * copies; ++i) shape.encoder.add({Modulation{3}, attention, mlp});
}

}  // namespace

void add_pipeline_keys(Node& root, const SourceFile& file) {
  if (file.embedded || root.find("_class_name") == nullptr) return;
  for (const auto& [path, key] :
       {std::pair{"../model_index.json", "boundary_ratio"}, {"../vae/config.json", "scale_factor_spatial"}}) {
    const InputPath beside = file.folder / path;
    if (std::error_code ignored; root.find(key) != nullptr || !std::filesystem::exists(beside.path, ignored))
      continue;
    const Node other = parse_yaml(read_file(beside));
    if (is_set(other.find(key))) root.children.push_back(other.at(key));
  }
}

std::string read_denoiser(ConfigReader& config, const ImportOptions& options, Transformer& shape) {
  const Media& media = options.media;
  const auto chosen = [&](std::optional<std::int64_t> given, const char* key) {
    return given ? *given : config.count(key, image_side_limit);
  };
  const std::int64_t width = chosen(media.width, "image_width");
  const std::int64_t height = chosen(media.height, "image_height");
  const std::int64_t steps = chosen(media.steps, "denoising_steps");
  const std::int64_t passes = chosen(media.passes_per_step, "passes_per_step");
  Transformer::Denoiser denoiser{.text_tokens = chosen(media.text_tokens, "text_tokens"),
                                 .text_width = config.count("text_dim", width_limit),
                                 .joins_text = config.has(BlockKind::JointAttention),
                                 .makes_clips = config.reads("frames")};
  const std::int64_t frames = denoiser.makes_clips ? chosen(media.frames, "frames") : 1;
  // Training takes one noisy sample through one transformer, once.
  denoiser.copies = config.node("boundary_ratio") != nullptr && !options.trains ? 2 : 1;
  denoiser.passes = options.trains ? 1 : ceil_div(steps * passes, denoiser.copies);
  denoiser.conditions = {{"time", config.count_or("freq_dim", width_limit, sine_width)}};
  if (config.flag("guidance_embeds")) denoiser.conditions.emplace_back("guidance", sine_width);
  if (const auto pooled = config.count_if_set("pooled_projection_dim", width_limit))
    denoiser.conditions.emplace_back("pooled_text", *pooled);
  denoiser.shared_modulation = denoiser.joins_text ? 0 : 6;

  const auto [deep, tall, wide] = read_patch(config);
  const std::int64_t channels = config.count("in_channels", width_limit);
  const std::int64_t results = config.count_or("out_channels", width_limit, channels);
  const std::int64_t pixels = read_shrinking(config, results);
  // A video VAE keeps the first frame, and pools the later ones.
  const std::int64_t latent_frames =
      ceil_div(frames - 1, config.count_or("scale_factor_temporal", 64, 1)) + 1;
  const std::int64_t patches =
      ceil_div(latent_frames, deep) * ceil_div(height, pixels * tall) * ceil_div(width, pixels * wide);
  if (patches > token_limit)
    throw InputError(config.where("patch_size"), fmt::format("a sample has {} tokens, over the limit of {}",
                                                             with_commas(patches), with_commas(token_limit)));
  // Pipelines of joint attention pack a patch's values before the transformer, whose channels count them all.
  shape.image = {.patches = patches,
                 .patch_values = channels * (denoiser.joins_text ? 1 : deep * tall * wide),
                 .other_tokens = denoiser.joins_text ? denoiser.text_tokens : 0};
  denoiser.output_values = results * deep * tall * wide;
  shape.width = config.count("num_attention_heads", head_limit) * config.count("head_dim", head_limit);
  if (shape.width > width_limit)
    throw InputError(config.where("head_dim"),
                     fmt::format("the model's width is over the limit of {}", with_commas(width_limit)));
  shape.layer_norms = true;
  shape.norms_have_weights = false;
  shape.activation = Activation::Gelu;
  add_layers(config, denoiser.copies, shape);
  const std::string sample =
      denoiser.makes_clips ? fmt::format("a clip of {} frames of", frames) : "an image of";
  const std::string work =
      options.trains ? "one pass"
                     : fmt::format("{} steps of {} {}", steps, passes, passes == 1 ? "pass" : "passes");
  const char* second = denoiser.copies > 1 ? " A second transformer runs the later steps." : "";
  shape.denoiser = std::move(denoiser);
  return fmt::format("takes {} x {} pixels as {} tokens, in {}.{} Its text encoder and VAE are not timed.",
                     fmt::format("{} {}", sample, width), height, with_commas(patches), work, second);
}

}  // namespace tcosim::workload
