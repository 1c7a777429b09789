#include "tcosim/study/tco/life.hpp"

#include <algorithm>
#include <array>

namespace tcosim::study {
namespace {

/// The integral of exp(rate x t) for t from 0 to `span`.
double integral(double rate, double span) { return rate == 0 ? span : std::expm1(rate * span) / rate; }

double compounded(double yearly, double years) { return yearly == 0 ? 1 : std::pow(1 + yearly, years); }

}  // namespace

double ProjectTimeline::bought_speedup() const { return compounded(bought_gain, years_of_waiting()); }

double ProjectTimeline::speed_on_arrival(const ChipCost& chip_cost) const {
  const bool is_built = chip_cost.chip.commercial.payment() == hardware::Payment::Built;
  return (is_built ? 1 : bought_speedup()) / compounded(workload_growth, years_of_waiting());
}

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

double SoftwareShare::years_to_mature() const {
  return gain > 0 && ceiling > first ? std::log(ceiling / first) / std::log1p(gain) : 0;
}

double SoftwareShare::mean(double years) const {
  const double rising = std::min(years, years_to_mature());
  return rising == 0 ? first
                     : (first * integral(std::log1p(gain), rising) + ceiling * (years - rising)) / years;
}

SoftwareShare software_share(const ChipCost& chip_cost, std::optional<double> simulated) {
  const hardware::Maturity& own = chip_cost.chip.commercial.maturity;
  const hardware::Technology::NewSoftware& usual = chip_cost.technology().maturity;
  const double mature = own.shipped.value_or(usual.ceiling);

  const double first = own.share.value_or(chip_cost.is_new() ? usual.share : mature);
  // A user who states a gain for a shipping chip expects its software to improve beyond today's level.
  const double ceiling =
      std::max(first, own.ceiling.value_or(own.gain > 0 && !chip_cost.is_new() ? 1 : mature));
  const double counted = simulated.value_or(mature);
  return {std::min(1.0, first / counted), own.gain.value_or(usual.gain), std::min(1.0, ceiling / counted)};
}

Speed speed_over(double years, double rising, double growth, const std::function<double(double)>& speed_at) {
  rising = std::min(rising, years);
  const double settled = speed_at(rising);
  const double last = settled / compounded(growth, years);
  const double decay = growth == 0 ? 0 : -std::log1p(growth);
  const double once_settled = settled * compounded(growth, -rising) * integral(decay, years - rising);
  if (rising == 0) return {once_settled / years, last, 1};

  // Speed rises and then falls, so its minimum is at the start or the end, and a chip can go once neither the
  // present nor the end needs it.
  constexpr std::array simpson{1.0 / 12, 4.0 / 12, 2.0 / 12, 4.0 / 12, 1.0 / 12};
  double first = 0;
  double work = once_settled;
  double need = (years - rising) / last;
  for (std::size_t i = 0; i < simpson.size(); ++i) {
    const double age = rising * i / (simpson.size() - 1);
    const double speed = speed_at(age) / compounded(growth, age);
    if (i == 0) first = speed;
    work += simpson[i] * rising * speed;
    need += simpson[i] * rising / std::min(speed, last);
  }
  const double least = std::min(first, last);
  return {work / years, least, need / years * least};
}

}  // namespace tcosim::study
