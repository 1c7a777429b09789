#pragma once

#include "tcosim/study/definition/study.hpp"

// Settings that do less than their author may think.

namespace tcosim {

/// Those of the user's that this chip's way of paying leaves without a cost or an effect.
std::vector<std::string> idle_settings(const ChipDescription& description);

/// What of a job's software and number format the chip lacks.
std::vector<std::string> idle_settings(const Job& job, const Chip& chip);

/// Both for each entry of a study; also varied keys that are no resources or cost nothing, volumes that a
/// design only inherits, and ranges that are not drawn.
std::vector<std::string> idle_settings(const Study& study);

}  // namespace tcosim
