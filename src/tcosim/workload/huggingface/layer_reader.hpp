#pragma once

#include "tcosim/workload/huggingface/block_reader.hpp"
#include "tcosim/workload/huggingface/module_names.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::workload {

/// Puts a config's blocks together into layers, each quantised as the checkpoint says.
class LayerReader {
 public:
  LayerReader(ConfigReader& config, const Transformer& shape, Quantisation& quantisation,
              const ModuleNames& modules)
      : config_(config),
        shape_(shape),
        blocks_(config, shape),
        quantisation_(quantisation),
        modules_(modules) {}

  LayerStack stack(std::int64_t layers, Stack which);
  /// A multi-token prediction layer, behind a `stack` of so many: attention, and an MLP like the last
  /// layer's.
  LayerStack prediction(std::int64_t layers);
  bool drops_windows() const { return blocks_.drops_windows(); }

 private:
  Block feed_forward(bool is_moe, bool is_doubled, std::int64_t layers);
  void quantise(std::vector<Block>& blocks, Stack which, std::int64_t layer);
  QuantScheme scheme_of_experts(const ModuleNames::Layer& layer, Matrix matrix, std::int64_t experts);
  QuantSchemes read_schemes(const ModuleNames::Layer& layer, const std::vector<Matrix>& matrices,
                            std::int64_t experts);

  ConfigReader& config_;
  const Transformer& shape_;
  BlockReader blocks_;
  Quantisation& quantisation_;
  const ModuleNames& modules_;
  /// The last layer so far that has attention to the whole context, and the last that has an MLP or experts.
  std::int64_t last_attention_ = 0;
  std::optional<Block> last_feed_forward_;
};

}  // namespace tcosim::workload
