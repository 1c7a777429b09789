#pragma once

#include <functional>
#include <map>

#include "tcosim/workload/onnx/call.hpp"

namespace tcosim::workload::onnx {

/// By an operator's name. A rule gives a node's results their shapes, and adds the work to the graph.
using Rules = std::map<std::string, std::function<void(const Call&)>, std::less<>>;

/// Constants, and operators that move elements without changing them.
Rules layout_rules();
/// Functions of each element.
Rules pointwise_rules();
/// Reductions, softmax and norms.
Rules row_rules();
/// Matrix products and recurrent layers.
Rules product_rules();
/// Convolutions and pooling.
Rules window_rules();

/// Notes on a product the type in which it runs, and how its weights are stored.
void set_types(Operator& op, const Value& activations, const Value& weights);

/// The format of `codes` of which each `block` shares one of `scales`, and a zero point of so many bits.
WeightFormat block_format(const Call& call, WeightFormat codes, std::int64_t block, const Value& scales,
                          int zero_point_bits);

}  // namespace tcosim::workload::onnx
