#include "tcosim/system/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/base/expression.hpp"
#include "tcosim/system/iterations.hpp"
#include "tcosim/system/steady_state.hpp"

namespace tcosim {
namespace {

/// Clients of a closed loop send at least so many requests each.
constexpr std::int64_t least_waves = 8;
constexpr double growth = 1.25;
/// How far the steady-state form may fall short of the rate that meets the targets.
constexpr double steady_error = 1.15;

Latency latency_of(std::vector<Seconds> times, double quantile) {
  if (times.empty()) return {};
  std::ranges::sort(times);
  const auto at = [&](double share) { return times[std::llround(std::ceil(share * times.size())) - 1]; };
  return {std::accumulate(times.begin(), times.end(), Seconds{}) / times.size(), at(quantile), at(0.99)};
}

class Traffic {
 public:
  Traffic(const Job& job, Deployment& deployment)
      : job_(job), workload_(job.workload), pools_(deployment.pools), requests_(job.trace) {
    const Outcome& steady = deployment.outcome();
    for (const Pool& pool : pools_)
      lanes_.push_back(std::make_shared<Lane>(job, pool.outcome.plan, pool.site->runner, pool.role));
    const Request each{{}, workload_.prompt_tokens, workload_.output_tokens};
    if (!requests_.empty()) {
      const double own_rate = offered();
      for (Request& request : requests_)
        if (workload_.rate > 0) request.arrival = request.arrival * (own_rate / workload_.rate);
    } else if (workload_.rate > 0 || !steady.is_closed_loop || pools_.size() > 1) {
      requests_ = poisson_arrivals(each, workload_.rate > 0 ? workload_.rate : steady.requests_per_second,
                                   workload_.requests, workload_.seed);
    } else {
      const std::int64_t all =
          std::max({workload_.batch, workload_.concurrency, std::int64_t{std::llround(steady.batch)}});
      clients_ = ceil_div(all, steady.plan.lanes());
      requests_.assign(round_up(std::max(workload_.requests, all * least_waves), all), each);
    }
  }

  void run() {
    const bool is_given = !job_.trace.empty() || workload_.rate > 0;
    if (!is_given || workload_.chips > 0) {
      check_rate();
      serve();
    } else {
      grow();
    }
    if (!is_given) return;
    const Outcome& outcome = pools_.back().outcome;
    const Chip& chip = pools_.back().site->description.chip;
    const std::string when = fmt::format(" at the percentile {:g}", 100 * workload_.slo.quantile());
    check_target(outcome.ttft.tail, workload_.slo.ttft, chip, outcome.plan, "to the first token" + when);
    check_target(outcome.tpot.tail, workload_.slo.tpot, chip, outcome.plan, "for each token" + when);
  }

 private:
  /// Requests each second; infinite if all come at once.
  double offered() const { return std::max(1.0, requests_.size() - 1.0) / requests_.back().arrival.value; }

  /// A run of made-up requests may end before a queue that never stops growing shows.
  void check_rate() const {
    const Outcome& steady = pools_.back().outcome;
    if (job_.trace.empty() &&
        workload_.rate > steady.requests_per_second * (steady.is_closed_loop ? 1 : steady_error))
      throw Infeasible(fmt::format("on {}, {} keeps up with {:.3g} requests/s{}, but {:g} arrive",
                                   describe(steady.plan), pools_.back().site->description.chip.name,
                                   steady.requests_per_second,
                                   steady.is_closed_loop ? "" : " within the targets", workload_.rate));
  }

  bool meets_targets() const {
    const Outcome& outcome = pools_.back().outcome;
    const auto meets = [](const Latency& latency, Seconds target) {
      return target.value == 0 || latency.tail <= target;
    };
    return meets(outcome.ttft, workload_.slo.ttft) && meets(outcome.tpot, workload_.slo.tpot);
  }

  /// Starts from what the mean load needs, and ends once each request has a lane to itself.
  void grow() {
    std::vector<double> needs;
    for (const Pool& pool : pools_)
      needs.push_back(std::isfinite(offered())
                          ? offered() / pool.outcome.requests_per_second * pool.outcome.plan.data
                          : 1);
    std::int64_t before = 0;
    for (double headroom = 1;; headroom *= growth) {
      std::int64_t copies = 0;
      std::int64_t fewest_lanes = chip_limit;
      for (std::size_t i = 0; i < pools_.size(); ++i) {
        Parallelism& plan = pools_[i].outcome.plan;
        copies += plan.data = std::llround(std::ceil(needs[i] * headroom));
        fewest_lanes = std::min(fewest_lanes, plan.lanes());
        if (plan.chips() > chip_limit)
          throw Infeasible(fmt::format("these requests need over {} chips", with_commas(chip_limit)));
      }
      if (std::exchange(before, copies) == copies) continue;
      serve();
      if (meets_targets() || fewest_lanes >= std::ssize(requests_)) return;
    }
  }

  /// Runs all the lanes of a pool, and fills in what its chips did.
  std::vector<Replay::Served> serve_in(std::size_t index, const std::vector<Request>& requests) {
    Outcome& outcome = pools_[index].outcome;
    const std::shared_ptr<Lane> lane = lanes_[index];
    const std::size_t lanes = outcome.plan.lanes();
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
      sum.request_seconds += run.request_seconds;
      if (run.peak.total() > sum.peak.total()) sum.peak = run.peak;
      if (first > 0) continue;
      outcome.bounds = run.bounds;
      outcome.time = run.busy;
      outcome.explain = [lane, means = run.means] {
        return explain(*lane, {means[0].first, means[1].first, means[0].second, means[1].second});
      };
    }
    // Made-up arrivals go on for ever, so the time in which the last ones drain is not theirs.
    const bool is_endless = job_.trace.empty() && clients_ == 0 && sum.busy / lanes < end;
    const Seconds span =
        is_endless ? std::max(Seconds{requests.size() / offered()}, end - usual_stay(served)) : end;
    const Watts idle = lane->machine().idle_power;
    outcome.mean_power = (sum.energy + idle * (end * lanes - sum.busy)) / (end * lanes);
    outcome.batch = sum.request_seconds / span.value;
    outcome.requests_per_second = requests.size() / span.value;
    outcome.memory = sum.peak;
    outcome.simulated = std::ssize(requests);
    outcome.is_closed_loop = clients_ > 0;
    return served;
  }

  /// That of the first request, which met no queue.
  static Seconds usual_stay(const std::vector<Replay::Served>& served) {
    return served.front().last - served.front().sent;
  }

  void serve() {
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
    for (std::size_t i = 0; i < served.size(); ++i) {
      const std::int64_t output = requests_[i].output_tokens;
      tokens += output;
      firsts.push_back(served[i].first - served[i].sent);
      if (output > 1) laters.push_back((served[i].last - served[i].first) / (output - 1));
    }
    Outcome& outcome = pools_.back().outcome;
    outcome.ttft = latency_of(firsts, workload_.slo.quantile());
    outcome.tpot = latency_of(laters, workload_.slo.quantile());
    for (Pool& pool : pools_) pool.outcome.perf = pool.outcome.requests_per_second * tokens / served.size();
  }

  const Job& job_;
  const Workload& workload_;
  std::vector<Pool>& pools_;
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::vector<Request> requests_;
  std::int64_t clients_ = 0;
};

}  // namespace

void run_traffic(const Job& job, Deployment& deployment) { Traffic(job, deployment).run(); }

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
