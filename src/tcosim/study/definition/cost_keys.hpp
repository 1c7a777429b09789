#pragma once

#include <span>

#include "tcosim/study/tco/cost_assumptions.hpp"
#include "tcosim/workload/job/job.hpp"

namespace tcosim::study {

/// Reads a study's `datacenter`, `timeline`, `demand` and `power_budget`, and applies a variant's overrides.
CostAssumptions read_cost_assumptions(const Node& root, const InputPath& folder,
                                      std::span<const workload::Job> jobs, const Settings& variant);

/// The unit of these jobs' work: "tokens", "samples", "images", "clips", or "mixes" if there are several
/// jobs.
std::string work_unit_of(std::span<const workload::Job> jobs);
inline std::string perf_unit(const workload::Job& job) { return work_unit_of({&job, 1}) + "/s"; }

}  // namespace tcosim::study
