#include "tcosim/workload/layers/layer_input.hpp"

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {

/// Its matrices are too small to split, so each tensor-parallel chip runs them whole.
OperatorGraph::Id LayerInput::build(LayerBuilder& layers, OperatorGraph::Id stream) const {
  const Extent& rows = layers.stream_tokens;
  OperatorGraph::Id result =
      layers.add(Matrix::InputGate, linear("input_gate", rows, layers.model.width, width), {stream});
  result = layers.add(gating("input_gating", rows, width, layers.model.activation),
                      {result, OperatorGraph::outside});
  result =
      layers.add(Matrix::InputUp,
                 linear("input_up", rows, width, layers.model.width, {.residual = layers.adds_residual()}),
                 {result, stream});
  return layers.leave("input", result, stream, false);
}

std::string LayerInput::summary() const { return "an embedding of its own, of " + with_commas(width); }

}  // namespace tcosim::workload
