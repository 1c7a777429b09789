#pragma once

#include <functional>
#include <span>

#include "tcosim/workload/traces/request.hpp"

namespace tcosim::system {

/// Requests in their order of arrival. Each is made when it is asked for, so that a trace of millions is
/// never copied. A stream refers to its trace, which must outlive it.
struct RequestStream {
  std::size_t size = 0;
  std::function<workload::Request(std::size_t)> at;

  /// Every `step`th request from `first` on, as round-robin routing deals them.
  RequestStream dealt(std::size_t first, std::size_t step) const;
};

/// `count` requests that cycle through `lengths`, and keep the arrival times that they have there.
RequestStream stream_of(std::span<const workload::Request> lengths, std::size_t count);

/// `count` requests that cycle through `lengths`, as a Poisson process of `rate` requests per second.
RequestStream poisson_arrivals(std::span<const workload::Request> lengths, std::size_t count, double rate,
                               std::int64_t seed);

/// A trace whose mean rate is scaled to `rate`, played `turns` times over.
RequestStream at_rate(std::span<const workload::Request> trace, double rate, std::size_t turns);

}  // namespace tcosim::system
