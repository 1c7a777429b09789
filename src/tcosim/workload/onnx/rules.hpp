#pragma once

#include <functional>
#include <map>

#include "tcosim/workload/onnx/call.hpp"

namespace tcosim::workload::onnx {

/// Import rules, by ONNX operator name. A rule infers a node's output shapes and adds its work to the graph.
using Rules = std::map<std::string, std::function<void(const Call&)>, std::less<>>;

/// Constants, and operators that move elements without changing them.
Rules layout_rules();
/// Elementwise operators.
Rules pointwise_rules();
/// Reductions, softmax and norms.
Rules row_rules();
/// Matmuls and recurrent layers.
Rules matmul_rules();
/// Fused attention and rotary embeddings.
Rules attention_rules();
/// Convolutions and pooling.
Rules window_rules();

/// x times a matrix of weights, which are integers if they have `scales`.
Value project(const Call& call, const Value& x, const Value& weights, const Value* scales);
/// Sets the compute type and the weight format of a matmul or convolution.
void set_types(Operator& op, const Value& activations, const Value& weights);

/// The format in which each `block` of `codes` shares one of `scales` and a zero point of `zero_point_bits`.
WeightFormat block_format(const Call& call, WeightFormat codes, std::int64_t block, const Value& scales,
                          int zero_point_bits);

}  // namespace tcosim::workload::onnx
