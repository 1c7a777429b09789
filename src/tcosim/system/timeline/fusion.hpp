#pragma once

#include <vector>

#include "tcosim/engine/libraries/server.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::system {

enum class Fused : std::uint8_t {
  No,
  Away,            ///< Another kernel does its work.
  QuantisedInput,  ///< The kernel before it writes its input in the narrow type.
};

/// What a server's fusions make of each operator of a sharded graph.
std::vector<Fused> fusions_of(const workload::OperatorGraph& graph, const engine::Server& server);

}  // namespace tcosim::system
