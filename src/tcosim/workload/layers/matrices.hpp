#pragma once

#include <map>

#include "tcosim/workload/graph/weight_format.hpp"

namespace tcosim::workload {

/// The weight matrices of a layer, as checkpoints store them. `Gate` belongs to a gated MLP or to linear
/// attention, which also has `Beta` and `Decay`.
enum class Matrix : std::uint8_t {
  Query,
  Key,
  Value,
  Output,
  QueryDown,
  KvDown,
  KvUp,
  Beta,
  Decay,
  CrossQuery,
  CrossKey,
  CrossValue,
  CrossOutput,
  Gate,
  Up,
  Down,
  SharedGate,
  SharedUp,
  SharedDown,
  Router,
  IndexQuery,
  IndexKey,
  OutputDown,
  LatentDown,
  LatentUp,
  InputGate,
  InputUp
};
constexpr auto names_of(Matrix /*unused*/) {
  return name_list("query", "key", "value", "output", "query_down", "kv_down", "kv_up", "beta", "decay",
                   "cross_query", "cross_key", "cross_value", "cross_output", "gate", "up", "down",
                   "shared_gate", "shared_up", "shared_down", "router", "index_query", "index_key",
                   "output_down", "latent_down", "latent_up", "input_gate", "input_up");
}

/// The quantised matrices of one block.
using QuantSchemes = std::map<Matrix, QuantScheme>;

}  // namespace tcosim::workload
