#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Cost lines, merged into few enough groups for a reader to tell apart.
enum class CostGroup : std::uint8_t { Price, Die, Memory, Package, Host, Nre, Electricity, Facility, Upkeep };
constexpr auto names_of(CostGroup /*unused*/) {
  return name_list("price, rent or margin", "die", "memory", "package and board", "host and network", "NRE",
                   "electricity", "power and cooling plant", "upkeep and capital");
}

CostGroup group_of(CapexLine line);
CostGroup group_of(OpexLine line);

/// A replica's costs for one service life, as terms that are linear in what the report's sliders change:
/// `tco = fixed + electricity x kwh + nre / volume`, and `capex = fixed_capex + nre_capex / volume`.
struct CostTerms {
  double perf;
  /// Millions of tokens or samples delivered in that life.
  double millions;
  /// The design's production volume; 1 if it has none.
  double volume;
  /// The size of the design's fleet, which shares the NRE whatever volume is stated; 1 if no fleet is sized.
  double least_volume;
  double fixed;
  double kwh;
  double nre;
  double fixed_capex;
  double nre_capex;
};

/// None if the demand cannot be met within `years`. The terms come from probing `tco_model`, so that the cost
/// formula exists in one place only.
std::optional<CostTerms> cost_terms(TcoModel& tco_model, const Demand& demand, double years);

}  // namespace tcosim::study
