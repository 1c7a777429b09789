#pragma once

#include <cmath>

#include "tcosim/study/whatif/design_profile.hpp"

namespace tcosim::study {

/// One reason why two designs differ in perf/TCO.
struct Reason {
  /// Operators and the deployment set a chip's throughput while it works; costs set the price of that hour.
  enum class Kind : std::uint8_t { Operator, Deployment, Cost, Rest };

  Kind kind;
  std::string name;
  /// Above 1 if it favours the second design.
  double factor;
  /// The two designs' values, formatted for reports.
  std::string before;
  std::string after;
  /// The physical cause, as a clause whose "it" is the second design; empty if none is known.
  std::string explanation;

  /// The size of its effect, whichever design it favours.
  double size() const { return std::abs(std::log(factor)); }
};

constexpr auto names_of(Reason::Kind /*unused*/) {
  return name_list("operator", "deployment", "cost", "rest");
}

/// How a second design differs from a first, chip for chip.
struct Contrast {
  /// The second's over the first's: `throughput_per_chip`, and `cost_per_chip_hour`.
  double throughput = 1;
  double hourly_cost = 1;
  /// Whether requests arrive at a stated rate, so that speed pays only where it saves chips.
  bool has_given_load = false;
  /// The factors multiply to the second's perf/TCO over the first's. docs/whatif.md gives the method.
  std::vector<Reason> causes;
};

/// Tokens or samples each second from one chip while it works, on average over its life.
double throughput_per_chip(const Score& score);
/// The TCO of one chip, over the hours in which it works.
Dollars cost_per_chip_hour(const RankedDesign& design);

/// Splits the change in throughput by kind of work, from the operators of both designs.
Contrast contrast_of(const DesignProfile& before, const DesignProfile& after);

/// The change in throughput is one cause, which the slower design's bottleneck explains. The designs are
/// simulated again only if no figure of the chips accounts for it.
Contrast quick_contrast_of(const RankedDesign& before, const RankedDesign& after);

}  // namespace tcosim::study
