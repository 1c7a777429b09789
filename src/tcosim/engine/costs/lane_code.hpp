#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "tcosim/kernel/lowered/program.hpp"

// What a SIMT core's compiler makes of a run of vector instructions: the instructions of one warp.

namespace tcosim::engine {

/// `count` warp instructions of one class: one for each element that a thread holds.
struct LaneOp {
  hardware::IssueClass kind;
  std::int64_t count;
  /// Indices into the launch's values, or -1.
  int result;
  std::array<int, 3> operands;
  /// The caller's mark for the tile instruction that it belongs to.
  int source;
};

/// Appends the `LaneOp`s of a vector instruction or a reduction on a `rows` x `cols` tile.
void expand(const hardware::Core& core, const kernel::Instruction& instruction, ElementType type,
            std::int64_t rows, std::int64_t cols, std::int64_t warps, int source, std::vector<LaneOp>& ops);

/// One instruction of a warp; on a VLIW core, a word of several slots.
struct Bundle {
  bool is_special;
  /// Cycles for which it holds its pipe, and cycles from its issue to its result.
  double cycles;
  double latency;
  /// Its dependences, as distances back in bundles; 0 for none.
  std::array<int, 3> reads{};
  int source;
};

/// Orders instructions so that a warp waits little, and packs them into slots. Reusing one allocates nothing.
///
/// A VLIW word takes the oldest instructions whose operands come from earlier words, while their slots are
/// free. Example: if a multiply needs the last slot, one chain of multiplies and adds takes two words for
/// each pair, and four chains take one.
class Packer {
 public:
  std::span<const Bundle> pack(const hardware::Core& core, std::span<const LaneOp> ops);

 private:
  struct Progress {
    /// The ops that make its operands, as positions in `ops_`, or -1.
    std::array<int, 3> producers;
    std::size_t first_place;
    std::int64_t issued = 0;
  };

  /// The bundles that make the operands of an op's next element, -1 for none; false if one is still to come.
  bool find_inputs(std::size_t op, std::array<int, 3>& inputs) const;
  void place(std::size_t op, const std::array<int, 3>& inputs);
  void fill_words(const hardware::Core& core);
  void interleave_pipes(const hardware::Core& core);

  std::span<const LaneOp> ops_;
  std::vector<Progress> progress_;
  /// Every op before this one is issued whole.
  std::size_t oldest_ = 0;
  /// The bundle of each element of each op.
  std::vector<int> places_;
  std::vector<double> ready_;
  std::vector<Bundle> bundles_;
};

/// Counts the index operations that a warp shares: for each trip of a loop, or to address a transfer.
int index_operations(const kernel::Instruction& instruction, const kernel::Evaluator& values);

}  // namespace tcosim::engine
