#include "tcosim/study/sweep/lead_grounds.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {
namespace {

/// An advantage matters if it is this share of the lead's logarithm, and worth at least this factor.
constexpr double least_share = 0.1;
constexpr double least_factor = 1.02;

/// Takes an advantage away. Returns the factor by which that changes the lead, beyond what the models show.
using Leveller = std::function<double(TcoModel& leader, TcoModel& rival)>;

struct Advantage {
  LeadGround::Kind kind;
  std::string change;
  Leveller level;
};

class GroundFinder {
 public:
  GroundFinder(const RankedDesign& leader, const RankedDesign& rival)
      : leader_(leader), rival_(rival), own_(leader.design()), other_(rival.design()) {}

  std::vector<LeadGround> find() {
    add_rent();
    add_idle_hours();
    add_host_and_network();
    add_launch();
    add_format();
    add_head_start();
    const double lead = lead_without({});
    std::vector<LeadGround> grounds;
    std::vector<Advantage> counted;
    for (const Advantage& advantage : advantages_) {
      const double without = lead_without({&advantage, 1});
      if (lead < without * std::max(least_factor, std::pow(lead, least_share))) continue;
      grounds.push_back({advantage.kind, rival_.result.label, advantage.change, lead, without});
      counted.push_back(advantage);
    }
    if (counted.size() > 1)
      grounds.push_back({LeadGround::Kind::Together, rival_.result.label, "with all of these", lead,
                         lead_without(counted)});
    return grounds;
  }

 private:
  double lead_without(std::span<const Advantage> advantages) const {
    TcoModel leader(leader_.study.costs, own_, leader_.result.performances);
    TcoModel rival(rival_.study.costs, other_, rival_.result.performances);
    // A longer life raises the TCO, but spreads it over more work.
    double lead = leader_.study.costs.datacenter.years / rival_.study.costs.datacenter.years;
    for (const Advantage& advantage : advantages) lead *= advantage.level(leader, rival);
    return lead * leader.evaluate().perf_per_tco() / rival.evaluate().perf_per_tco();
  }

  void add_rent() {
    if (!other_.chip.commercial.owner_volume || own_.chip.commercial.owner_volume) return;
    const Setting* rent = find_setting(other_.settings, "rent");
    if (rent == nullptr || rent->range.empty()) return;
    const Per<Dollars, Seconds> least{Key{.unit = "USD/h"}.number({.text = rent->range[0]})};
    advantages_.push_back(
        {LeadGround::Kind::Rent,
         fmt::format("if the rent were a large customer's {}, not the list price", rent->range[0]),
         [least](TcoModel&, TcoModel& rival) {
           rival.design().chip.commercial.rent = least;
           return 1;
         }});
  }

  /// An on-demand rent assumes that more chips can always be had at the peak.
  void add_idle_hours() {
    if (!own_.chip.commercial.rent || own_.chip.commercial.rent_reserved) return;
    advantages_.push_back({LeadGround::Kind::IdleHours, "if rent were due for idle hours too",
                           [](TcoModel& leader, TcoModel& rival) {
                             leader.design().chip.commercial.rent_reserved = true;
                             rival.design().chip.commercial.rent_reserved = true;
                             return 1;
                           }});
  }

  /// A rent covers both.
  void add_host_and_network() {
    const hardware::Chip& theirs = other_.chip;
    if (own_.chip.commercial.rent || theirs.commercial.rent) return;
    advantages_.push_back(
        {LeadGround::Kind::Host, "if it paid as much for hosts", [&theirs](TcoModel& leader, TcoModel&) {
           hardware::Chip& chip = leader.design().chip;
           const double share =
               static_cast<double>(chip.network.chips_per_host) / theirs.network.chips_per_host;
           chip.commercial.host_price = theirs.commercial.host_price * share;
           chip.commercial.host_power = theirs.commercial.host_power * share;
           return 1;
         }});
    advantages_.push_back({LeadGround::Kind::Network,
                           fmt::format("if it too paid for a NIC of {}",
                                       format_quantity(theirs.network.scale_out().peak().value, "GB/s")),
                           [&theirs](TcoModel& leader, TcoModel&) {
                             leader.design().chip.network.scale_out() = theirs.network.scale_out();
                             return 1;
                           }});
  }

  /// A launch time that was measured on the chip itself is the chip's own.
  void add_launch() {
    if (leader_.result.trust().level == hardware::Trust::Level::Calibrated) return;
    const Seconds theirs = other_.chip.compute.launch;
    advantages_.push_back({LeadGround::Kind::Launch,
                           fmt::format("if its kernel launches also took {}, not {}", to_string(theirs),
                                       to_string(own_.chip.compute.launch)),
                           [theirs](TcoModel& leader, TcoModel&) {
                             leader.design().chip.compute.launch = theirs;
                             return 1;
                           }});
  }

  void add_format() {
    for (const Performance& job : leader_.result.performances) {
      if (bits_of(job.dtype) >= 16 || !own_.chip.compute.core.matrix.supports(job.dtype) ||
          other_.chip.compute.core.matrix.supports(job.dtype) ||
          std::ranges::count(own_.chip.compute.core.matrix.rate.values, 0) + 1 ==
              std::ssize(own_.chip.compute.core.matrix.rate.values))
        continue;
      const hardware::ChipDescription without =
          own_.with({{fmt::format("core.matrix.rate.{}", name_of(job.dtype)), "0"}});
      const double kept = worth_of(without) / worth_of(own_);
      advantages_.push_back({LeadGround::Kind::Format,
                             fmt::format("if neither could multiply in {}", name_of(job.dtype)),
                             [kept](TcoModel&, TcoModel&) { return kept; }});
      return;
    }
  }

  /// The leader's perf/TCO by the closed form, if it ran as this chip does at its own cost.
  double worth_of(const hardware::ChipDescription& chip) const {
    SimulationResult simulated =
        DesignSimulator(leader_.study, chip, leader_.kernels).run({.chips = leader_.result.trial.chips});
    return simulated.infeasible
               ? 0
               : TcoModel(leader_.study.costs, own_, simulated.whole).evaluate().perf_per_tco();
  }

  void add_head_start() {
    if (!leader_.result.score.is_new || rival_.result.score.payment == hardware::Payment::Built ||
        leader_.study.costs.timeline.bought_speedup() > 1)
      return;
    const double gain = ChipCost(own_).technology().market_gain;
    advantages_.push_back(
        {LeadGround::Kind::HeadStart,
         fmt::format("if it took a year to build, while chips on sale got {:g}% faster", 100 * gain),
         [gain](TcoModel&, TcoModel&) { return 1 / (1 + gain); }});
  }

  const RankedDesign& leader_;
  const RankedDesign& rival_;
  hardware::ChipDescription own_;
  hardware::ChipDescription other_;
  std::vector<Advantage> advantages_;
};

}  // namespace

std::vector<LeadGround> grounds_of_lead(const RankedDesign& leader, const RankedDesign& rival) {
  return GroundFinder(leader, rival).find();
}

std::vector<RangeEnd> range_ends_of(const Study& study, const Ranking& ranking) {
  const DesignId winner = ranking.feasible.front().id;
  const DesignFamily& family = study.families[winner.family];
  hardware::Chip chip = study.design(winner).chip;
  const Keys keys = hardware::chip_keys(chip);
  std::vector<RangeEnd> ends;
  for (std::size_t i = 0; i < family.space.axes.size(); ++i) {
    const KeyAxis& axis = family.space.axes[i];
    const Setting own = axis.at(family.space.position(winner.variation, i))[0];
    const Key& key = keys.find(own);
    if (!key.is_numeric() || (key.affects == Affects::Cost && key.is_sampled) ||
        std::ranges::count(ranking.idle_keys, std::pair{family.name, axis.name()}) > 0)
      continue;
    // A range is in order, and may be too long to list.
    std::vector<double> values{key.number(axis.at(0)[0]), key.number(axis.at(axis.size - 1)[0])};
    for (std::size_t position = 1; position < axis.listed.size(); ++position)
      values.push_back(key.number(axis.at(position)[0]));
    const auto [least, most] = std::ranges::minmax(values);
    if (const double value = key.number(own);
        least < most && (value == most || (value == least && least > key.least)))
      ends.push_back({own.path, own.text, value == most});
  }
  return ends;
}

}  // namespace tcosim::study
