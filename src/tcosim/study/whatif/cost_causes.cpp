#include "tcosim/study/whatif/cost_causes.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/study/whatif/shares.hpp"
#include "tcosim/study/whatif/spending.hpp"

namespace tcosim::study {
namespace {

constexpr std::string_view whole_price = "the chip's price or rent";

/// Each takes the second design's amount, and then the first's.
constexpr EnumArray<CostGroup, std::string_view> cost_clauses{
    {"the chip itself costs {}, against {}", "its die costs {}, against {}",
     "its memory costs {}, against {}", "its package and board cost {}, against {}",
     "its share of host and network costs {}, against {}",
     "its share of one-off design costs (NRE) is {}, against {}", "its power and cooling cost {}, against {}",
     "", "its upkeep and capital cost {}, against {}"}};

/// One chip's costs over some years, by `CostGroup`.
struct Bill {
  Bill(const RankedDesign& side, const hardware::ChipDescription& design, double years) {
    const CostLines lines = TcoModel(side.study.costs, design, side.result.performances).lines();
    const double chips = side.result.score.chips;
    for (const CapexLine line : values_of<CapexLine>())
      groups[group_of(line)] += lines.capex[line].value / chips;
    for (const OpexLine line : values_of<OpexLine>())
      groups[group_of(line)] += lines.yearly[line].value * years / chips;
    total = std::accumulate(groups.values.begin(), groups.values.end(), 0.0);
    groups[CostGroup::Electricity] += std::exchange(groups[CostGroup::Facility], 0);
    making[CostGroup::Die] = lines.die.value / chips;
    making[CostGroup::Memory] = lines.memory.value / chips;
    making[CostGroup::Package] = lines.packaging.value / chips;
    board = lines.capex[CapexLine::Board].value / chips;
    paid = groups[CostGroup::Price] + groups[CostGroup::Die] + groups[CostGroup::Memory] +
           groups[CostGroup::Package] - board;
    is_rented = lines.yearly[OpexLine::Rent].value > 0;
    markup = paid / ((lines.die + lines.memory + lines.packaging).value / chips);
  }

  /// A price follows the build cost, so the markup common to both designs is charged to die, memory and
  /// package. Only the excess markup stays under `Price`.
  void spread_markup(double common) {
    for (const CostGroup part : {CostGroup::Die, CostGroup::Memory, CostGroup::Package})
      groups[part] = making[part] * common;
    groups[CostGroup::Package] += board;
    groups[CostGroup::Price] = paid * (1 - common / markup);
  }

  std::string in_words(CostGroup group, double common) const {
    if (group == CostGroup::Price && common > 0)
      return fmt::format("${} (a {:.3g}x markup)", with_commas(paid), markup);
    if (group == CostGroup::Price && is_rented) return fmt::format("${} of rent", with_commas(paid));
    if (making[group] == 0 || common == 0) return "$" + with_commas(groups[group]);
    // Only the package is marked up, so its sum with the board can rank two designs the other way round.
    if (group == CostGroup::Package) return fmt::format("${} with markup", with_commas(groups[group]));
    return fmt::format("${} to make", with_commas(making[group]));
  }

  EnumArray<CostGroup, double> groups;
  EnumArray<CostGroup, double> making;
  double total;
  double board;
  double paid;
  double markup;
  bool is_rented;
};

/// A rent also pays for the host, power and upkeep, so line by line it would give large causes that cancel.
Reason rent_cause(const Bill& then, const Bill& now) {
  const auto in_words = [](const Bill& bill) {
    return fmt::format("${} {}", with_commas(bill.total), bill.is_rented ? "to rent" : "to own and run");
  };
  return {Reason::Kind::Cost,
          std::string(whole_price),
          then.total / now.total,
          in_words(then),
          in_words(now),
          fmt::format("over the years it costs {}, against {}", in_words(now), in_words(then))};
}

/// With `is_price_whole`, no part of a price is charged to the die, the memory or the package.
std::vector<Reason> line_causes(Bill then, Bill now, bool is_price_whole, bool has_spares) {
  const double common = is_price_whole ? 0 : std::min(then.markup, now.markup);
  then.spread_markup(common);
  now.spread_markup(common);
  std::vector<Reason> causes;
  for (const CostGroup group : values_of<CostGroup>()) {
    if (group == CostGroup::Facility) continue;
    const std::string_view paid = is_price_whole ? whole_price : "vendor's markup";
    const std::string_view name = group == CostGroup::Price         ? paid
                                  : group == CostGroup::Electricity ? "power"
                                                                    : name_of(group);
    const std::string was = then.in_words(group, common);
    const std::string is = now.in_words(group, common);
    causes.push_back(
        {Reason::Kind::Cost, std::string(name),
         factor_of(now.groups[group] - then.groups[group], then.total, now.total), was, is,
         fmt::format(fmt::runtime(cost_clauses[group]), is, was) +
             (has_spares && group == CostGroup::Price && !now.is_rented ? ", spares included" : "")});
  }
  return causes;
}

}  // namespace

std::vector<Reason> cost_causes(const RankedDesign& before, const RankedDesign& after) {
  const Datacenter& site = after.study.costs.datacenter;
  const double old_years = before.study.costs.datacenter.years;
  const hardware::ChipDescription old_design = before.design();
  const hardware::ChipDescription design = after.design();
  const Bill then(before, old_design, old_years);
  const Bill now(after, design, old_years);
  const Score& score = after.result.score;
  // The prices of two different chips on sale do not follow from their parts.
  const bool is_price_whole = before.result.score.payment != hardware::Payment::Built &&
                              score.payment != hardware::Payment::Built &&
                              old_design.lineage != design.lineage;
  std::vector<Reason> causes = then.is_rented != now.is_rented
                                   ? std::vector{rent_cause(then, now)}
                                   : line_causes(then, now, is_price_whole,
                                                 after.study.costs.demand.sizes_a_fleet() && site.spares > 0);
  causes.push_back({Reason::Kind::Cost, "life", now.total / (score.tco.value / score.chips),
                    fmt::format("{:g} years", old_years), fmt::format("{:g} years", site.years),
                    fmt::format("its CapEx is spread over {:g} years, against {:g}", site.years, old_years)});
  return causes;
}

}  // namespace tcosim::study
