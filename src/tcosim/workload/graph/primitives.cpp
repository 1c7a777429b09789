#include "tcosim/workload/graph/primitives.hpp"

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::workload {

Operator primitive(std::string name, Primitive kind, std::int64_t elements, std::int64_t vectors) {
  // Shape does not matter to an elementwise function, so use rows that fill any chip's SIMD lanes.
  constexpr std::int64_t longest_row = 1024;
  const std::int64_t rows = ceil_div(elements, longest_row);
  return {.name = std::move(name),
          .kind = OpKind::Primitive,
          .sizes = {{"m", rows}, {"n", ceil_div(elements, rows)}, {"vectors", vectors}},
          .result = {{elements}},
          .batch_size = "m",
          .primitive = kind};
}

ChainWork work_of(Primitive kind) {
  using enum Primitive;
  switch (kind) {
    case Input:
    case Output:
    case View:
    case Transpose:
    case Copy: return {};
    case Clamp: return {.steps = 2};
    case Divide:
    case Special:
    case Erf: return {.steps = 1, .specials = 1};
    case Sigmoid: return {.steps = 2, .specials = 1};
    case Silu: return {.steps = 3, .specials = 1};
    case Gelu: return {.steps = 5, .specials = 1};
    default: return {.steps = 1};
  }
}

}  // namespace tcosim::workload
