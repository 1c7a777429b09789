#pragma once

#include <optional>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {

/// The small steps in which exported models are spelt. They have no kernels: `fuse` leaves none of them.
enum class Primitive : std::uint8_t {
  Input,   ///< A tensor from outside, so that its readers are known to share it.
  Output,  ///< Marks its input as needed outside.
  View,    ///< A reshape, a slice or a broadcast.
  Transpose,
  Copy,
  Add,  ///< Or subtract.
  Multiply,
  Affine,
  Square,
  Divide,
  Arithmetic,  ///< Any other single instruction.
  Clamp,       ///< A few of them, as in a leaky or bounded ReLU.
  Special,
  Sigmoid,
  Erf,
  Relu,
  Gelu,
  Silu,
};

constexpr auto names_of(Primitive /*unused*/) {
  return name_list("input", "output", "view", "transpose", "copy", "add", "multiply", "affine", "square",
                   "divide", "arithmetic", "clamp", "special", "sigmoid", "erf", "relu", "gelu", "silu");
}

/// `vectors` counts its operands that are short rows of constants, and so are not inputs in the graph.
Operator primitive(std::string name, Primitive kind, std::int64_t elements, std::int64_t vectors = 0);

std::optional<Primitive> primitive_of(const Operator& op);

/// The steps and special functions that it takes for each element.
ChainWork work_of(Primitive kind);

}  // namespace tcosim::workload
