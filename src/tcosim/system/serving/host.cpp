#include "tcosim/system/serving/host.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::system {
namespace {

enum class Launching : std::uint8_t { FullGraph, Piecewise, Eager };

Launching launching_of(const engine::Server& server, const Iteration& iteration) {
  if (iteration.prefills == 0 && iteration.decodes <= server.graph_requests) return Launching::FullGraph;
  return iteration.tokens() <= server.graph_tokens ? Launching::Piecewise : Launching::Eager;
}

}  // namespace

double graph_padding(const engine::Server& server, const Iteration& iteration) {
  const Launching launching = launching_of(server, iteration);
  if (launching == Launching::Eager) return 0;
  const double each = launching == Launching::FullGraph ? iteration.verified : 1;
  const double count = std::max(1.0, iteration.tokens() / each);
  const double step = count > server.graph_coarse_from ? server.graph_coarse_step : server.graph_step;
  if (iteration.is_mean) return each * (std::clamp(count / 2, 1.0, step) - 1) / 2;
  const double whole = std::ceil(count);
  return each *
         ((whole < step ? std::exp2(std::ceil(std::log2(whole))) : std::ceil(whole / step) * step) - whole);
}

Seconds host_wait(const engine::Server& server, const Iteration& iteration, const DeviceWork& device) {
  const Launching how = launching_of(server, iteration);
  const double launches = how == Launching::Eager       ? device.launches
                          : how == Launching::Piecewise ? 2.0 * device.layers
                                                        : 0;
  const double requests = iteration.decodes + iteration.prefills;
  const Seconds scheduling = server.scheduling + server.scheduling_each_request * requests;
  const Seconds launching = server.each_eager_launch * launches;
  const Seconds gaps = server.each_kernel * device.launches;
  const Seconds beside = server.overlaps_scheduling ? launching + scheduling : launching;
  return server.each_step + server.each_request * requests +
         (server.overlaps_scheduling ? Seconds{} : scheduling) + std::max(gaps, beside - device.time);
}

}  // namespace tcosim::system
