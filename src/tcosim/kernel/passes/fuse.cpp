#include <algorithm>

#include "tcosim/kernel/passes/layout.hpp"
#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

class Fuser {
 public:
  explicit Fuser(Launch& launch) : launch_(launch), code_(launch.streams.front().code) {}

  /// Removes one instruction, at `from` or after it. Returns where it stood, or -1 if none can go.
  int remove_one(int from) {
    const Layout layout(launch_);
    for (int at = from; at < std::ssize(code_); ++at) {
      if (code_[at].opcode != Opcode::Vector ||
          !(coalesce(layout, at) || works_in_place(layout, at) || fold_into_user(layout, at)))
        continue;
      code_.erase(code_.begin() + at);
      return at;
    }
    return -1;
  }

 private:
  bool same_shape(int a, int b) const {
    return launch_.values[a].rows == launch_.values[b].rows &&
           launch_.values[a].cols == launch_.values[b].cols;
  }

  /// Copy coalescing: merges a move's source and target, if the source dies at the move and the target is
  /// unused while the source is live.
  bool coalesce(const Layout& layout, int at) {
    if (!code_[at].is_vector(VectorOp::Move)) return false;
    const int source = code_[at].operands[0];
    const int target = code_[at].result;
    if (source == target) return true;
    const std::vector<int>& life = layout.mentions(source);
    if (layout.is_loaded(source) || !same_shape(source, target) || life.back() != at ||
        !layout.contains(layout.repeating_scope(at), life.front()))
      return false;
    if (std::ranges::any_of(layout.mentions(target),
                            [&](int other) { return other > life.front() && other < at; }))
      return false;
    // A target that is already live may be written only within the move's own scope.
    if (layout.mentions(target).front() < at && !layout.contains(layout.scope(at), life.front()))
      return false;
    // A stored buffer is handed to the store stream, so it must hold nothing else.
    const bool is_store_copy =
        layout.mentions(target).size() == 2 && layout.is_read_by(target, Opcode::Store);
    if (is_store_copy && (life.size() != 2 || layout.scope(life.front()) != layout.scope(at))) return false;
    if (launch_.values[target].name.starts_with('_') ||
        (!is_store_copy && !launch_.values[source].name.starts_with('_')))
      std::swap(launch_.values[target].name, launch_.values[source].name);
    rename(source, target);
    return true;
  }

  /// Merges a copy into its source, if that is not read again before it is overwritten, by when the copy is
  /// dead. A loop's sum that changes once more after its product is such a source.
  bool works_in_place(const Layout& layout, int at) {
    if (!code_[at].is_vector(VectorOp::Move)) return false;
    const int source = code_[at].operands[0];
    const int copy = code_[at].result;
    const std::vector<int>& life = layout.mentions(copy);
    const auto next = std::ranges::upper_bound(layout.mentions(source), at);
    if (next == layout.mentions(source).end() || code_[*next].result != source ||
        std::ranges::count(code_[*next].operands, source) > 0 || layout.scope(*next) != layout.scope(at) ||
        life.front() != at || life.back() > *next || !same_shape(source, copy) ||
        layout.is_read_by(copy, Opcode::Store) || layout.is_read_by(source, Opcode::Store))
      return false;
    rename(copy, source);
    return true;
  }

  void rename(int from, int to) {
    for (Instruction& instruction : code_) {
      std::ranges::replace(instruction.operands, from, to);
      if (instruction.result == from) instruction.result = to;
    }
  }

  /// Folds an add or a multiply into its only consumer, as in a fused multiply-add.
  bool fold_into_user(const Layout& layout, int at) {
    const Instruction& inner = code_[at];
    const std::vector<int>& life = layout.mentions(inner.result);
    if (life.size() != 2 || life[0] != at || layout.scope(life[1]) != layout.scope(at)) return false;
    Instruction& outer = code_[life[1]];
    if (outer.opcode != Opcode::Vector || !same_shape(inner.result, outer.result) ||
        std::ranges::count(outer.operands, inner.result) != 1)
      return false;
    const auto overwrites_operand = [&](const Instruction& between) {
      return std::ranges::count(inner.operands, between.result) > 0;
    };
    if (std::any_of(code_.begin() + at + 1, code_.begin() + life[1], overwrites_operand)) return false;

    // A constant scale factor can be folded into the small (broadcast) operands, if only one is a full tile.
    const bool scales = outer.is_vector(VectorOp::Multiply) && outer.operands.size() == 1 &&
                        !is_integer(launch_.values[inner.result].type) &&
                        std::ranges::count_if(
                            inner.operands, [&](int value) { return same_shape(value, inner.result); }) == 1;
    if ((inner.is_vector(VectorOp::Multiply) && outer.is_vector(VectorOp::Add)) ||
        (scales && (inner.is_vector(VectorOp::Add) || inner.is_vector(VectorOp::MultiplyAdd)))) {
      outer.vector_op = VectorOp::MultiplyAdd;
    } else if (!scales || !inner.is_vector(VectorOp::Multiply)) {
      return false;
    }
    std::erase(outer.operands, inner.result);
    outer.operands.insert(outer.operands.begin(), inner.operands.begin(), inner.operands.end());
    return true;
  }

  Launch& launch_;
  std::vector<Instruction>& code_;
};

}  // namespace

void passes::fuse(Program& program, const hardware::Architecture& /*chip*/) {
  for (Launch& launch : program.launches) {
    Fuser fuser(launch);
    // One removal can allow another further up.
    for (int at = fuser.remove_one(0); at >= 0; at = fuser.remove_one(0))
      while (at >= 0) at = fuser.remove_one(at);
  }
}

}  // namespace tcosim::kernel
