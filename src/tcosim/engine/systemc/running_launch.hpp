#pragma once

#include <optional>

#include "tcosim/engine/systemc/accounts.hpp"
#include "tcosim/engine/systemc/addresses.hpp"
#include "tcosim/engine/systemc/warp_code.hpp"

namespace tcosim::engine {

/// What the cores need to know of an instruction. Consecutive vector instructions are one item, since a
/// compiler interleaves them.
struct Item {
  const kernel::Instruction* instruction;
  /// Its index in `Accounts::instructions`, and how many instructions it covers.
  int number;
  int length = 1;
  /// For a loop, the position of its end.
  int end = 0;
  bool has_work = false;
  /// Whether it reads what its own stream loaded.
  bool awaits_loads = false;
  std::vector<int> reads;
  std::vector<int> writes;
  /// None for a tensor that lives in the scratchpad.
  std::optional<Transfer> transfer;
  /// On a systolic core: its work, and the cycles of each instruction in that.
  Work work;
  std::vector<double> parts;
  /// On a SIMT core: each warp's instructions.
  WarpCode code;
};

/// One launch, as all cores share it.
class RunningLaunch {
 public:
  /// Adds its instructions to the accounts.
  RunningLaunch(const Executable& executable, const ConcreteLaunch& bound, const hardware::Core& core,
                kernel::Evaluator& values, Accounts& accounts);

  const ConcreteLaunch& bound() const { return bound_; }
  const kernel::Launch& launch() const { return *bound_.launch; }
  /// Whether each core keeps its blocks, and runs from one into the next.
  bool is_persistent() const { return launch().overlaps_blocks || !costs_.core.is_simt(); }
  /// Every warp runs a stream that computes. One stands for all in a stream that only moves data.
  int actors_of(int stream) const { return actors_[stream]; }
  /// The cause to which a wait for this token is attributed.
  Cause cause_of(int token) const { return causes_[token]; }

  const Item& item(int stream, int position) {
    std::optional<Item>& known = items_[stream][position];
    return known ? *known : known.emplace(compile(stream, position));
  }

  /// Sets the indices of the nth block to start.
  void enter(std::int64_t block);
  void set_index(kernel::SymbolId index, std::int64_t value) { values_.set_index(index, {value, value}); }
  std::int64_t trips(kernel::Grid::Axis counter) {
    return kernel::trips_of(counter, values_.range(counter.count).low);
  }
  /// The trips of a block's outer loops, as a measure of its length for load balancing.
  std::int64_t weight_of(std::int64_t block);

 private:
  Item compile(int stream, int position) const;
  void add_work(Item& item, int stream, int position) const;
  std::optional<Transfer> transfer_of(const kernel::Instruction& instruction) const;

  const Executable& executable_;
  const ConcreteLaunch& bound_;
  kernel::Evaluator& values_;
  TileCosts costs_;
  std::size_t index_;
  std::vector<int> first_numbers_;
  std::vector<int> actors_;
  std::vector<Cause> causes_;
  std::vector<std::vector<std::optional<Item>>> items_;
};

}  // namespace tcosim::engine
