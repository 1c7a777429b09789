#pragma once

#include "tcosim/study/tco/chip_cost.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/study/tco/uncertain_input.hpp"

namespace tcosim::study {

/// Real over simulated figures of one pool. Each error has a part that the chip shares with all the kin of
/// its measured relative, and a part that changing that chip adds. So a small change keeps a sure verdict.
struct ModelErrors {
  struct Part {
    EnumArray<BottleneckGroup, double> time{{1, 1, 1}};
    /// What the times do not explain: how well plans, batches and engines are tuned.
    double throughput = 1;
  };

  Part inherited;
  Part added;

  double slowdown(const Performance::Chips& pool) const;
  double throughput() const { return inherited.throughput * added.throughput; }
};

/// Adds the inputs that move a pool's `errors`.
void add_error_inputs(ModelErrors& errors, const Performance& job, const Performance::Chips& pool,
                      const hardware::ChipDescription& chip, const hardware::Technology& technology,
                      std::vector<UncertainInput>& inputs);

/// Adds the time to launch a kernel, unless it was measured on this very chip, or the user is sure of it.
void add_launch_input(ChipCost& chip_cost, const hardware::ChipDescription& chip,
                      const hardware::Trust& trust, std::vector<UncertainInput>& inputs);

}  // namespace tcosim::study
