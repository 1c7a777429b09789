#include "tcosim/study/whatif/causes.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/study/whatif/shares.hpp"
#include "tcosim/study/whatif/speed_causes.hpp"
#include "tcosim/study/whatif/spending.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t operators_named = 5;
/// Smaller causes are merged into "all else", unless they are at least a tenth of the largest.
constexpr double least_cause = 0.003;
/// Smaller differences are rounding error.
constexpr double least_difference = 1e-9;

double size_of(const Reason& cause) { return std::abs(std::log(cause.factor)); }

double product_of(std::span<const Reason> causes) {
  return std::accumulate(causes.begin(), causes.end(), 1.0,
                         [](double all, const Reason& cause) { return all * cause.factor; });
}

CostLines lines_of(const RankedDesign& side) {
  const hardware::ChipDescription design = side.design();
  return TcoModel(side.study.costs, design, side.result.performances).lines();
}

/// One chip's costs over some years, by `CostGroup` group.
struct Bill {
  Bill(const CostLines& lines, double chips, double years) {
    for (const CapexLine line : values_of<CapexLine>())
      groups[group_of(line)] += lines.capex[line].value / chips;
    for (const OpexLine line : values_of<OpexLine>())
      groups[group_of(line)] += lines.yearly[line].value * years / chips;
    total = std::accumulate(groups.values.begin(), groups.values.end(), 0.0);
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
    if (group == CostGroup::Price && common > 0) return fmt::format("{:.3g}x its making", markup);
    if (making[group] == 0 || common == 0) return "$" + with_commas(groups[group]);
    return fmt::format("${} to make", with_commas(making[group] + (group == CostGroup::Package ? board : 0)));
  }

  EnumArray<CostGroup, double> groups;
  EnumArray<CostGroup, double> making;
  double total;
  double board;
  double paid;
  double markup;
  bool is_rented;
};

void add_cost_causes(Bill before, Bill after, std::vector<Reason>& causes) {
  // Rent also pays for hosts and power, so its markup cannot be compared with a price's.
  const double common = before.is_rented != after.is_rented ? 0 : std::min(before.markup, after.markup);
  const std::string_view paid = common == 0 ? "the chip's price or rent" : "vendor's markup";
  for (Bill* bill : {&before, &after}) {
    bill->spread_markup(common);
    bill->groups[CostGroup::Electricity] += std::exchange(bill->groups[CostGroup::Facility], 0);
  }
  for (const CostGroup group : values_of<CostGroup>()) {
    const std::string_view name = group == CostGroup::Price         ? paid
                                  : group == CostGroup::Electricity ? "power"
                                                                    : name_of(group);
    causes.push_back({Reason::Kind::Cost, std::string(name),
                      factor_of(after.groups[group] - before.groups[group], before.total, after.total),
                      before.in_words(group, common), after.in_words(group, common)});
  }
}

/// Keeps the few operators with the largest effect, and merges the rest.
std::vector<Reason> with_few_operators(std::vector<Reason> causes) {
  const auto others =
      std::ranges::find_if(causes, [](const Reason& cause) { return cause.kind != Reason::Kind::Operator; });
  std::ranges::stable_sort(causes.begin(), others, std::greater{}, size_of);
  if (std::cmp_less_equal(others - causes.begin(), operators_named + 1)) return causes;
  const auto first = causes.begin() + operators_named;
  *first = {Reason::Kind::Operator, "other operators", product_of({first, others})};
  causes.erase(first + 1, others);
  return causes;
}

}  // namespace

std::vector<Reason> causes_of(const DesignProfile& before, const DesignProfile& after) {
  const Score& old = before.result.score;
  const Score& now = after.result.score;
  const double ratio = now.perf_per_tco() / old.perf_per_tco();
  const CostLines old_lines = lines_of(before);
  const CostLines new_lines = lines_of(after);

  std::vector<Reason> causes = with_few_operators(speed_causes(before, after));
  const auto add_share = [&](std::string name, double then, double share) {
    causes.push_back({Reason::Kind::Deployment, std::move(name), share / then,
                      fmt::format("{:.0f}%", 100 * then), fmt::format("{:.0f}%", 100 * share)});
  };
  causes.push_back({Reason::Kind::Deployment, "software",
                    now.maturing * first_day_speed(after) / (old.maturing * first_day_speed(before)),
                    fmt::format("{:.0f}%", 100 * old.mean_share),
                    fmt::format("{:.0f}%", 100 * now.mean_share)});
  add_share("timeline", old.ageing, now.ageing);
  add_share("failures and checkpoints", old.goodput, now.goodput);
  add_share("utilisation", old.perf / old.capacity, now.perf / now.capacity);
  causes.push_back({Reason::Kind::Deployment,
                    before.has_given_load() || after.has_given_load() ? "the given load" : "waiting for work",
                    now.perf / now.chips / (old.perf / old.chips) / product_of(causes)});

  const double old_years = before.study.costs.datacenter.years;
  const double years = after.study.costs.datacenter.years;
  const Bill bill(new_lines, now.chips, old_years);
  add_cost_causes({old_lines, old.chips, old_years}, bill, causes);
  causes.push_back({Reason::Kind::Cost, "life", bill.total / (now.tco.value / now.chips),
                    fmt::format("{:g} years", old_years), fmt::format("{:g} years", years)});

  const double least =
      std::clamp(size_of(std::ranges::max(causes, {}, size_of)) / 10, least_difference, least_cause);
  std::erase_if(causes, [&](const Reason& cause) { return size_of(cause) < least; });
  const Reason rest{Reason::Kind::Rest, "all else", ratio / product_of(causes)};
  if (size_of(rest) > least_difference / 1000) causes.push_back(rest);
  return causes;
}

}  // namespace tcosim::study
