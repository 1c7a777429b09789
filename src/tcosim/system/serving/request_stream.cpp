#include "tcosim/system/serving/request_stream.hpp"

#include <cmath>
#include <memory>
#include <random>
#include <vector>

namespace tcosim::system {

RequestStream RequestStream::dealt(std::size_t first, std::size_t step) const {
  return {(size + step - 1 - first) / step,
          [all = at, first, step](std::size_t i) { return all(first + i * step); }};
}

RequestStream stream_of(std::span<const workload::Request> lengths, std::size_t count) {
  return {count, [lengths](std::size_t i) { return lengths[i % lengths.size()]; }};
}

RequestStream poisson_arrivals(std::span<const workload::Request> lengths, std::size_t count, double rate,
                               std::int64_t seed) {
  // The standard's distributions differ between libraries.
  std::mt19937_64 random(seed);
  const auto arrivals = std::make_shared<std::vector<Seconds>>(count);
  for (std::size_t i = 1; i < count; ++i)
    (*arrivals)[i] =
        (*arrivals)[i - 1] - Seconds{std::log1p(-static_cast<double>(random() >> 11) * 0x1p-53) / rate};
  return {count, [lengths, arrivals](std::size_t i) {
            workload::Request request = lengths[i % lengths.size()];
            request.arrival = (*arrivals)[i];
            return request;
          }};
}

RequestStream at_rate(std::span<const workload::Request> trace, double rate, std::size_t turns) {
  const double speed = rate * trace.back().arrival.value / (trace.size() - 1.0);
  return {trace.size() * turns, [trace, rate, speed](std::size_t i) {
            const std::size_t in_turn = i % trace.size();
            workload::Request request = trace[in_turn];
            request.arrival = request.arrival / speed + Seconds{(i - in_turn) / rate};
            return request;
          }};
}

}  // namespace tcosim::system
