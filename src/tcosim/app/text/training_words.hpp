#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::app {

/// The settings that a step of training took, under the names of the keys that would pin them.
Row training_fields(const system::Outcome& outcome, const workload::Training& chosen);

/// The same in words, as pairs of a heading and a line. Settings that the plan has no use for are left out.
std::vector<std::vector<std::string>> training_lines(const system::Outcome& outcome,
                                                     const workload::Training& chosen);

}  // namespace tcosim::app
