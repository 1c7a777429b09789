#include "tcosim/workload/layers/diffusion.hpp"

#include <fmt/format.h>

#include "tcosim/workload/graph/sharding.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
namespace {

using Id = OperatorGraph::Id;

std::int64_t samples_of(const LayerBuilder& layers) { return layers.pass.prefills.sequences; }
Transformer::Denoiser denoiser_of(const LayerBuilder& layers) {
  return layers.model.denoiser.value_or(Transformer::Denoiser{});
}
Transformer::Image latent_of(const LayerBuilder& layers) {
  return layers.model.image.value_or(Transformer::Image{});
}

Id add_end(LayerBuilder& layers, std::string name, const Extent& rows, std::int64_t from, std::int64_t to,
           Id input = OperatorGraph::outside) {
  Operator op = linear(std::move(name), rows, from, to, {.bias = true});
  op.stays_unquantised = true;
  return layers.add(std::move(op), {input});
}

}  // namespace

Id Modulation::build(LayerBuilder& layers, Id stream) const {
  const std::int64_t all = vectors * layers.model.width;
  const Id made = layers.add(linear("modulation", samples_of(layers), layers.model.width,
                                    layers.graph.add_tensor_axis(all), {.bias = true}));
  layers.add(reshard("modulation", {samples_of(layers), all}), {made});
  return stream;
}

std::string Modulation::summary() const { return fmt::format("modulation by {} vectors", vectors); }

Id JointBlock::build(LayerBuilder& layers, Id stream) const {
  const Heads own = add_head_axes(layers, attention.heads, attention.kv_heads);
  const std::int64_t all = layers.groups.front().tokens();
  const std::int64_t text = samples_of(layers) * denoiser_of(layers).text_tokens;
  const std::string prefix = layers.prefix;
  const auto on = [&](const char* name, std::int64_t tokens) {
    layers.prefix = prefix + name;
    layers.set_tokens(tokens);
  };
  on("text.", text);
  attention.project(layers, own, stream);
  on("image.", all - text);
  const Attention::Projected made = attention.project(layers, own, stream);
  on("", all);
  const Id seen = attention.attend(layers, own, made);
  on("text.", text);
  mlp.build(layers, attention.finish(layers, own, seen, stream));
  on("image.", all - text);
  stream = mlp.build(layers, attention.finish(layers, own, seen, stream));
  on("", all);
  return stream;
}

std::string JointBlock::summary() const {
  return fmt::format("for each of text and image, {}, and {}", attention.summary(), mlp.summary());
}

Id add_denoiser_inputs(LayerBuilder& layers) {
  const Transformer::Denoiser denoiser = denoiser_of(layers);
  const Transformer::Image latent = latent_of(layers);
  const std::int64_t width = layers.model.width;
  const std::int64_t samples = samples_of(layers);
  for (const auto& [name, from] : denoiser.conditions)
    add_end(layers, name + "_embedding_2", samples, width, width,
            add_end(layers, name + "_embedding", samples, from, width));
  if (denoiser.shared_modulation > 0)
    add_end(layers, "modulation", samples, width, denoiser.shared_modulation * width);
  const std::int64_t text = samples * denoiser.text_tokens;
  layers.encoded = add_end(layers, "text_embedding", text, denoiser.text_width, width);
  layers.encoded_length = denoiser.text_tokens;
  if (!denoiser.joins_text)
    layers.encoded = add_end(layers, "text_embedding_2", text, width, width, layers.encoded);
  return add_end(layers, "patches", layers.pass.own(samples * latent.patches), latent.patch_values, width);
}

void add_denoiser_output(LayerBuilder& layers, Id stream) {
  const Transformer::Denoiser denoiser = denoiser_of(layers);
  const std::int64_t width = layers.model.width;
  const std::int64_t rows = layers.pass.own(samples_of(layers) * latent_of(layers).patches);
  if (denoiser.shared_modulation == 0)
    add_end(layers, "final_modulation", samples_of(layers), width, 2 * width);
  add_end(layers, "noise", rows, width, denoiser.output_values, layers.norm("final_norm", stream, rows));
}

}  // namespace tcosim::workload
