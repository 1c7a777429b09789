#pragma once

#include <vector>

#include "tcosim/workload/graph/graph.hpp"

// The gradient column of the table of operator kinds. Gradients of weights add up in fp32.

namespace tcosim::workload {

namespace gradients {

std::vector<Operator> of_matmul(const Operator& op);
std::vector<Operator> of_conv(const Operator& op);
std::vector<Operator> of_attention(const Operator& op);
std::vector<Operator> of_rowwise(const Operator& op);
std::vector<Operator> of_gather(const Operator& op);
std::vector<Operator> of_elementwise(const Operator& op);
std::vector<Operator> of_collective(const Operator& op);
/// For an operator that is its own transpose, or moves as much: itself again, and twice if it multiplies.
std::vector<Operator> repeated(const Operator& op);
/// Once for each of the two things that it combines.
std::vector<Operator> repeated_twice(const Operator& op);
/// Throws `InputError`.
std::vector<Operator> unknown(const Operator& op);

}  // namespace gradients

}  // namespace tcosim::workload
