#pragma once

#include "tcosim/engine/costs/cost.hpp"
#include "tcosim/engine/fast/core_pairs.hpp"
#include "tcosim/engine/fast/executable.hpp"

namespace tcosim::engine {

/// What a launch's instructions cost with its sizes and knobs, in both engines.
struct TileCosts {
  struct Tile {
    ElementType type;
    std::int64_t rows;
    std::int64_t cols;
  };

  const hardware::Core& core;
  const kernel::Launch& launch;
  const kernel::Evaluator& values;
  const kernel::CodeQuality& code;
  std::int64_t warps;
  const SharedOperands& shared;

  /// Evaluates one side of a tile. Throws unless it is positive.
  std::int64_t side(kernel::ExprId id, const kernel::Instruction& instruction) const {
    if (values[id] < 1) refuse_side(values[id], instruction);
    return values[id];
  }
  [[noreturn]] static void refuse_side(std::int64_t length, const kernel::Instruction& instruction);
  /// The tile that a vector instruction writes, or that a reduction reads.
  static const kernel::Value& worked_on(const kernel::Launch& launch,
                                        const kernel::Instruction& instruction) {
    return launch
        .values[instruction.opcode == kernel::Opcode::Reduce ? instruction.operands[0] : instruction.result];
  }
  Tile tile_of(const kernel::Instruction& instruction) const;
  Work of_elements(const kernel::Instruction& instruction) const;

  MatmulShape product_of(const kernel::Instruction& instruction, const Executable::Note& note) const;
  Work of_matmul(const kernel::Instruction& instruction, const Executable::Note& note) const;
};

}  // namespace tcosim::engine
