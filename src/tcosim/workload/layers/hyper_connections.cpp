#include "tcosim/workload/layers/hyper_connections.hpp"

#include "tcosim/workload/layers/transformer.hpp"

namespace tcosim::workload {
namespace {

Operator mix(std::string name, const LayerBuilder& layers, std::int64_t streams, std::int64_t results) {
  return operator_of(
      std::move(name), OpKind::MixStreams,
      {{"m", layers.stream_tokens}, {"n", layers.model.width}, {"streams", streams}, {"results", results}},
      {"x"});
}

}  // namespace

OperatorGraph::Id add_stream_mix(LayerBuilder& layers, const std::string& block, OperatorGraph::Id streams,
                                 bool updates) {
  const std::int64_t count = layers.model.streams;
  const std::int64_t weights = count * (updates ? count + 2 : 1);
  Operator mixer =
      linear(block + "_mixer", layers.stream_tokens, count * layers.model.width, weights, {.bias = true});
  mixer.stays_unquantised = true;
  // Each round divides by the sums of the rows, and then by those of the columns.
  const std::int64_t divisions = updates ? 2 * layers.model.sinkhorn_rounds : 1;
  Operator gates = chain(block + "_mixer_gates", layers.stream_tokens, weights,
                         {.steps = 2 * divisions, .specials = divisions});
  gates.vectors.shape = {updates ? 3 : 1};
  layers.add(std::move(gates), {layers.add(std::move(mixer), {streams})});
  return layers.add(mix(block + "_mix", layers, count, 1), {streams});
}

OperatorGraph::Id add_stream_update(LayerBuilder& layers, const std::string& block,
                                    OperatorGraph::Id result) {
  // The old streams are most of what it reads, and are too large to stay on chip through a block.
  Operator update = mix(block + "_update", layers, layers.model.streams + 1, layers.model.streams);
  update.reads.clear();
  return layers.add(std::move(update), {result});
}

}  // namespace tcosim::workload
