#include "tcosim/system/serving/serving.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/serving/host.hpp"
#include "tcosim/system/serving/launch.hpp"

namespace tcosim::system {
namespace {

/// The clients of one replica beyond which a closed loop is not replayed, but taken in its steady state.
constexpr std::int64_t most_replayed_clients = 100'000;
/// A mean concurrency this low stands for an idle replica.
constexpr double nearly_none = 1e-3;
constexpr double rate_precision = 0.004;
constexpr double sketch_precision = 0.015;

constexpr double bracket_step = 1.25;
/// Under open-loop arrivals, the mean concurrency stays below this share of the requests that fit.
constexpr double fullest_share = 0.97;

/// A lower concurrency is preferred if it reaches this share of a higher one's rate.
constexpr double as_good = 0.998;
/// Lower concurrencies are tried until one serves less than this share of the best rate.
constexpr double clearly_worse = 0.93;

/// The concurrencies that searches try: 1, 2, 3, 4, 6, 8, 12, ... up to `most`. They are the same under any
/// limit, so a looser limit never gives less.
std::vector<double> loads_up_to(double most) {
  std::vector<double> loads{1};
  for (std::int64_t power = 2; power <= most; power *= 2) {
    loads.push_back(power);
    if (1.5 * power <= most) loads.push_back(1.5 * power);
  }
  return loads;
}

/// The concurrency, up to `most`, with the highest rate. That is not always the largest, since a small
/// iteration's activations stay on chip.
double best_load(double most, const std::function<Hertz(double requests)>& rate) {
  double best = most;
  Hertz fastest = rate(most);
  for (const std::vector<double> loads = loads_up_to(most);
       const double requests : std::views::reverse(loads)) {
    const Hertz found = rate(requests);
    if (found < fastest * clearly_worse) break;
    if (found >= fastest * as_good) best = requests;
    fastest = std::max(fastest, found);
  }
  return best;
}

/// The largest concurrency from `low` to `high` whose strain is at most 1. Each size that is tried has
/// kernels to tune, so the sketch, which has few, first finds where to look.
double edge_of(double low, double high, Detail detail, const std::function<double(double, Detail)>& strain) {
  const auto solve = [&](Detail level, double from, double to) {
    return largest_within(from, to, detail == Detail::Sketch ? sketch_precision : rate_precision,
                          [&](double requests) { return strain(requests, level); });
  };
  const double rough = solve(Detail::Sketch, low, high);
  if (detail == Detail::Sketch) return rough;
  const bool is_within = strain(rough, detail) <= 1;
  for (double near = rough;;) {
    const double far = std::clamp(is_within ? near * bracket_step : near / bracket_step, low, high);
    if (far == near) return far;
    if ((strain(far, detail) <= 1) != is_within)
      return solve(detail, std::min(near, far), std::max(near, far));
    near = far;
  }
}

class SteadyServer {
 public:
  SteadyServer(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner, Role role)
      : job_(job),
        workload_(job.workload),
        plan_(plan),
        chip_(runner.machine().chip),
        replica_(std::make_shared<Replica>(job, plan, runner, role)),
        lengths_(workload::mean_lengths(job)),
        prompt_(std::llround(lengths_.prompt_tokens)),
        output_(std::llround(lengths_.output_tokens)),
        ttft_(role == Role::Decode ? std::nullopt : workload_.slo.ttft),
        tpot_(role == Role::Prefill ? std::nullopt : workload_.slo.tpot) {}

  std::optional<Infeasible> check_fits() const {
    const std::int64_t batch = workload_.batch.value_or(1);
    if (auto full = check_memory(
            replica_->memory().steady_use(ceil_div(batch, plan_.batches_in_flight()), prompt_, output_), job_,
            replica_->runner(), plan_, fmt::format("a batch of {}", with_commas(batch))))
      return full;
    return replica_->check_fits(workload::longest_request(job_));
  }

  Feasible<Outcome> run(ArrivalPattern loop) {
    if (auto full = check_fits()) return *full;
    capacity_ = replica_->capacity(prompt_, output_);
    if (const std::optional<std::int64_t> most = workload_.serving().max_concurrency) {
      if (*most < plan_.batches_in_flight())
        return Infeasible{Obstacle::Plan,
                          fmt::format("{} requests are too few for {}", with_commas(*most), describe(plan_))};
      capacity_ = std::min(capacity_, *most / plan_.batches_in_flight());
    }
    const std::optional<std::int64_t> clients = workload_.pinned_load();
    Feasible<Outcome> outcome = clients ? pinned(*clients, loop)

                                : workload_.searches_closed_loop() || (!ttft_ && !tpot_)
                                    ? closed_within_targets(loop.detail)
                                    : open(loop.detail);
    if (const std::optional<Infeasible>& failure = replica_->failure()) return *failure;
    return outcome;
  }

 private:
  std::optional<Infeasible> check_targets(Seconds ttft, Seconds tpot, const std::string& when) const {
    if (auto missed = check_target(ttft, ttft_, chip_, plan_, "to the first token " + when)) return missed;
    return check_target(tpot, tpot_, chip_, plan_, "for each token " + when);
  }

  Feasible<Outcome> pinned(std::int64_t clients, ArrivalPattern loop) const {
    const bool is_replayed = replays_clients(job_, plan_);
    if (!is_replayed) loop.detail = Detail::Exact;
    Outcome outcome = closed(ceil_div(clients, plan_.batches_in_flight()), loop);
    // Replicas that are less full take no longer.
    outcome.perf *=
        static_cast<double>(clients) / static_cast<double>(round_up(clients, plan_.batches_in_flight()));
    outcome.requests_per_second = outcome.perf / lengths_.output_tokens;
    outcome.batch = std::min<double>(outcome.batch, clients);
    outcome.mean_power = mean_power(replica_->machine(), outcome.mean_power,
                                    static_cast<double>(clients) / plan_.batches_in_flight());
    // In one pool, the replay of each plan checks its targets.
    if (is_replayed && replica_->role() != Role::Decode) return outcome;
    if (auto missed = check_targets(outcome.ttft.mean, outcome.tpot.mean,
                                    fmt::format("with a batch of {}", with_commas(clients))))
      return *missed;
    return outcome;
  }

  Outcome outcome_of(const Round& round, double requests, double peak) const {
    const double rate = requests / round.time.value * plan_.batches_in_flight();
    return {.plan = plan_,
            .batch = requests * plan_.batches_in_flight(),
            .perf = rate * lengths_.output_tokens,
            .time = round.time,
            .memory = replica_->memory().steady_use(peak, prompt_, output_),
            .mean_power = mean_power(replica_->machine(), round.energy / round.time, requests),
            .peak_power = round.peak_power,
            .bottlenecks = round.bottlenecks,
            .launches_per_second = round.launches / round.time.value,
            .least_share = round.least / round.time,
            .explain = [replica = replica_, round] { return explain(*replica, round); },
            .requests_per_second = rate,
            .chunk_tokens = replica_->chunk_tokens(),
            .hold_prompts = replica_->hold_prompts(),
            .details = [replica = replica_, round] { return details_of(*replica, round); }};
  }

  Outcome closed(std::int64_t clients, ArrivalPattern loop) const {
    const std::int64_t requests = std::min(clients, capacity_);
    const Round round = steady_round(*replica_, lengths_, requests, loop);
    Outcome outcome = outcome_of(round, requests, requests);
    outcome.tpot = Latency::always(round.tpot);
    // By Little's law, the time that a client does not spend in decode is its TTFT.
    outcome.ttft = Latency::always(
        round.time * (static_cast<double>(clients) / requests) - round.tpot * (lengths_.output_tokens - 1) +
        (replica_->role() == Role::Decode
             ? Seconds{}
             : replica_->server().front_end + arrival_time(replica_->server(), prompt_)));
    return outcome;
  }

  /// The best closed loop whose means meet the targets. Its clients have drifted apart, as they do when
  /// lengths vary, so their prompts come one by one.
  Feasible<Outcome> closed_within_targets(Detail detail) const {
    const ArrivalPattern apart{.is_closed = replica_->role() == Role::Prefill, .detail = detail};
    const Outcome alone = closed(1, apart);
    if (auto missed = check_targets(alone.ttft.mean, alone.tpot.mean, "for one request alone"))
      return *missed;
    const auto strain_at = [&](double clients, Detail level) {
      const Outcome outcome = closed(std::llround(clients), {.is_closed = apart.is_closed, .detail = level});
      return std::max(slo_ratio(outcome.ttft.mean, ttft_), slo_ratio(outcome.tpot.mean, tpot_));
    };
    const auto strain = [&](double clients) { return strain_at(clients, detail); };
    const auto most = static_cast<double>(most_useful_clients());
    double edge = std::round(most > 1 ? edge_of(1, most, detail, strain_at) : 1);
    while (strain(edge) > 1) --edge;
    const double best = best_load(edge, [&](double requests) { return rate_at(requests, apart); });
    return closed(std::llround(strain(best) <= 1 ? best : edge), apart);
  }

  /// A prefill pool gains nothing from more prompts than fill an iteration.
  std::int64_t most_useful_clients() const {
    if (replica_->role() != Role::Prefill) return capacity_;
    const double filling = std::floor(replica_->chunk_tokens() / replica_->uncached(lengths_.prompt_tokens));
    return std::llround(std::clamp<double>(filling, 1, capacity_));
  }

  Hertz rate_at(double requests, ArrivalPattern loop) const {
    return requests / steady_round(*replica_, lengths_, requests, loop).time;
  }

  /// The concurrency with the highest rate within the SLO. `edge` is one that only just meets it.
  double best_allowed_load(double edge, const std::function<double(double)>& strain) const {
    const ArrivalPattern arrivals{.is_closed = false};
    double best = best_load(edge, [&](double requests) { return rate_at(requests, arrivals); });
    if (best < edge && strain(best) > 1) best = edge;
    // Where throughput levels off, queues look unstable, but a larger load may be faster and stable again.
    for (const double more : loads_up_to(capacity_ * fullest_share)) {
      if (more <= edge) continue;
      const Round round = steady_round(*replica_, lengths_, more, arrivals);
      if (slo_ratio(round.tpot, tpot_) > 1) break;
      if (more / round.time * as_good > rate_at(best, arrivals) && strain(more) <= 1) best = more;
    }
    return best;
  }

  Feasible<Outcome> open(Detail detail) const {
    const auto at = [&](double requests, double quantile) {
      return steady_arrivals(*replica_, lengths_, requests, capacity_, quantile, detail);
    };
    const double quantile = workload_.slo.quantile();
    const Arrivals alone = at(nearly_none, 0.5);
    if (auto missed = check_targets(alone.tail_ttft, alone.tail_tpot, "for one request alone"))
      return *missed;
    const auto strain_at = [&](double requests, Detail level) {
      const Arrivals arrivals = steady_arrivals(*replica_, lengths_, requests, capacity_, quantile, level);
      const double worst =
          std::max(slo_ratio(arrivals.tail_ttft, ttft_), slo_ratio(arrivals.tail_tpot, tpot_));
      return std::min(std::max(worst, arrivals.crowding), 4.0);
    };
    const auto strain = [&](double requests) { return strain_at(requests, detail); };
    if (const double least = least_useful_load * plan_.data / plan_.batches_in_flight();
        replica_->role() != Role::Prefill && !job_.has_given_load() && strain(least) > 1)
      return Infeasible{Obstacle::Target,
                        fmt::format("on {}, {} meets the targets only if it is idle over {:g}% of the time",
                                    describe(plan_), chip_.name, 100 * (1 - least_useful_load)),
                        strain(least)};
    double requests = edge_of(nearly_none * (1 - quantile), capacity_ * fullest_share, detail, strain_at);
    if (detail != Detail::Sketch && requests > 1) requests = best_allowed_load(requests, strain);
    const Arrivals found = at(requests, quantile);
    const Arrivals p99 = quantile == 0.99 ? found : at(requests, 0.99);
    Outcome outcome = outcome_of(found.round, requests, found.peak_requests);
    outcome.is_closed_loop = false;
    outcome.ttft = {found.mean_ttft, found.tail_ttft, p99.tail_ttft};
    outcome.tpot = {found.round.tpot, found.tail_tpot, p99.tail_tpot};
    return outcome;
  }

  const workload::Job& job_;
  const workload::Workload& workload_;
  workload::Mesh plan_;
  const hardware::Architecture& chip_;
  std::shared_ptr<Replica> replica_;
  workload::Lengths lengths_;
  std::int64_t prompt_;
  std::int64_t output_;
  std::optional<Seconds> ttft_;
  std::optional<Seconds> tpot_;
  std::int64_t capacity_ = 0;
};

}  // namespace

Feasible<Outcome> serve_steadily(const workload::Job& job, const workload::Mesh& plan,
                                 const GraphRunner& runner, Role role, ArrivalPattern loop) {
  return SteadyServer(job, plan, runner, role).run(loop);
}

bool replays_clients(const workload::Job& job, const workload::Mesh& plan) {
  const std::optional<std::int64_t> clients = job.workload.serving().concurrency;
  return clients && (*clients <= most_replayed_clients * plan.data || !job.trace.empty());
}

ServingDetails details_of(Replica& replica, const Round& round) {
  return {prefill_share(replica, round), launch_command(replica, round)};
}

std::optional<Infeasible> check_serving_fits(const workload::Job& job, const workload::Mesh& plan,
                                             const GraphRunner& runner, Role role) {
  return SteadyServer(job, plan, runner, role).check_fits();
}

}  // namespace tcosim::system
