#pragma once

#include "tcosim/study/definition/study.hpp"

// Settings that do less than their author may think.

namespace tcosim::app {

/// Those of the user's that this chip's way of paying leaves without a cost or an effect.
std::vector<std::string> idle_settings(const hardware::ChipDescription& description);

/// What of a job's software and number format the chip lacks.
std::vector<std::string> idle_settings(const workload::Job& job, const hardware::Chip& chip);

/// Both for each entry of a study; also varied keys that are no resources or cost nothing, volumes that a
/// design only inherits, and ranges that are not drawn.
std::vector<std::string> idle_settings(const study::Study& study);

}  // namespace tcosim::app
