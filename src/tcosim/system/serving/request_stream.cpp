#include "tcosim/system/serving/request_stream.hpp"

#include <cmath>
#include <memory>
#include <random>
#include <vector>

namespace tcosim::system {

std::vector<workload::Request> made_up_lengths(const workload::Job& job, double least_spread) {
  const workload::Serving& serving = job.workload.serving();
  const double answer_spread = std::max(serving.length_spread, least_spread);
  if (answer_spread == 0) return {{{}, serving.prompt_tokens, job.workload.output_tokens}};
  constexpr int pairs = 4096;
  std::mt19937 random(serving.seed);
  const auto varied = [&](std::int64_t mean, double deviation) {
    return std::max<std::int64_t>(1, std::llround(mean * (1 + deviation)));
  };
  std::vector<workload::Request> lengths;
  for (int pair = 0; pair < pairs; ++pair) {
    const double prompt = random() * 0x1p-31 - 1;
    const double output = random() * 0x1p-31 - 1;
    // Each request has its mirror image, so that even a few have the right mean.
    for (const double sign : {1, -1})
      lengths.emplace_back(Seconds{}, varied(serving.prompt_tokens, sign * prompt * serving.length_spread),
                           varied(job.workload.output_tokens, sign * output * answer_spread));
  }
  return lengths;
}

RequestStream with_prefixes(RequestStream requests, const workload::Job& job) {
  if (const workload::PrefixBlocks* blocks = job.trace.blocks()) {
    requests.prefix = [blocks, size = job.trace.size()](std::size_t i) {
      return Prefix{blocks->of(i % size), blocks->tokens(), i / size};
    };
  } else if (const std::int64_t shared = job.workload.serving().shared_prefix_tokens; shared > 0) {
    static constexpr std::uint64_t common = 0;
    requests.prefix = [shared, at = requests.at](std::size_t i) {
      return at(i).prompt_tokens >= shared ? Prefix{{&common, 1}, shared} : Prefix{};
    };
  }
  return requests;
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
    (*arrivals)[i] = (*arrivals)[i - 1] - Seconds{std::log1p(-static_cast<double>(random() >> 11) * 0x1p-53)};
  // By chance, a sample of 2,000 is 2% faster or slower than its rate, which decides whether a queue grows.
  const double scale = count > 1 ? (count - 1.0) / rate / arrivals->back().value : 1;
  return {count, [lengths, arrivals, scale](std::size_t i) {
            workload::Request request = lengths[i % lengths.size()];
            request.arrival = (*arrivals)[i] * scale;
            return request;
          }};
}

RequestStream even_arrivals(std::span<const workload::Request> lengths, std::size_t count, double rate) {
  return {count, [lengths, rate](std::size_t i) {
            workload::Request request = lengths[i % lengths.size()];
            request.arrival = Seconds{i / rate};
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
