#include "tcosim/study/tco/life.hpp"

#include <algorithm>

namespace tcosim::study {
namespace {

/// The integral of exp(rate x t) for t from 0 to `span`.
double integral(double rate, double span) { return rate == 0 ? span : std::expm1(rate * span) / rate; }

double compounded(double yearly, double years) { return yearly == 0 ? 1 : std::pow(1 + yearly, years); }

}  // namespace

double ProjectTimeline::bought_speedup() const { return compounded(bought_gain, years_of_waiting()); }

Dollars ProjectTimeline::respins(const ChipCost& chip_cost) const {
  if (!chip_cost.is_new()) return {};
  return respin.price.value_or(chip_cost.parts.materials.process.masks) * respin.chance;
}

Keys project_timeline_keys(ProjectTimeline& timeline) {
  const double longest = 20 * one_year.value;
  Keys keys;
  keys.add("respin.chance", timeline.respin.chance, "The chance that a new design's first silicon fails.")
      .between(0, 1);
  keys.add_sampled([&] {
    keys.add("respin.delay", timeline.respin.delay, "months", "The time that this loses.")
        .between(0, longest);
    keys.add("respin.price", timeline.respin.price, "USD", "What it costs; by default, a set of masks.")
        .positive();
    keys.add("lead_time", timeline.lead_time, "months", "From today until new designs are in service.")
        .between(0, longest);
    keys.add("bought_gain", timeline.bought_gain,
             "By how much bought and rented chips get faster for the same money, each year until then.")
        .between(0, 10);
    keys.add("workload_growth", timeline.workload_growth,
             "By how much the work for a token or a sample, and the weights, grow each year from today.")
        .between(0, 10);
  });
  return keys;
}

double SoftwareShare::at(double years) const { return std::min(ceiling, first * compounded(gain, years)); }

double SoftwareShare::mean(double years, double growth) const {
  const bool rises = gain > 0 && ceiling > first;
  const double decay = growth == 0 ? 0 : -std::log1p(growth);
  if (!rises) return first * (integral(decay, years) / years);
  const double rate = std::log1p(gain);
  const double rising = std::min(years, std::log(ceiling / first) / rate);
  return (first * integral(rate + decay, rising) +
          ceiling * compounded(growth, -rising) * integral(decay, years - rising)) /
         years;
}

SoftwareShare software_share(const ChipCost& chip_cost, bool runs_libraries) {
  const hardware::Maturity& own = chip_cost.chip.commercial.maturity;
  const hardware::Technology::NewSoftware& usual = chip_cost.technology().maturity;
  const double mature = own.shipped.value_or(usual.ceiling);

  const double first = own.share.value_or(chip_cost.is_new() ? usual.share : mature);
  // A user who states a gain for a shipping chip expects its software to improve beyond today's level.
  const double ceiling =
      std::max(first, own.ceiling.value_or(own.gain > 0 && !chip_cost.is_new() ? 1 : mature));
  const double counted = runs_libraries ? mature : 1;
  return {std::min(1.0, first / counted), own.gain.value_or(usual.gain), std::min(1.0, ceiling / counted)};
}

Speed speed_over(double years, const ChipCost& chip_cost, const SoftwareShare& share,
                 const ProjectTimeline& timeline) {
  const double waiting = timeline.years_of_waiting();
  const double growth = timeline.workload_growth;
  const double gained =
      chip_cost.chip.commercial.payment() == hardware::Payment::Built ? 1 : timeline.bought_speedup();
  const double on_arrival = gained / compounded(growth, waiting);
  // Speed rises and then falls, so its minimum is at the start or the end of the period.
  const double least =
      growth == 0 ? share.first : std::min(share.first, share.at(years) / compounded(growth, years));
  const double software = share.mean(years);
  return {on_arrival * (growth == 0 ? software : share.mean(years, growth)), on_arrival * least, software};
}

}  // namespace tcosim::study
