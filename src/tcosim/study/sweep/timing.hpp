#pragma once

#include "tcosim/study/sweep/design_simulator.hpp"

// A trial's result in the form that is stored, and that designs share if they differ only in money.

namespace tcosim {

/// Stands for all that a trial's result depends on.
Digest timing_key(const Study& study, const Silicon& silicon, const Asset& asset);

std::string pack_timing(const Measured& measured);

/// The result for this design, with its name and its trust. It points into the study.
Measured unpack_timing(std::string bytes, const Study& study, const ChipDescription& design);

}  // namespace tcosim
