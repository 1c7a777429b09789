#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Lines of cost, in groups that are few enough to tell apart.
enum class Spending : std::uint8_t { Price, Die, Memory, Package, Host, Nre, Electricity, Facility, Upkeep };
constexpr auto names_of(Spending /*unused*/) {
  return name_list("price, rent or margin", "die", "memory", "package and board", "host and network", "NRE",
                   "electricity", "power and cooling plant", "upkeep and capital");
}

Spending group_of(CapexLine line);
Spending group_of(OpexLine line);

/// A replica's costs for one life, in terms that are linear in what a reader may move:
/// `tco = fixed + electricity x kwh + nre / volume`, and `capex = fixed_capex + nre_capex / volume`.
struct CostTerms {
  double perf;
  /// Of tokens or samples, in that life.
  double millions;
  /// The design's own; 1 if it has none.
  double volume;
  /// Its own fleet, which shares the NRE whatever volume is stated; 1 if it has none.
  double least_volume;
  double fixed;
  double kwh;
  double nre;
  double fixed_capex;
  double nre_capex;
};

/// None if the demand cannot be met in such a life. It asks the appraiser, which knows the only formula.
std::optional<CostTerms> cost_terms(TcoModel& tco_model, const Demand& demand, double years);

}  // namespace tcosim::study
