#pragma once

#include <span>

#include "tcosim/cost/fleet.hpp"
#include "tcosim/cost/life.hpp"
#include "tcosim/system/job.hpp"

namespace tcosim {

/// All of a study that turns speed into money.
struct Economy {
  Datacenter datacenter;
  Timeline timeline;
  Demand demand;
};

/// Reads a study's `datacenter`, `timeline`, `demand` and `power_budget`, with a variant's changes to them.
Economy read_economy(const Node& root, const std::filesystem::path& folder, std::span<const Job> jobs,
                     const Settings& variant);

/// What these jobs' work is counted in: "tokens", "samples", or for several, "mixes".
std::string things_of(std::span<const Job> jobs);
inline std::string perf_unit(const Job& job) { return things_of({&job, 1}) + "/s"; }

}  // namespace tcosim
