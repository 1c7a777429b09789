#pragma once

#include <string>
#include <vector>

#include "tcosim/workload/huggingface/config_reader.hpp"
#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Reads the input of a vision transformer whose images have the size that its config states.
void read_square_image(ConfigReader& config, Transformer& shape);

/// Reads the vision tower of a multimodal config, for images of this size, and the projector to a language
/// model of `text_width`. `outer` is the family of the whole. Throws if it has no tower that is understood.
Transformer read_tower(const Node& root, const std::optional<Family>& outer, std::int64_t text_width,
                       std::int64_t width, std::int64_t height);

}  // namespace tcosim::workload
