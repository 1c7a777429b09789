#include "tcosim/workload/layers/expert_load.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "tcosim/support/base/rounding.hpp"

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

/// A chip's counts are binomial. The largest of p such counts lies about sqrt(2 ln p) - 0.6 standard
/// deviations above their mean. Half of its experts are put one standard deviation above the mean, and half
/// below.
ExpertLoad uniform_load(const ExpertDemand& demand) {
  const auto& [experts, top_k, tokens, chips, share_in_use] = demand;
  const std::int64_t local = ceil_div(experts, chips);
  const double in_use = std::max<double>(experts * share_in_use, top_k);
  const double deviations = chips > 1 ? std::sqrt(2 * std::log(chips)) - 0.6 : 0;
  const auto busiest = [&](double trials, double chance) {
    return trials * chance + deviations * std::sqrt(trials * chance * (1 - chance));
  };
  const double own_share = static_cast<double>(local) / experts;
  const double active = std::clamp(
      std::round(busiest(in_use * own_share, 1 - std::pow(1 - top_k / in_use, tokens))), 1.0, 1.0 * local);
  const double rows = busiest(static_cast<double>(tokens) * top_k, own_share);
  const double mean = std::max(1.0, rows / active);
  const double cold_rows = std::max(1.0, std::round(mean - std::sqrt((mean - 1) * (1 - top_k / in_use))));
  return in_two_classes(active, rows, std::min(std::floor(active / 2), rows - active * cold_rows), cold_rows);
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
    default: return uniform_load(demand);
  }
}

}  // namespace tcosim::workload
