#include "tcosim/study/whatif/spending.hpp"

namespace tcosim {

Spending group_of(CapexLine line) {
  using enum CapexLine;
  switch (line) {
    case Price:
    case Margin: return Spending::Price;
    case Die: return Spending::Die;
    case Memory: return Spending::Memory;
    case Package:
    case Scrap:
    case Test:
    case Board: return Spending::Package;
    case Liquid: return Spending::Facility;
    case Host:
    case Network: return Spending::Host;
    case Design:
    case Masks:
    case Software:
    case Nre:
    case Respin: break;
  }
  return Spending::Nre;
}

Spending group_of(OpexLine line) {
  using enum OpexLine;
  switch (line) {
    case Rent: return Spending::Price;
    case Electricity: return Spending::Electricity;
    case Facility:
    case Provisioning:
    case Staff: return Spending::Facility;
    case Upkeep:
    case Capital: break;
  }
  return Spending::Upkeep;
}

std::optional<CostTerms> cost_terms(Appraiser& appraiser, const Demand& demand, double years) {
  Datacenter& site = appraiser.datacenter();
  const auto stated = std::pair{site.years, site.electricity};
  const auto appraise = [&](double dollars_per_kwh, double volume) {
    site.years = years;
    site.electricity = Dollars{dollars_per_kwh} / (Watts{1000} * one_hour);
    appraiser.pin_volume(volume);
    const Score score = appraiser.appraise();
    std::tie(site.years, site.electricity) = stated;
    appraiser.pin_volume(0);
    return score;
  };
  const Score own = appraise(0, 0);
  if (!own.fleet.is_within_budget || demand.deadline > one_year * years) return std::nullopt;
  const bool has_own_volume = std::exchange(appraiser.design().has_own_volume, false);
  const double fleet = demand.sizes_a_fleet() ? appraise(0, 0).volume : 1;
  appraiser.design().has_own_volume = has_own_volume;
  const Score bare = appraise(0, HUGE_VAL);
  const Score single = appraise(0, 1);
  return CostTerms{own.perf,
                   own.perf * (one_year * years).value / 1e6,
                   std::max(1.0, own.volume),
                   fleet,
                   bare.tco.value,
                   (appraise(1, HUGE_VAL).tco - bare.tco).value,
                   (single.tco - bare.tco).value,
                   bare.capex.value,
                   (single.capex - bare.capex).value};
}

}  // namespace tcosim
