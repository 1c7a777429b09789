#pragma once

#include "tcosim/study/sweep/design_simulator.hpp"

// A trial's result in the form that is stored, and that designs share if they differ only in money.

namespace tcosim::study {

/// Stands for all that a trial's result depends on.
Digest timing_key(const Study& study, const hardware::Silicon& silicon, const ChipCost& chip_cost);

std::string pack_timing(const SimulationResult& measured);

/// The result for this design, with its name and its trust. It points into the study.
SimulationResult unpack_timing(std::string bytes, const Study& study,
                               const hardware::ChipDescription& design);

}  // namespace tcosim::study
