#include "tcosim/workload/layers/expert_load.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <ranges>
#include <span>
#include <vector>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/support/base/solve.hpp"

namespace tcosim::workload {
namespace {

/// `hot` of the active experts share what the others' `cold_rows` each leave.
ExpertLoad in_two_classes(double active, double rows, double hot, double cold_rows) {
  const std::int64_t all = std::max(1LL, std::llround(active));
  const std::int64_t total = std::max<std::int64_t>(all, std::llround(rows));
  ExpertLoad load{.hot = std::clamp<std::int64_t>(std::llround(hot), 0, std::min(all - 1, total - all))};
  load.cold = all - load.hot;
  load.cold_rows = load.hot == 0 ? (total + all / 2) / all
                                 : std::clamp<std::int64_t>(std::llround(cold_rows), 1, total / all);
  if (load.hot > 0) load.hot_rows = (total - load.cold * load.cold_rows + load.hot / 2) / load.hot;
  return load;
}

/// A load balancer leaves this share of the spread of popularity between chips, since it works from past
/// loads. TensorRT-LLM's took the busiest of 32 ranks from 2.56 times the mean to 1.11.
constexpr double unbalanced_share = 0.07;

/// The chance that a token picks an expert, for each of some equally large classes of the experts in use.
using Popularity = std::array<double, 32>;

Popularity popularity_of(double skew, double mean) {
  static const Popularity deviations = [] {
    Popularity all;
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = normal_quantile((i + 0.5) / all.size());
    return all;
  }();
  Popularity chances;
  std::ranges::transform(deviations, chances.begin(), [&](double each) { return std::exp(skew * each); });
  // No token picks an expert twice, so what the most popular would have beyond that goes to the rest.
  double picks = mean * chances.size();
  double weight = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : std::views::reverse(chances)) {
    const double own = std::exchange(chance, std::min(1.0, picks * chance / weight));
    picks -= chance;
    weight -= own;
  }
  return chances;
}

/// The chance of the busiest copy of an expert, once `spare` more copies go to the most popular.
double busiest_copy(const Popularity& chances, double in_use, double spare) {
  constexpr int halvings = 12;
  double low = 0;
  double high = chances.back();
  for (int halving = 0; halving < halvings; ++halving) {
    const double level = (low + high) / 2;
    double copies = 0;
    for (const double chance : chances) copies += (std::ceil(chance / level) - 1) * in_use / chances.size();
    (copies <= spare ? high : low) = level;
  }
  return high;
}

/// A chip's rows vary with the popularity of its experts, whose sum is about log-normal, and with the tokens'
/// binomial picks. The largest of p counts lies about sqrt(2 ln p) - 0.6 standard deviations above their
/// mean.
ExpertLoad uniform_load(const ExpertDemand& demand, const Routing& routing) {
  const auto experts = static_cast<double>(demand.experts);
  const auto tokens = static_cast<double>(demand.tokens);
  const auto top_k = static_cast<double>(demand.top_k);
  const auto chips = static_cast<double>(demand.chips);
  const auto local = static_cast<double>(expert_slots(demand.experts, demand.chips, routing));
  const double spare = local * chips - experts;
  const bool is_balanced = demand.chips > 1 && (routing.redundant || spare > 0);
  const double in_use = std::max(experts * routing.share_in_use, top_k);

  // Sums over all the experts: those that get a token, and the squares of their chances.
  const Popularity chances = popularity_of(routing.skew, top_k / in_use);
  double reached = 0;
  double squares = 0;
  for (const double chance : chances) {
    reached += (1 - std::pow(1 - chance, tokens)) * in_use / chances.size();
    squares += chance * chance * in_use / chances.size();
  }

  const double deviations = demand.chips > 1 ? std::sqrt(2 * std::log(chips)) - 0.6 : 0;
  const double picks = tokens * top_k;
  const double spread =
      std::sqrt(std::max(0.0, squares * experts / (top_k * top_k) - 1) * (chips - 1) / experts) *
      (is_balanced ? unbalanced_share : 1);
  const double sigma = std::min(std::sqrt(std::log1p(spread * spread)), deviations);
  double rows = picks / chips + std::hypot(picks / chips * std::expm1(sigma * (deviations - sigma / 2)),
                                           deviations * std::sqrt(picks / chips * (1 - 1 / chips)));
  if (is_balanced) rows = std::max(rows, tokens * busiest_copy(chances, in_use, spare));
  rows = std::min(rows, tokens * std::min(local, top_k));

  const double busy = (reached + spare * reached / experts) / (local * chips);
  const double active = std::clamp(
      std::round(local * busy + deviations * std::sqrt(local * busy * std::max(0.0, 1 - busy))), 1.0, local);

  // The two classes keep the mean and the variance of an active expert's rows.
  const double mean = std::max(1.0, rows / active);
  const double variation =
      std::max(0.0, (picks + (tokens - 1) * tokens * squares) * reached / (picks * picks) - 1);
  const double cold_rows = std::max(1.0, std::round(mean * (1 - std::min(std::sqrt(variation), 0.5))));
  const double gap = std::pow(std::max(0.0, 1 - cold_rows / mean), 2);
  const double hot = gap > 0 ? std::max(1.0, active * gap / (gap + std::max(gap, variation))) : 0;
  return in_two_classes(active, rows, std::min(hot, rows - active * cold_rows), cold_rows);
}

ExpertLoad balanced_load(const ExpertDemand& demand) {
  const std::int64_t local = ceil_div(demand.experts, demand.chips);
  const std::int64_t rows =
      std::llround(std::ceil(static_cast<double>(demand.tokens) * demand.top_k * local / demand.experts));
  const std::int64_t active = std::min(local, rows);
  const std::int64_t each = rows / active;
  return {active - rows % active, each, rows % active, rows % active > 0 ? each + 1 : 0};
}

/// One sample of all experts' loads. No expert can have a token twice.
void sample_power_law(const ExpertDemand& demand, double exponent, std::mt19937& random,
                      std::span<double> loads) {
  const double picks = static_cast<double>(demand.tokens) * demand.top_k;
  const bool is_sparse = picks <= static_cast<double>(demand.experts);
  const double low = is_sparse ? 0.01 : 1;
  const double high = is_sparse ? 2 : 0.8 * demand.tokens;
  const double power = std::abs(1 - exponent) < 1e-6 ? 1e-6 : 1 - exponent;
  const double from = std::pow(low, power);
  const double to = std::pow(high, power);
  for (double& load : loads) load = std::pow(from + (to - from) * random() / std::mt19937::max(), 1 / power);
  constexpr int rescalings = 8;
  for (int round = 0; round < rescalings; ++round) {
    const double scale = picks / std::accumulate(loads.begin(), loads.end(), 0.0);
    for (double& load : loads) load = std::min<double>(load * scale, demand.tokens);
  }
  for (double& load : loads) load = std::round(load);
}

ExpertLoad power_law_load(const ExpertDemand& demand, double exponent) {
  constexpr int samples = 16;
  const std::int64_t local = ceil_div(demand.experts, demand.chips);
  std::mt19937 random;
  std::vector<double> loads(local * ceil_div(demand.experts, local));
  double active = 0;
  double rows = 0;
  double hot = 0;
  double cold_rows = 0;
  for (int sample = 0; sample < samples; ++sample) {
    sample_power_law(demand, exponent, random, std::span(loads).first(demand.experts));
    std::span<const double> busiest;
    double most = 0;
    for (std::size_t first = 0; first < loads.size(); first += local) {
      const std::span own = std::span(loads).subspan(first, local);
      if (const double sum = std::accumulate(own.begin(), own.end(), 0.0); sum > most)
        std::tie(busiest, most) = std::pair{own, sum};
    }
    const auto used =
        static_cast<double>(std::ranges::count_if(busiest, [](double load) { return load > 0; }));
    for (const double load : busiest) {
      hot += load > most / used ? 1 : 0;
      cold_rows += load > most / used ? 0 : load;
    }
    active += used;
    rows += most;
  }
  return in_two_classes(active / samples, rows / samples, hot / samples,
                        cold_rows / std::max(1.0, active - hot));
}

}  // namespace

ExpertLoad busiest_load(const ExpertDemand& demand, const Routing& routing) {
  switch (routing.kind) {
    case Routing::Kind::Balanced: return balanced_load(demand);
    case Routing::Kind::PowerLaw: return power_law_load(demand, routing.exponent);
    default: return uniform_load(demand, routing);
  }
}

}  // namespace tcosim::workload
