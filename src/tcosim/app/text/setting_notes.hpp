#pragma once

#include "tcosim/study/definition/study.hpp"

// Warnings about settings that have less effect than their author may expect.

namespace tcosim::app {

/// Notes the user's settings that have no cost or no effect on this chip, mostly for how it is paid for.
std::vector<std::string> idle_settings(const hardware::ChipDescription& description);

/// Notes where the chip does not support the job's software or number formats.
std::vector<std::string> idle_settings(const workload::Job& job, const hardware::Chip& chip);

/// Both of the above for each family of a study. Also notes varied keys that are not design choices or cost
/// nothing, volumes that a design only inherits, and ranges that Monte Carlo does not sample.
std::vector<std::string> idle_settings(const study::Study& study);

/// Says so if no measurement covers a chip's class of architecture.
std::vector<std::string> architecture_notes(const hardware::ChipDescription& description);

}  // namespace tcosim::app
