#pragma once

#include "tcosim/study/sweep/design_simulator.hpp"

// A timing is a `SimulationResult` serialised for the store. Designs that differ only in cost share one.

namespace tcosim::study {

/// A hash of everything that a simulation's result depends on, which excludes names and prices.
Digest timing_key(const Study& study, const hardware::Silicon& silicon, const ChipCost& chip_cost);

/// The key of a further simulation of the same design: a replay, or one with faster or slower kernels.
Digest trial_key(const Digest& key, const Trial& trial, double kernel_speed);

/// The key for an infeasible result whose reason names the chip differently from the one stored under `key`.
Digest named_key(const Digest& key, const std::string& chip_name);

std::string pack_timing(const SimulationResult& simulated);

/// Restores a result, filling in this design's name and trust. The result points into `study`.
SimulationResult unpack_timing(std::string bytes, const Study& study,
                               const hardware::ChipDescription& design);

}  // namespace tcosim::study
