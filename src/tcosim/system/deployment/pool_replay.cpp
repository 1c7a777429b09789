#include "tcosim/system/deployment/pool_replay.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/serving/steady_state.hpp"

namespace tcosim::system {
namespace {

/// Clients of a closed loop send at least this many requests each.
constexpr std::int64_t least_waves = 8;
/// Arrivals at a set rate last this many rounds, so that queues have time to form, up to this many requests.
constexpr double least_rounds = 30;
constexpr double most_made_up = 300'000;
/// Warm-up and cool-down: of identical requests at a set rate, this share at either end is not scored.
constexpr double unscored_share = 0.1;
/// A replica that serves less than this share of its arrival rate has a queue that never stops growing.
constexpr double least_served_share = 0.96;
/// The smaller of two pools is replayed on at most this many replicas, which keeps their ratio within 2%.
constexpr double most_slice_replicas = 32;

Latency latency_of(std::vector<Seconds>& times, double quantile) {
  if (times.empty()) return {};
  const Seconds mean = std::accumulate(times.begin(), times.end(), Seconds{}) / times.size();
  const auto at = [&](double share) {
    const auto place = times.begin() + (std::llround(std::ceil(share * times.size())) - 1);
    std::ranges::nth_element(times, place);
    return *place;
  };
  return {mean, at(quantile), at(0.99)};
}

}  // namespace

PoolReplay::PoolReplay(const workload::Job& job, Deployment& deployment, Seconds round)
    : job_(job),
      pools_(deployment.pools),
      uniform_request_{{}, job.workload.serving().prompt_tokens, job.workload.output_tokens},
      round_(round) {
  for (const Pool& pool : pools_) {
    Replica& replica = *replicas_.emplace_back(
        std::make_shared<Replica>(job, pool.outcome.plan, pool.device->runner, pool.role));
    alone_.push_back(replica.plan().pipeline > 1
                         ? steady_round(replica, workload::mean_lengths(job), 1, {.occupancy = 0}).time
                         : Seconds{});
  }
  const Outcome& steady = deployment.outcome();
  if (!steady.is_closed_loop || pools_.size() > 1) {
    steady_rate_ = steady.requests_per_second;
  } else if (job.trace.empty() && !job.workload.serving().rate) {
    clients_ = std::max<std::int64_t>(job.workload.pinned_load().value_or(1), std::llround(steady.batch));
  }
}

std::int64_t PoolReplay::replayed_replicas(std::size_t pool) const {
  const workload::Mesh& plan = pools_[pool].outcome.plan;
  if (!job_.trace.empty()) return plan.batches_in_flight();
  if (pools_.size() == 1) return 1;
  const double fewer = std::min(pools_[0].outcome.plan.data, pools_[1].outcome.plan.data);
  return plan.batches_in_flight() / plan.data *
         std::llround(plan.data * std::min(1.0, most_slice_replicas / fewer));
}

void PoolReplay::choose_requests(std::optional<double> rate) {
  const workload::Workload& workload = job_.workload;
  const std::span<const workload::Request> trace = job_.trace;
  const std::int64_t replicas = pools_[0].outcome.plan.batches_in_flight();
  const auto lasting = [&](double at) { return std::min(least_rounds * round_.value * at, most_made_up); };
  rate_ = !rate && trace.empty() ? steady_rate_ : rate;
  if (clients_) {
    const std::int64_t own = ceil_div(*clients_, replicas);
    requests_ = stream_of(
        {&uniform_request_, 1},
        round_up(std::max(ceil_div(workload.serving().requests, replicas), own * least_waves), own));
  } else if (trace.empty()) {
    const double own = rate_.value_or(0) * replayed_replicas(0) / replicas;
    requests_ = poisson_arrivals({&uniform_request_, 1},
                                 std::llround(std::max<double>(workload.serving().requests, lasting(own))),
                                 own, workload.serving().seed);
  } else if (!rate) {
    requests_ = stream_of(trace, trace.size());
  } else {
    const std::size_t turns = std::llround(std::ceil(lasting(*rate) / trace.size()));
    requests_ = trace.back().arrival.value > 0
                    ? at_rate(trace, *rate, turns)
                    : poisson_arrivals(trace, trace.size() * turns, *rate, workload.serving().seed);
  }
}

/// Replays a pool's replicas, and fills in its outcome.
void PoolReplay::serve_in(std::size_t pool, const RequestStream& requests, const Report& report) {
  Outcome& outcome = pools_[pool].outcome;
  const std::shared_ptr<Replica> replica = replicas_[pool];
  const std::size_t replicas = replayed_replicas(pool);
  // Another replica is busy if a request reached it within the time that one request takes.
  const Seconds arriving = requests.at(requests.size - 1).arrival;
  const double others =
      (requests.size - 1.0) / replicas * (alone_[pool] < arriving ? alone_[pool] / arriving : 1);
  const ReplayOptions options = clients_
                                    ? ReplayOptions{ceil_div(*clients_, outcome.plan.batches_in_flight())}
                                    : ReplayOptions{.occupancy = std::min(1.0, others)};
  Replay sum;
  Seconds last_start;
  Seconds end;
  for (std::size_t first = 0; first < std::min(replicas, requests.size); ++first) {
    const auto note = [&](Served served) {
      last_start = std::max(last_start, served.first);
      end = std::max(end, served.last);
      served.id = first + served.id * replicas;
      report(served);
    };
    const Feasible<Replay> replayed = replay(*replica, requests.dealt(first, replicas), note, options);
    if (!replayed) {
      failure_ = replayed.why();
      return;
    }
    const Replay& run = *replayed;
    sum.busy += run.busy;
    sum.energy += run.energy;
    sum.peak_power = std::max(sum.peak_power, run.peak_power);
    sum.request_seconds += run.request_seconds;
    if (run.peak.total() > sum.peak.total()) sum.peak = run.peak;
    if (first > 0) continue;
    outcome.bottlenecks = run.bottlenecks;
    outcome.time = run.busy;
    outcome.explain = [replica, means = run.means] {
      return explain(*replica, {means[0].first, means[1].first, means[0].second, means[1].second});
    };
  }

  // A sustained load does not end, so the time to drain the last decodes is left out.
  const bool is_trace = !job_.trace.empty();
  if (rate_ && is_trace) end = std::max(Seconds{requests.size / *rate_}, last_start);
  // The whole pool's work over that of the replayed replicas. A closed loop's clients may leave some idle.
  const double scale = clients_ && options.clients
                           ? static_cast<double>(*clients_) / *options.clients
                           : static_cast<double>(outcome.plan.batches_in_flight()) / replicas;
  const Seconds span = rate_ && !is_trace ? Seconds{requests.size * scale / *rate_} : end;
  const double busy_replicas =
      clients_ ? *clients_ : outcome.plan.batches_in_flight() * std::min(1.0, sum.busy / (end * replicas));
  outcome.mean_power = sum.busy.value > 0 ? mean_power(replica->machine(), sum.energy / sum.busy,
                                                       busy_replicas / outcome.plan.batches_in_flight())
                                          : replica->machine().idle_power;
  outcome.peak_power = sum.peak_power;
  outcome.batch = sum.request_seconds / span.value * scale;
  outcome.requests_per_second = requests.size / span.value * scale;
  outcome.memory = sum.peak;
  outcome.simulated = static_cast<std::int64_t>(requests.size);
  outcome.is_closed_loop = clients_.has_value();
}

void PoolReplay::serve_in_two_pools(const Report& report) {
  // Each request with the time at which its KV cache reaches the decode pool, in that order.
  std::vector<std::pair<Seconds, std::size_t>> handed;
  handed.reserve(requests_.size);
  serve_in(0, requests_, [&](const Served& served) {
    const std::int64_t prompt_tokens = requests_.at(served.id).prompt_tokens;
    handed.emplace_back(
        served.first + handover_time(job_, pools_[0].device->description.chip, pools_[1], prompt_tokens),
        served.id);
  });
  if (failure_) return;
  std::ranges::sort(handed);
  const auto as_handed = [&](std::size_t i) {
    workload::Request request = requests_.at(handed[i].second);
    request.arrival = handed[i].first;
    return request;
  };
  serve_in(1, {handed.size(), as_handed}, [&](const Served& served) {
    const std::size_t id = handed[served.id].second;
    report({id, requests_.at(id).arrival, served.first, served.last});
  });
}

void PoolReplay::serve(std::optional<double> rate) {
  if (failure_) return;
  choose_requests(rate);
  const bool is_trace = !job_.trace.empty();
  const auto first = static_cast<std::size_t>(rate_ && !is_trace ? unscored_share * requests_.size : 0);
  const std::size_t last = requests_.size - 1 - first;
  std::vector<Seconds> ttfts;
  std::vector<Seconds> tpots;
  ttfts.reserve(last + 1 - first);
  tpots.reserve(last + 1 - first);
  double tokens = 0;
  std::array<Served, 2> ends{};
  const Report score = [&](const Served& served) {
    if (served.id < first || served.id > last) return;
    if (served.id == first) ends[0] = served;
    if (served.id == last) ends[1] = served;
    const std::int64_t output = requests_.at(served.id).output_tokens;
    tokens += output;
    ttfts.push_back(served.first - served.sent);
    if (output > 1) tpots.push_back((served.last - served.first) / (output - 1));
  };
  pools_.size() > 1 ? serve_in_two_pools(score) : serve_in(0, requests_, score);

  if (failure_) return;
  Outcome& outcome = pools_.back().outcome;
  served_rate_ = rate_.value_or(0);
  if (is_trace && job_.fleet_rate) served_rate_ = outcome.requests_per_second;
  if (first > 0 && ends[1].last > ends[0].last)
    served_rate_ *= (ends[1].sent - ends[0].sent) / (ends[1].last - ends[0].last);
  outcome.ttft = latency_of(ttfts, job_.workload.slo.quantile());
  outcome.tpot = latency_of(tpots, job_.workload.slo.quantile());
  for (Pool& pool : pools_) pool.outcome.perf = pool.outcome.requests_per_second * tokens / ttfts.size();
}

double PoolReplay::strain() const {
  if (failure_) return HUGE_VAL;
  const Outcome& outcome = pools_.back().outcome;
  const workload::Slo& slo = job_.workload.slo;
  return std::max({rate_ ? least_served_share * *rate_ / served_rate_ : 0,
                   slo_ratio(outcome.ttft.tail, slo.ttft), slo_ratio(outcome.tpot.tail, slo.tpot)});
}

std::optional<Infeasible> PoolReplay::check_targets() const {
  if (failure_) return failure_;
  const Outcome& outcome = pools_.back().outcome;
  const hardware::Chip& chip = pools_.back().device->description.chip;
  const workload::Slo& slo = job_.workload.slo;
  if (rate_ && served_rate_ < least_served_share * *rate_)
    return Infeasible{Obstacle::Target,
                      fmt::format("on {}, {} keeps up with about {:.3g} requests/s, but {:g} arrive",
                                  describe(outcome.plan), chip.name, served_rate_, *rate_)};
  const std::string when = fmt::format(" at the percentile {:g}", 100 * slo.quantile());
  if (auto missed =
          check_target(outcome.ttft.tail, slo.ttft, chip, outcome.plan, "to the first token" + when))
    return missed;
  return check_target(outcome.tpot.tail, slo.tpot, chip, outcome.plan, "for each token" + when);
}

Seconds handover_time(const workload::Job& job, const hardware::Architecture& from, const Pool& to,
                      std::int64_t prompt_tokens) {
  const hardware::Chip& chip = to.device->description.chip;
  const workload::Transformer& shape = *job.model.transformer;
  const workload::Mesh& plan = to.outcome.plan;
  const Bytes each_chip =
      shape.request_state({prompt_tokens}, plan, job.numerics(job.model, chip).cache) / plan.pipeline;
  const hardware::NetworkTier& out = from.network.scale_out();
  const hardware::NetworkTier& in = chip.network.scale_out();
  return std::max(out.latency, in.latency) + each_chip / std::min(out.sustained(), in.sustained());
}

}  // namespace tcosim::system
