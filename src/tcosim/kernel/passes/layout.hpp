#pragma once

#include <vector>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// Loop nesting and def-use positions of a single-stream launch. A position is an index into the stream's
/// code. A loop is identified by the position of its `Loop` instruction, and the outermost scope by `top`.
class Layout {
 public:
  static constexpr int top = -1;

  explicit Layout(const Launch& launch);

  /// The loop or condition directly around a position. A loop's own start and end lie outside it.
  int scope(int position) const { return scopes_[position]; }
  int end_of(int loop) const { return ends_[loop]; }
  bool contains(int loop, int position) const {
    return loop == top || (loop < position && position < ends_[loop]);
  }
  /// The innermost real loop (not an `if`) around a position, or `top`.
  int repeating_scope(int position) const;
  /// The position's ancestor directly inside `loop`: the position itself, or the nested loop that holds it.
  int lifted(int position, int loop) const;

  /// The positions that read or write a value, in order.
  const std::vector<int>& mentions(int value) const { return mentions_[value]; }
  /// Whether any instruction with this opcode reads the value.
  bool is_read_by(int value, Opcode opcode) const;
  bool is_loaded(int value) const { return code_[mentions_[value].front()].opcode == Opcode::Load; }

 private:
  const std::vector<Instruction>& code_;
  std::vector<int> scopes_;
  std::vector<int> ends_;
  std::vector<std::vector<int>> mentions_;
};

}  // namespace tcosim::kernel
