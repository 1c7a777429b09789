#pragma once

#include <optional>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// An operator that calls any kernel, with MACs and parameters counted from the kernel's IR. Throws if the
/// sizes do not suit the kernel.
///
/// `weights` names the inputs that are parameters; the rest are activations. By default the parameters are
/// the inputs named `filters`, `table`, `gain`, `scale` or `bias`, and `b` of the catalogue's `gemm`. An
/// input `x` is omitted if the size `with_x` is 0.
Operator call_of(const kernel::Kernel& kernel, bool is_users, const Settings& sizes,
                 const std::optional<std::vector<std::string>>& weights);

}  // namespace tcosim::workload
