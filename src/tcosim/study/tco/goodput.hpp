#pragma once

#include "tcosim/study/tco/datacenter.hpp"

namespace tcosim::study {

/// How a run of training gets on when any chip's failure stops them all.
struct Goodput {
  /// The share of the time that adds to the run.
  double share = 1;
  Seconds between_failures;
  Seconds between_checkpoints;
};

/// By Daly's model (Future Generation Computer Systems 22(3), 2006), at Young's interval between checkpoints.
Goodput goodput_of(const Datacenter::Failures& failures, double chips, Bytes checkpoint);

/// The share with all of the datacenter's rates at the worse end of their ranges, and then at the better.
std::pair<double, double> goodput_range(const Datacenter& datacenter, double chips, Bytes checkpoint);

}  // namespace tcosim::study
