#pragma once

#include "tcosim/workload/huggingface/layer_types.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Reads what all of a config's layers share into `shape`: its width, norms, activation and residual streams.
void read_structure(ConfigReader& config, Transformer& shape);

/// Reads a config's blocks, unquantised. `shape` has its structure and its positions already.
class BlockReader {
 public:
  BlockReader(ConfigReader& config, const Transformer& shape) : config_(config), shape_(shape) {}

  /// The block that mixes the tokens of one layer of `layers`.
  Block mixer(LayerType type, std::int64_t layer, std::int64_t layers);
  Attention attention();
  Mlp dense();
  Moe moe();
  /// Whether a layer reads an earlier one's KV cache.
  bool shares_cache(std::int64_t layer, std::int64_t layers);
  /// Whether any window was left out, because attention goes both ways.
  bool drops_windows() const { return drops_windows_; }

 private:
  Attention attention_in(LayerType type, std::int64_t layer, std::int64_t layers);
  void read_own_heads(Attention& block, LayerType type, std::int64_t layer);
  LatentAttention latent(std::int64_t layer, std::int64_t layers);
  CompressedAttention compressed(LayerType type);
  LinearAttention recurrent();
  Indexer indexer();
  Mlp mlp_style();
  std::int64_t read_kv_heads(std::int64_t heads);
  std::optional<std::int64_t> read_rotated_part(std::int64_t head_dim);
  void check_rotated(std::int64_t elements, bool rotates, std::string_view key) const;
  void check_shared(std::int64_t heads, std::int64_t groups, std::string_view key) const;
  bool has_biases();
  bool has_output_bias() { return config_.flag("attention_bias", has_biases()); }
  bool has_qkv_bias() { return config_.flag("qkv_bias", has_output_bias() || config_.has("qkv_bias")); }

  ConfigReader& config_;
  const Transformer& shape_;
  bool drops_windows_ = false;
};

}  // namespace tcosim::workload
