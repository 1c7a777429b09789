#pragma once

#include "tcosim/system/deployment.hpp"

namespace tcosim {

/// Runs a serving deployment iteration by iteration, and replaces its steady-state outcomes.
///
/// The requests are the job's trace, or Poisson arrivals at its rate; unless the chips are pinned, the pools
/// get the fewest copies that carry them within the targets, and a bursty trace may get a wider plan.
/// With neither, they come as in the steady state.
/// Lanes take a trace's requests in turn. Throws `Infeasible` if a given load misses its targets.
void run_traffic(const Job& job, Deployment& deployment);

/// To pass a prompt's cache to the decoding pool, through the ports of one of its groups.
Seconds handover_time(const Job& job, const Chip& from, const Pool& to, std::int64_t prompt_tokens);

}  // namespace tcosim
