#pragma once

#include "tcosim/engine/costs/cost.hpp"
#include "tcosim/engine/fast/executable.hpp"

namespace tcosim {

/// What a launch's instructions cost with its sizes and knobs, in both engines.
struct TileCosts {
  struct Tile {
    ElementType type;
    std::int64_t rows;
    std::int64_t cols;
  };

  const Core& core;
  const Launch& launch;
  const Evaluator& values;
  const CodeQuality& code;
  std::int64_t warps;

  /// Throws unless it is positive.
  std::int64_t side(ExprId id, const Instruction& instruction) const;
  /// What a vector instruction makes, or a reduction reads.
  Tile tile_of(const Instruction& instruction) const;
  Work of_elements(const Instruction& instruction) const;

  Product product_of(const Instruction& instruction, const Executable::Note& note) const;
  Work of_product(const Instruction& instruction, const Executable::Note& note) const;
};

}  // namespace tcosim
