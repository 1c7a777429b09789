#pragma once

#include "tcosim/engine/libraries/server.hpp"
#include "tcosim/system/serving/iteration.hpp"

// The host's part in an iteration: graphs, launches and scheduling.

namespace tcosim::system {

/// The tokens that pad an iteration to the next size that has a graph; none if it runs eagerly.
double graph_padding(const engine::Server& server, const Iteration& iteration);

/// The kernels of an iteration, in a model of so many layers.
struct DeviceWork {
  Seconds time;
  double launches;
  std::int64_t layers;
};

/// How long the chip waits for the host in an iteration. The host launches one graph for decodes alone, two
/// pieces for each layer of a small mixed batch, and every kernel of a larger one. It does so while the chip
/// works, and with overlapped scheduling it prepares the next iteration then too.
Seconds host_wait(const engine::Server& server, const Iteration& iteration, const DeviceWork& device);

/// How long the front end is busy with a request before the scheduler sees it.
inline Seconds arrival_time(const engine::Server& server, double prompt_tokens) {
  return server.each_arrival + server.front_end_each_token * prompt_tokens;
}

}  // namespace tcosim::system
