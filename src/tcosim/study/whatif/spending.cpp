#include "tcosim/study/whatif/spending.hpp"

namespace tcosim::study {

CostGroup group_of(CapexLine line) {
  using enum CapexLine;
  switch (line) {
    case Price:
    case Margin: return CostGroup::Price;
    case Die: return CostGroup::Die;
    case Memory: return CostGroup::Memory;
    case Package:
    case Scrap:
    case Test:
    case Board: return CostGroup::Package;
    case Liquid: return CostGroup::Facility;
    case Host:
    case HostMemory:
    case Network: return CostGroup::Host;
    case Design:
    case Masks:
    case Software:
    case Nre:
    case Respin: break;
  }
  return CostGroup::Nre;
}

CostGroup group_of(OpexLine line) {
  using enum OpexLine;
  switch (line) {
    case Rent: return CostGroup::Price;
    case Electricity: return CostGroup::Electricity;
    case Facility:
    case Provisioning:
    case Staff: return CostGroup::Facility;
    case Upkeep:
    case Capital: break;
  }
  return CostGroup::Upkeep;
}

std::optional<CostTerms> cost_terms(TcoModel& tco_model, const Demand& demand, double years) {
  Datacenter& datacenter = tco_model.datacenter();
  const auto stated = std::pair{datacenter.years, datacenter.electricity};
  const auto evaluate = [&](double dollars_per_kwh, std::optional<double> volume) {
    datacenter.years = years;
    datacenter.electricity = Dollars{dollars_per_kwh} / one_kwh;
    tco_model.pin_volume(volume);
    const Score score = tco_model.evaluate();
    std::tie(datacenter.years, datacenter.electricity) = stated;
    tco_model.pin_volume({});
    return score;
  };
  const Score own = evaluate(0, {});
  if (!own.fleet.is_within_budget || demand.deadline > one_year * years) return std::nullopt;
  const bool has_own_volume = std::exchange(tco_model.design().has_own_volume, false);
  const double fleet = demand.sizes_a_fleet() ? evaluate(0, {}).volume : 1;
  tco_model.design().has_own_volume = has_own_volume;
  const Score bare = evaluate(0, HUGE_VAL);
  const Score single = evaluate(0, 1);
  return CostTerms{own.perf,
                   own.perf * (one_year * years).value / 1e6,
                   std::max(1.0, own.volume),
                   fleet,
                   bare.tco.value,
                   (evaluate(1, HUGE_VAL).tco - bare.tco).value,
                   (single.tco - bare.tco).value,
                   bare.capex.value,
                   (single.capex - bare.capex).value};
}

}  // namespace tcosim::study
