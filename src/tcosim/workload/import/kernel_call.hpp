#pragma once

#include <optional>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::workload {

/// A call of any kernel, with its work and parameters counted from its text. Throws if the sizes do not suit
/// it.
///
/// `weights` names the inputs that are parameters, and the operator reads the rest. Without it, they are
/// those named `filters`, `table`, `gain`, `scale` or `bias`, and the `b` of the catalogue's `gemm`. An input
/// `x` is left out while a size `with_x` is 0.
Operator call_of(const kernel::Kernel& kernel, bool is_users, const Settings& sizes,
                 const std::optional<std::vector<std::string>>& weights);

}  // namespace tcosim::workload
