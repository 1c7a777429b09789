#include "tcosim/study/sweep/break_even.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/solve.hpp"

namespace tcosim::study {
namespace {

/// Under a latency target, the winner is simulated at these shares of its kernels' speed until it loses.
constexpr std::array slower_kernels{0.85, 0.7, 0.5, 0.35, 0.25, 0.12};
constexpr double share_precision = 1e-4;
/// The tolerance on the logarithm of a volume or a price.
constexpr double money_precision = 1e-12;
constexpr double most_chips = 1e12;
constexpr double widest_price_ratio = 1e9;

/// Bisects for the point where `holds` turns from false, at `low`, to true, at `high`.
double turning_point(double low, double high, double precision, const std::function<bool(double)>& holds) {
  const auto [before, after] = bisect(low, high, precision, holds);
  return (before + after) / 2;
}

template <class Test>
std::optional<std::size_t> best_where(const Ranking& ranking, Test test) {
  const auto found = std::ranges::find_if(ranking.feasible, test, &DesignResult::score);
  if (found == ranking.feasible.end()) return std::nullopt;
  return found - ranking.feasible.begin();
}

std::optional<double> break_even_volume(const Study& study, const DesignResult& built, double to_beat) {
  const hardware::ChipDescription design = study.design(built.id);
  TcoModel tco_model(study.costs, design, built.performances);
  const auto wins = [&](double log_volume) {
    tco_model.pin_volume(std::exp(log_volume));
    return tco_model.evaluate().perf_per_tco() >= to_beat;
  };
  if (!wins(std::log(most_chips))) return std::nullopt;
  return wins(0) ? 1 : std::ceil(std::exp(turning_point(0, std::log(most_chips), money_precision, wins)));
}

void find_winning_price(const Study& study, const DesignResult& bought, double to_beat, BuildOrBuy& choice) {
  const hardware::ChipDescription design = study.design(bought.id);
  TcoModel tco_model(study.costs, design, bought.performances);
  ChipCost& chip_cost = tco_model.design();
  const hardware::CommercialTerms& stated = design.chip.commercial;
  hardware::CommercialTerms& tried = chip_cost.chip.commercial;
  const Dollars to_build = build_cost(chip_cost.parts, chip_cost.chip.physical.die_area).total();
  choice.price = (stated.rent ? *stated.rent * one_hour : stated.price.value_or(Dollars{})) *
                 (to_build / chip_cost.priced_build_cost().value_or(to_build));
  const auto loses = [&](double log_ratio) {
    if (stated.price) tried.price = *stated.price * std::exp(log_ratio);
    if (stated.rent) tried.rent = *stated.rent * std::exp(log_ratio);
    return tco_model.evaluate().perf_per_tco() < to_beat;
  };
  const double widest = std::log(widest_price_ratio);
  if (!loses(-widest))
    choice.winning_price = choice.price * std::exp(turning_point(-widest, widest, money_precision, loses));
}

}  // namespace

std::vector<BreakEvenSoftwareShare> find_losing_shares(const Study& study, const Ranking& ranking,
                                                       DesignEvaluator& evaluator) {
  DesignResult winner = ranking.feasible.front();
  const hardware::ChipDescription design = study.design(winner.id);
  std::vector<BreakEvenSoftwareShare> shares;
  for (const std::size_t rival : ranking.rivals()) {
    const auto wins = [&](double software) {
      TcoModel tco_model(study.costs, design, winner.performances);
      tco_model.scale_software(software);
      const Score score = tco_model.evaluate();
      return score.fleet.is_within_budget &&
             score.perf_per_tco() > ranking.feasible[rival].score.perf_per_tco();
    };
    if (std::ranges::max(winner.performances, {}, &Performance::strain).strain > 0) {
      for (const double speed : slower_kernels) {
        evaluator.add_speed(winner, speed);
        if (!wins(speed)) break;
      }
    }
    shares.push_back({rival, winner.score.mean_share * turning_point(0, 1, share_precision, wins)});
  }
  return shares;
}

std::vector<BuildOrBuy> compare_build_or_buy(const Study& study, const Ranking& ranking) {
  const auto best_of = [&](hardware::Payment payment) {
    return best_where(ranking, [=](const Score& score) { return score.payment == payment; });
  };
  const std::optional<std::size_t> built = best_of(hardware::Payment::Built);
  std::vector<BuildOrBuy> choices;
  for (const hardware::Payment payment : {hardware::Payment::Bought, hardware::Payment::Rented}) {
    const std::optional<std::size_t> bought = best_of(payment);
    if (!built || !bought) continue;
    const DesignResult& own = ranking.feasible[*built];
    const DesignResult& vendors = ranking.feasible[*bought];
    choices.push_back({*built, *bought, break_even_volume(study, own, vendors.score.perf_per_tco())});
    find_winning_price(study, vendors, own.score.perf_per_tco(), choices.back());
  }
  return choices;
}

}  // namespace tcosim::study
