#include "tcosim/system/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/base/expression.hpp"
#include "tcosim/power/energy.hpp"
#include "tcosim/system/iterations.hpp"
#include "tcosim/system/plan_search.hpp"
#include "tcosim/system/serving.hpp"
#include "tcosim/system/steady_state.hpp"

namespace tcosim {
namespace {

/// Clients of a closed loop send at least so many requests each.
constexpr std::int64_t least_waves = 8;
constexpr double growth = 1.15;
constexpr double copies_precision = 0.01;
/// Matrices are tried on up to this many times the chips, in search of a gain.
constexpr std::int64_t most_widening = 4;
constexpr double most_headroom = 2000;
/// Made-up arrivals last for so many rounds, up to so many requests, and the first and last of them are not
/// scored.
constexpr double least_rounds = 30;
constexpr double most_made_up = 300'000;
constexpr double unscored_share = 0.1;
/// A lane that ends requests more slowly than this share of their rate has a queue that never stops growing.
constexpr double least_served_share = 0.96;

bool is_given(const Job& job) { return !job.trace.empty() || job.workload.rate > 0; }

Latency latency_of(std::vector<Seconds> times, double quantile) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  const auto at = [&](double share) { return times[std::llround(std::ceil(share * times.size())) - 1]; };
  return {std::accumulate(times.begin(), times.end(), Seconds{}) / times.size(), at(quantile), at(0.99)};
}

/// A trace at another rate, as many times as fill `least`, so that queues have time to form.
std::vector<Request> repeated(std::span<const Request> trace, double rate, Seconds least) {
  const auto count = static_cast<double>(trace.size());
  const double speed = rate * trace.back().arrival.value / (count - 1);
  const double turns =
      std::clamp(std::ceil(least.value * rate / count), 1.0, std::max(1.0, most_made_up / count));
  std::vector<Request> requests;
  for (std::int64_t turn = 0; turn < static_cast<std::int64_t>(turns); ++turn)
    for (Request request : trace) {
      request.arrival = request.arrival / speed + Seconds{turn * count / rate};
      requests.push_back(request);
    }
  return requests;
}

class Traffic {
 public:
  Traffic(const Job& job, Deployment& deployment)
      : job_(job), workload_(job.workload), pools_(deployment.pools), requests_(job.trace) {
    const Outcome& steady = deployment.outcome();
    for (const Pool& pool : pools_)
      lanes_.push_back(std::make_shared<Lane>(job, pool.outcome.plan, pool.site->runner, pool.role));
    if (!requests_.empty()) {
      if (workload_.rate > 0) requests_ = repeated(job.trace, workload_.rate, steady.time * least_rounds);
    } else if (workload_.rate > 0 || !steady.is_closed_loop || pools_.size() > 1) {
      made_up_rate_ = workload_.rate > 0 ? workload_.rate : steady.requests_per_second;
      round_ = steady.time;
    } else {
      const std::int64_t all =
          std::max({workload_.batch, workload_.concurrency, std::int64_t{std::llround(steady.batch)}});
      clients_ = ceil_div(all, steady.plan.lanes());
      requests_.assign(round_up(std::max(workload_.requests, all * least_waves), all), like_request());
    }
  }

  void run() {
    if (is_given(job_) && workload_.chips == 0) return grow();
    serve();
  }

  /// Looks for the fewest copies of the one pool, of more than `too_few` and up to `most`, that meet the
  /// targets.
  bool shrink(std::int64_t too_few, std::int64_t most) {
    Outcome& outcome = pools_[0].outcome;
    if (most <= too_few) return false;
    outcome.plan.data = most;
    serve();
    if (!meets_targets()) return false;
    bisect(too_few);
    return true;
  }

  bool meets_targets() const {
    const Outcome& outcome = pools_.back().outcome;
    const auto meets = [](const Latency& latency, Seconds target) {
      return target.value == 0 || latency.tail <= target;
    };
    return keeps_up() && meets(outcome.ttft, workload_.slo.ttft) && meets(outcome.tpot, workload_.slo.tpot);
  }

  /// Throws `Infeasible` unless it does.
  void check_targets() const {
    const Outcome& outcome = pools_.back().outcome;
    const Chip& chip = pools_.back().site->description.chip;
    if (!keeps_up())
      throw Infeasible(Obstacle::Target,
                       fmt::format("on {}, {} keeps up with about {:.3g} requests/s, but {:g} arrive",
                                   describe(outcome.plan), chip.name, served_rate_, made_up_rate_));
    const std::string when = fmt::format(" at the percentile {:g}", 100 * workload_.slo.quantile());
    check_target(outcome.ttft.tail, workload_.slo.ttft, chip, outcome.plan, "to the first token" + when);
    check_target(outcome.tpot.tail, workload_.slo.tpot, chip, outcome.plan, "for each token" + when);
  }

 private:
  Request like_request() const { return {{}, workload_.prompt_tokens, workload_.output_tokens}; }
  bool keeps_up() const { return served_rate_ >= least_served_share * made_up_rate_; }
  /// Where made-up arrivals go to the lanes of one pool at random, one lane stands for them all.
  std::int64_t stands_for() const {
    return made_up_rate_ > 0 && pools_.size() == 1 ? pools_[0].outcome.plan.lanes() : 1;
  }

  /// From copies that meet the targets, down to the fewest that do.
  void bisect(std::int64_t too_few) {
    Outcome& outcome = pools_[0].outcome;
    Outcome enough = outcome;
    const double served_rate = served_rate_;
    while (enough.plan.data - too_few > std::max(1.0, copies_precision * too_few)) {
      outcome.plan.data = std::midpoint(too_few, enough.plan.data);
      serve();
      if (meets_targets()) {
        enough = outcome;
      } else {
        too_few = outcome.plan.data;
      }
    }
    outcome = std::move(enough);
    served_rate_ = served_rate;
  }

  /// Starts from what the mean load needs, and gives up once lanes are nearly always idle.
  void grow() {
    std::vector<double> needs;
    needs.reserve(pools_.size());
    for (const Pool& pool : pools_)
      needs.push_back(
          std::max(offered_rate(job_) / pool.outcome.requests_per_second * pool.outcome.plan.data, 0.5));
    std::int64_t before = 0;
    for (double headroom = 1;; headroom *= growth) {
      std::int64_t copies = 0;
      std::int64_t fewest_lanes = chip_limit;
      for (std::size_t i = 0; i < pools_.size(); ++i) {
        Parallelism& plan = pools_[i].outcome.plan;
        copies += plan.data = std::llround(std::ceil(needs[i] * headroom));
        fewest_lanes = std::min(fewest_lanes, plan.lanes());
        if (plan.chips() > chip_limit)
          throw Infeasible(Obstacle::Target,
                           fmt::format("these requests need over {} chips", with_commas(chip_limit)));
      }
      const std::int64_t too_few = std::exchange(before, copies);
      if (too_few == copies) continue;
      serve();
      if (meets_targets() && too_few > 0 && pools_.size() == 1) return bisect(too_few);
      if (meets_targets() || headroom > most_headroom ||
          (made_up_rate_ == 0 && fewest_lanes >= std::ssize(requests_)))
        return;
    }
  }

  /// Runs all the lanes of a pool, and fills in what its chips did.
  std::vector<Replay::Served> serve_in(std::size_t index, const std::vector<Request>& requests) {
    Outcome& outcome = pools_[index].outcome;
    const std::shared_ptr<Lane> lane = lanes_[index];
    const std::size_t lanes = outcome.plan.lanes() / stands_for();
    std::vector<std::size_t> order(requests.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t id) { return requests[id].arrival; });
    std::vector<Replay::Served> served(requests.size());
    Replay sum;
    Seconds end;
    for (std::size_t first = 0; first < std::min(lanes, requests.size()); ++first) {
      std::vector<Request> own;
      for (std::size_t i = first; i < order.size(); i += lanes) own.push_back(requests[order[i]]);
      const Replay run = replay(*lane, own, clients_);
      for (std::size_t i = 0; i < own.size(); ++i)
        end = std::max(end, (served[order[first + i * lanes]] = run.served[i]).last);
      sum.busy += run.busy;
      sum.energy += run.energy;
      sum.peak_power = std::max(sum.peak_power, run.peak_power);
      sum.request_seconds += run.request_seconds;
      if (run.peak.total() > sum.peak.total()) sum.peak = run.peak;
      if (first > 0) continue;
      outcome.bounds = run.bounds;
      outcome.time = run.busy;
      outcome.explain = [lane, means = run.means] {
        return explain(*lane, {means[0].first, means[1].first, means[0].second, means[1].second});
      };
    }
    // A load that goes on has no last answers to wait for.
    if (workload_.rate > 0 && made_up_rate_ == 0)
      end = std::max(Seconds{requests.size() / workload_.rate},
                     std::ranges::max(served, {}, &Replay::Served::first).first);
    const Seconds span = made_up_rate_ > 0 ? Seconds{requests.size() * stands_for() / made_up_rate_} : end;
    const Seconds owned = std::max(end * lanes, sum.busy);
    const Watts idle = resting_power(lane->machine());
    outcome.mean_power = (sum.energy + idle * (owned - sum.busy)) / owned;
    outcome.peak_power = sum.peak_power;
    outcome.batch = sum.request_seconds / span.value * stands_for();
    outcome.requests_per_second = requests.size() / span.value * stands_for();
    outcome.memory = sum.peak;
    outcome.simulated = std::ssize(requests);
    outcome.is_closed_loop = clients_ > 0;
    return served;
  }

  void serve() {
    if (made_up_rate_ > 0) {
      const double rate = made_up_rate_ / stands_for();
      const double count =
          std::max<double>(workload_.requests, std::min(least_rounds * rate * round_.value, most_made_up));
      requests_ = poisson_arrivals(like_request(), rate, std::llround(count), workload_.seed);
    }
    std::vector<Replay::Served> served = serve_in(0, requests_);
    if (pools_.size() > 1) {
      std::vector<Request> handed = requests_;
      for (std::size_t i = 0; i < handed.size(); ++i)
        handed[i].arrival = served[i].first + handover_time(job_, pools_[0].site->description.chip, pools_[1],
                                                            handed[i].prompt_tokens);
      const std::vector<Replay::Served> answered = serve_in(1, handed);
      for (std::size_t i = 0; i < served.size(); ++i)
        served[i] = {served[i].sent, answered[i].first, answered[i].last};
    }
    std::vector<Seconds> firsts;
    std::vector<Seconds> laters;
    double tokens = 0;
    const auto unscored = static_cast<std::size_t>(made_up_rate_ > 0 ? unscored_share * served.size() : 0);
    const Replay::Served& first = served[unscored];
    const Replay::Served& last = served[served.size() - 1 - unscored];
    served_rate_ =
        made_up_rate_ *
        (last.last > first.last && unscored > 0 ? (last.sent - first.sent) / (last.last - first.last) : 1);
    for (std::size_t i = unscored; i < served.size() - unscored; ++i) {
      const std::int64_t output = requests_[i].output_tokens;
      tokens += output;
      firsts.push_back(served[i].first - served[i].sent);
      if (output > 1) laters.push_back((served[i].last - served[i].first) / (output - 1));
    }
    Outcome& outcome = pools_.back().outcome;
    outcome.ttft = latency_of(firsts, workload_.slo.quantile());
    outcome.tpot = latency_of(laters, workload_.slo.quantile());
    for (Pool& pool : pools_) pool.outcome.perf = pool.outcome.requests_per_second * tokens / firsts.size();
  }

  const Job& job_;
  const Workload& workload_;
  std::vector<Pool>& pools_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::vector<Request> requests_;
  std::int64_t clients_ = 0;
  /// Of Poisson arrivals, and at which they end; 0 for others.
  double made_up_rate_ = 0;
  double served_rate_ = 0;
  Seconds round_;
};

/// The pool on another plan, if that carries the trace on at most `most_chips`.
std::optional<Pool> replanned(const Job& job, const Pool& pool, const Parallelism& plan,
                              std::int64_t most_chips) {
  try {
    Deployment other{{{pool.role, pool.site,
                       serve_steadily(job, plan, pool.site->runner, pool.role, {.detail = Detail::Sketch})}}};
    const auto too_few =
        static_cast<std::int64_t>(offered_rate(job) / other.outcome().requests_per_second / growth);
    if (Traffic(job, other).shrink(too_few, std::min(most_chips / plan.chips(), std::ssize(job.trace))))
      return other.pools[0];
    return std::nullopt;
  } catch (const Infeasible&) {
    return std::nullopt;
  }
}

/// Fewer copies that are each faster ride out bursts better. Returns whether it found any.
bool widen(const Job& job, Pool& pool, bool meets_targets) {
  for (bool has_found = false;;) {
    const Parallelism narrow = pool.outcome.plan;
    bool is_better = false;
    for (std::int64_t times = 2; times <= most_widening && !is_better; times *= 2) {
      for (const Parallelism& plan :
           plans_for(job, pool.site->description.chip, narrow.chips() / narrow.data * times, false)) {
        if (plan.tensor != narrow.tensor * times || plan.pipeline != narrow.pipeline) continue;
        const std::int64_t most_chips = meets_targets ? pool.outcome.plan.chips() - 1 : chip_limit;
        if (std::optional<Pool> wider = replanned(job, pool, plan, most_chips)) {
          pool = std::move(*wider);
          has_found = is_better = meets_targets = true;
        }
      }
    }
    if (!is_better) return has_found;
  }
}

}  // namespace

void run_traffic(const Job& job, Deployment& deployment) {
  const double for_mean_load = deployment.chips();
  Traffic traffic(job, deployment);
  traffic.run();
  const bool is_bursty = !job.trace.empty() && job.workload.chips == 0 && deployment.pools.size() == 1 &&
                         (deployment.chips() > for_mean_load * growth || !traffic.meets_targets());
  if (is_bursty && widen(job, deployment.pools[0], traffic.meets_targets())) return;
  if (is_given(job)) traffic.check_targets();
}

Seconds handover_time(const Job& job, const Chip& from, const Pool& to, std::int64_t prompt_tokens) {
  const Chip& chip = to.site->description.chip;
  const Transformer& shape = *job.model.transformer;
  const Parallelism& plan = to.outcome.plan;
  const Bytes each_chip =
      (Bytes{shape.kv_elements(prompt_tokens, plan.tensor) * bytes_of(job.numerics(job.model, chip).cache)} +
       shape.state_bytes(plan.tensor)) /
      plan.pipeline;
  const Bandwidth port = std::min(from.network.bandwidth * from.network.efficiency,
                                  chip.network.bandwidth * chip.network.efficiency);
  return std::max(from.network.latency, chip.network.latency) + each_chip / port;
}

}  // namespace tcosim
