#pragma once

#include <vector>

#include "tcosim/workload/graph/graph.hpp"

// The functions for `OpTraits::gradient`. Weight gradients accumulate in fp32.

namespace tcosim::workload::gradients {

std::vector<Operator> of_matmul(const Operator& op);
/// Of experts that all have the same rows.
std::vector<Operator> of_grouped(const Operator& op);
std::vector<Operator> of_conv(const Operator& op);
std::vector<Operator> of_attention(const Operator& op);
std::vector<Operator> of_rowwise(const Operator& op);
std::vector<Operator> of_gather(const Operator& op);
std::vector<Operator> of_elementwise(const Operator& op);
std::vector<Operator> of_collective(const Operator& op);
/// Models the backward pass as the forward operator again, or twice if it has MACs. This suits an operator
/// that is its own transpose, or whose gradient moves as much data.
std::vector<Operator> repeated(const Operator& op);
/// The forward operator twice: once for the gradient of each of its two inputs.
std::vector<Operator> repeated_twice(const Operator& op);
/// The forward operator three times, for one that saves nothing and so also runs again.
std::vector<Operator> repeated_thrice(const Operator& op);
/// A router's weights have a gradient, and the choice itself has none.
std::vector<Operator> of_top_k(const Operator& op);
std::vector<Operator> none(const Operator& op);
/// Throws `InputError`.
std::vector<Operator> unknown(const Operator& op);

}  // namespace tcosim::workload::gradients
