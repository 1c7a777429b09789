#pragma once

#include "tcosim/study/sweep/design_simulator.hpp"

// A simulation's result in the form that is stored, and that designs share if they differ only in money.

namespace tcosim::study {

/// Stands for all that a simulation's result depends on. No name and no price is in it.
Digest timing_key(const Study& study, const hardware::Silicon& silicon, const ChipCost& chip_cost);

/// The key of an infeasible result whose reason calls the chip by another name than the one under `key` does.
Digest named_key(const Digest& key, const std::string& chip_name);

std::string pack_timing(const SimulationResult& simulated);

/// The result for this design, with its name and its trust. It points into the study.
SimulationResult unpack_timing(std::string bytes, const Study& study,
                               const hardware::ChipDescription& design);

}  // namespace tcosim::study
