#include "tcosim/study/tco/goodput.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::study {

Goodput goodput_of(const Datacenter::Failures& failures, double chips, Bytes checkpoint) {
  const Seconds mtbf = failures.chip_mtbf / chips;
  const Seconds moving = checkpoint / failures.checkpoint_bandwidth;
  const Seconds saving = failures.checkpoint_pause + moving;
  const Seconds interval = std::min(Seconds{std::sqrt(2 * saving.value * mtbf.value)}, mtbf);
  const Seconds each =
      mtbf * (std::exp((failures.restart + moving) / mtbf) * std::expm1((interval + saving) / mtbf));
  // A run that hardly gets on still has a price, and not an infinite one.
  constexpr double least_share = 1e-6;
  return {std::max(interval / each, least_share), mtbf, interval};
}

std::pair<double, double> goodput_range(const Datacenter& datacenter, double chips, Bytes checkpoint) {
  std::array<Datacenter, 2> ends{datacenter, datacenter};
  const auto share = [&](const Datacenter& of) { return goodput_of(of.failures, chips, checkpoint).share; };
  for (const Setting& setting : datacenter.settings) {
    if (!setting.path.starts_with("failures.") || setting.range.empty() ||
        find_setting(datacenter.settings, setting.path) != &setting)
      continue;
    for (Datacenter& end : ends) {
      std::array<Datacenter, 2> both{end, end};
      for (std::size_t i = 0; i < both.size(); ++i)
        datacenter_keys(both.at(i)).assign({{setting.path, setting.range[i]}});
      end = (share(both[0]) < share(both[1])) == (&end == ends.data()) ? both[0] : both[1];
    }
  }
  return {share(ends[0]), share(ends[1])};
}

}  // namespace tcosim::study
