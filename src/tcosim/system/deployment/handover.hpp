#pragma once

#include "tcosim/system/deployment/deployment.hpp"
#include "tcosim/system/serving/replay.hpp"

namespace tcosim::system {

/// How the KV cache gets from one pool to the other. Like chips use their scale-up links if one domain holds
/// replicas of both pools in their ratio, and if those are faster. All others use the scale-out network. Each
/// chip of a tensor-parallel group sends or receives its part at once. The job must outlive the result.
Handover handover_between(const workload::Job& job, const Pool& prefill, const Pool& decode);

}  // namespace tcosim::system
