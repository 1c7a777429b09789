#pragma once

#include <string>

#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Adds to a transformer's config what the rest of its Diffusers pipeline says, if it lies in one: whether a
/// second transformer takes over, and by how much the VAE shrinks an image.
void add_pipeline_keys(Node& root, const SourceFile& file);

/// Reads a diffusion transformer into `shape`, for the image or the clip that `options` ask for. Returns what
/// one sample is, in words.
std::string read_denoiser(ConfigReader& config, const ImportOptions& options, Transformer& shape);

}  // namespace tcosim::workload
