#pragma once

#include <vector>

#include "tcosim/workload/huggingface/config_reader.hpp"

// Which kind of block each layer of a config has.

namespace tcosim::workload {

/// What mixes a layer's tokens. Where a layer is a single block, it may be an MLP or an MoE instead.
enum class LayerType : std::uint8_t {
  Full,
  Sliding,
  Chunked,
  Linear,
  CompressedSparse,
  HeavilyCompressed,
  Moe,
  Mlp
};

/// The type of each layer, from whichever keys the family states them with.
std::vector<LayerType> read_layer_types(ConfigReader& config, std::int64_t layers);
/// The number of layers. A family of single blocks has as many as it lists.
std::int64_t count_layers(ConfigReader& config);
/// The sliding window of the layers that have one; none if the config switches it off.
std::optional<std::int64_t> read_window(ConfigReader& config);
/// Which layers have experts.
std::vector<bool> find_moe_layers(ConfigReader& config, std::int64_t layers);
/// Whether a layer takes an earlier one's picks, and so has no indexer.
bool shares_indexer(ConfigReader& config, std::int64_t layer, std::int64_t layers);
/// Whether attention sees later tokens too, in a family of decoders.
bool is_bidirectional(const ConfigReader& config);

}  // namespace tcosim::workload
