#include "tcosim/system/deployment/pool_replay.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/engine/power/energy.hpp"
#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/deployment/handover.hpp"
#include "tcosim/system/serving/serving.hpp"
#include "tcosim/system/serving/steady_state.hpp"

namespace tcosim::system {
namespace {

/// Arrivals at a set rate last this many rounds, so that queues have time to form. Large batches vary less,
/// and get fewer rounds if that is still this many requests.
constexpr double usual_rounds = 30;
constexpr double least_rounds = 12;
constexpr double many_requests = 30'000;
constexpr double most_made_up = 300'000;
/// The requests of each client in a loop that has drifted apart. The first two and the last are not scored.
constexpr double drifted_waves = 6;
constexpr double least_drifted_requests = 1000;
/// Clients with equal answers would fall into step again, and so prefill together, which real ones do not.
constexpr double drifted_spread = 0.25;
/// Warm-up and cool-down: of identical requests at a set rate, this share at either end is not scored.
constexpr double unscored_share = 0.1;
/// A replica that serves less than this share of its arrival rate has a queue that never stops growing.
constexpr double least_served_share = 0.96;
/// A wait of this share of a replay's length may come from arrivals that are that much too fast.
constexpr double harmless_wait = 0.005;
/// Where less than this share of the clients runs on average, the token budget keeps the rest waiting.
constexpr double nearly_all = 0.75;
/// The smaller of two pools is replayed on at most this many replicas, which keeps their ratio within 2%.
constexpr double most_slice_replicas = 32;

Seconds quantile_of(std::vector<Seconds>& times, double share) {
  const auto place = times.begin() + (std::llround(std::ceil(share * times.size())) - 1);
  std::ranges::nth_element(times, place);
  return *place;
}

Latency latency_of(std::vector<Seconds>& times, double quantile) {
  if (times.empty()) return {};
  const Seconds mean = std::accumulate(times.begin(), times.end(), Seconds{}) / times.size();
  return {mean, quantile_of(times, quantile), quantile_of(times, 0.99)};
}

}  // namespace

PoolReplay::PoolReplay(const workload::Job& job, Deployment& deployment, Seconds round)
    : job_(job),
      pools_(deployment.pools),
      lengths_(made_up_lengths(job)),
      round_(round),
      clients_(job.workload.pinned_load()) {
  for (const Pool& pool : pools_)
    replicas_.push_back(
        std::make_shared<Replica>(*pool.job, pool.outcome.plan, pool.device->runner, pool.role));
}

double PoolReplay::slice() const {
  if (!job_.trace.empty()) return 1;
  const double fewest = std::min(pools_.front().outcome.plan.data, pools_.back().outcome.plan.data);
  return std::min(1.0, (pools_.size() > 1 ? most_slice_replicas
                        : clients_        ? 1
                                          : static_cast<double>(most_routed_replicas)) /
                           fewest);
}

void PoolReplay::choose_requests(std::optional<double> rate, double slice) {
  const workload::Serving& serving = job_.workload.serving();
  const std::span<const workload::Request> trace = job_.trace;
  const auto lasting = [&](double at) {
    const double batch = round_.value * at;
    return std::min(std::clamp(many_requests, least_rounds * batch, usual_rounds * batch), most_made_up);
  };
  rate_ = rate;
  scale_ = 1 / slice;
  if (clients_) {
    // The fullest replica sets the latency.
    const double own = std::ceil(*clients_ * slice - 1e-9);
    own_clients_ = std::llround(own);
    scale_ = *clients_ / own;
    const double waves =
        has_drifted_ ? std::max(drifted_waves, std::ceil(least_drifted_requests / own))
                     : std::max(serving.waves, serving.simulate ? std::ceil(serving.requests / own) : 1);
    requests_ =
        trace.empty()
            ? stream_of(lengths_, std::llround(own * std::clamp(std::floor(most_made_up / own),
                                                                has_drifted_ ? drifted_waves : 1, waves)))
            : stream_of(trace, trace.size());
  } else if (trace.empty()) {
    const double own = rate_.value_or(0) * slice;
    const std::size_t count = std::llround(std::max<double>(serving.requests, lasting(own)));
    requests_ = arrives_evenly_ ? even_arrivals(lengths_, count, own)
                                : poisson_arrivals(lengths_, count, own, serving.seed);
  } else if (!rate) {
    requests_ = stream_of(trace, trace.size());
  } else {
    const std::size_t turns = std::llround(std::ceil(lasting(*rate) / trace.size()));
    requests_ = trace.back().arrival.value > 0
                    ? at_rate(trace, *rate, turns)
                    : poisson_arrivals(trace, trace.size() * turns, *rate, serving.seed);
  }
  requests_ = with_prefixes(std::move(requests_), job_);
}

void PoolReplay::describe_pool(std::size_t pool, const Replay& done, std::int64_t replicas,
                               const Scores& scores) {
  Outcome& outcome = pools_[pool].outcome;
  const std::shared_ptr<Replica> replica = replicas_[pool];
  const auto lanes = static_cast<double>(replicas * outcome.plan.pipeline);
  // Times are those of a mean lane, and in a closed loop, of one request from each client.
  const double share = (own_clients_ ? std::min(1.0, 1.0 * *own_clients_ / requests_.size) : 1) /
                       std::min<double>(lanes, own_clients_.value_or(INT64_MAX));
  const Round round{done.means[0].first, done.means[1].first, done.means[0].second * share,
                    done.means[1].second * share};
  outcome.time = done.busy * share;
  for (const engine::Bottleneck bottleneck : values_of<engine::Bottleneck>())
    outcome.bottlenecks[bottleneck] = done.bottlenecks[bottleneck] * share;
  outcome.explain = [replica, round] { return explain(*replica, round); };
  outcome.details = [replica, round] { return details_of(*replica, round); };

  // A sustained load does not end, so the time to drain the last decodes is left out, and so is a wait for
  // the first token that the target allows.
  const bool is_trace = !job_.trace.empty();
  const Seconds arriving = rate_ ? Seconds{requests_.size * scale_ / *rate_} : Seconds{};
  const Seconds end = rate_ && is_trace
                          ? std::max(arriving, scores.last_start - job_.workload.slo.ttft.value_or(Seconds{}))
                          : scores.end;
  // By Little's law, each client of a steady loop sends a request in every mean response time.
  const Seconds span = has_drifted_ ? scores.responses / scores.ttfts.size() *
                                          (1.0 * requests_.size / own_clients_.value_or(1))
                       : rate_ && !is_trace ? arriving
                                            : end;
  const double busy_share =
      done.busy / (has_drifted_ ? span : end) * scale_ / (outcome.plan.data * outcome.plan.pipeline);
  outcome.mean_power = done.busy.value > 0
                           ? mean_power(replica->machine(), done.energy / done.busy, busy_share)
                           : replica->machine().idle_power;
  outcome.peak_power = done.peak_power;
  outcome.batch = done.request_seconds / span.value * scale_;
  // Clients that all find room at once are the batch, though the run's start and end have fewer.
  if (clients_ && own_clients_ && pools_.size() == 1 && done.counts.preemptions == 0 &&
      !done.counts.was_full && outcome.batch >= nearly_all * *clients_)
    outcome.batch = *clients_;
  outcome.requests_per_second = requests_.size / span.value * scale_;
  outcome.perf = outcome.requests_per_second * scores.tokens / scores.ttfts.size();
  outcome.memory = done.counts.peak.state.value > 0 ? done.counts.peak : replica->memory().use({}, 1);
  outcome.preemptions = done.counts.preemptions / requests_.size;
  outcome.cached_share = done.counts.cached_tokens / std::max(1.0, done.counts.prompt_tokens);
  outcome.simulated = static_cast<std::int64_t>(requests_.size);
  outcome.is_closed_loop = clients_.has_value();
}

std::size_t PoolReplay::unscored() const {
  if (has_drifted_) return own_clients_.value_or(0);
  return static_cast<std::size_t>(rate_ && job_.trace.empty() ? unscored_share * requests_.size : 0);
}

void PoolReplay::serve_clients(std::int64_t clients) {
  clients_ = clients;
  // Where only one request fits a rank, a longer one might not.
  const Outcome& steady = pools_.back().outcome;
  if (!std::exchange(has_drifted_, true) && steady.batch >= 2.0 * steady.plan.batches_in_flight())
    lengths_ = made_up_lengths(job_, drifted_spread);
  serve(std::nullopt);
}

double PoolReplay::sustained_rate(double offered) {
  arrives_evenly_ = true;
  serve(offered);
  arrives_evenly_ = false;
  return started_rate_;
}

bool PoolReplay::may_be_overloaded() const {
  return rate_ && pools_.back().outcome.ttft.p99.value > harmless_wait * requests_.size * scale_ / *rate_;
}

void PoolReplay::run(std::optional<double> rate, bool stops_if_missed) {
  if (failure_) return;
  has_stopped_ = false;
  choose_requests(rate, slice());
  const bool is_trace = !job_.trace.empty();
  const std::size_t first = unscored() * (has_drifted_ ? 2 : 1);
  const std::size_t last = requests_.size - 1 - unscored();
  Scores scores;
  scores.ttfts.reserve(last + 1 - first);
  scores.tpots.reserve(last + 1 - first);
  const workload::Slo& slo = job_.workload.slo;
  // More late requests than this put the percentile over its target. Rounding may allow one more.
  const double most_late = (1 - slo.quantile()) * static_cast<double>(last + 1 - first) + 1;
  std::array<double, 2> late{};
  const auto score = [&](const Served& served) {
    scores.last_start = std::max(scores.last_start, served.first);
    scores.end = std::max(scores.end, served.last);
    if (served.id < first || served.id > last) return;
    if (served.id == first) scores.ends[0] = served;
    if (served.id == last) scores.ends[1] = served;
    const std::int64_t output = requests_.at(served.id).output_tokens;
    scores.tokens += output;
    scores.responses += served.last - served.sent;
    scores.ttfts.push_back(served.first - served.sent);
    if (output > 1) scores.tpots.push_back((served.last - served.first) / (output - 1));
    if (!stops_if_missed) return;
    late[0] += slo_ratio(scores.ttfts.back(), slo.ttft) > 1 ? 1 : 0;
    late[1] += output > 1 && slo_ratio(scores.tpots.back(), slo.tpot) > 1 ? 1 : 0;
    has_stopped_ = std::max(late[0], late[1]) > most_late;
  };

  std::vector<Replicas> replayed;
  replayed.reserve(pools_.size());
  for (std::size_t pool = 0; pool < pools_.size(); ++pool)
    replayed.push_back(
        {replicas_[pool].get(), std::min<std::int64_t>(std::llround(pools_[pool].outcome.plan.data * slice()),
                                                       static_cast<std::int64_t>(requests_.size))});
  const Feasible<std::vector<Replay>> done = replay(
      replayed, requests_, score,
      {own_clients_, pools_.size() > 1 ? handover_between(*pools_[1].job, pools_[0], pools_[1]) : Handover{},
       has_drifted_ ? round_ : Seconds{}, &has_stopped_});
  if (!done) {
    failure_ = done.why();
    return;
  }
  if (has_stopped_) return;
  for (std::size_t pool = 0; pool < pools_.size(); ++pool)
    describe_pool(pool, (*done)[pool], replayed[pool].count, scores);

  Outcome& outcome = pools_.back().outcome;
  served_rate_ = is_trace ? outcome.requests_per_second : rate_.value_or(0);
  started_rate_ = served_rate_;
  if (const auto& [begin, end] = scores.ends; first > 0 && end.last > begin.last && end.first > begin.first) {
    served_rate_ *= (end.sent - begin.sent) / (end.last - begin.last);
    started_rate_ *= (end.sent - begin.sent) / (end.first - begin.first);
  }
  outcome.ttft = latency_of(scores.ttfts, job_.workload.slo.quantile());
  outcome.tpot = latency_of(scores.tpots, job_.workload.slo.quantile());
  outcome.median_ttft = quantile_of(scores.ttfts, 0.5);
}

double PoolReplay::strain() const {
  if (failure_ || has_stopped_) return HUGE_VAL;
  return std::max(rate_ ? least_served_share * *rate_ / served_rate_ : 0,
                  pools_.back().outcome.strain(job_.workload.slo));
}

std::optional<Infeasible> PoolReplay::check_targets() {
  if (has_stopped_) serve(rate_);
  if (failure_) return failure_;
  const Outcome& outcome = pools_.back().outcome;
  const hardware::Chip& chip = pools_.back().device->description.chip;
  const workload::Slo& slo = job_.workload.slo;
  if (rate_ && served_rate_ < least_served_share * *rate_)
    return Infeasible{Obstacle::Target,
                      fmt::format("on {}, {} keeps up with about {:.3g} requests/s, but {:g} arrive",
                                  describe(outcome.plan), chip.name, served_rate_, *rate_),
                      strain()};
  const std::string when = clients_ ? fmt::format(" with {} clients", with_commas(*clients_))
                                    : fmt::format(" at the percentile {:g}", 100 * slo.quantile());
  if (auto missed = check_target(outcome.judged(outcome.ttft), slo.ttft, chip, outcome.plan,
                                 "to the first token" + when))
    return missed;
  return check_target(outcome.judged(outcome.tpot), slo.tpot, chip, outcome.plan, "for each token" + when);
}

}  // namespace tcosim::system
