#pragma once

#include <array>
#include <cstdint>

#include "tcosim/engine/fast/core_state.hpp"

namespace tcosim::engine {

/// Finds where execution repeats itself, and jumps over whole periods.
///
/// For each depth of loop, one runner (the owner) snapshots the core's state at its back-edges, with times
/// relative to now. When a state recurs, the loop counters drop by as many periods as they have left, and the
/// time of those periods is added at the end. If none recurs soon, the mean slope is extrapolated instead.
class Skipper {
 public:
  void reset(const CoreProgram& program);

  /// A runner goes round a loop again. Returns whether `consider` is due, once all runners stand at work.
  bool repeats(int runner, int level) {
    History& history = histories_[level];
    // Another runner takes over from an owner that has stalled.
    if (history.owner != runner &&
        (history.owner < 0 || ++history.others > runner_limit * kernel::token_capacity))
      history.restart(runner);
    if (history.owner != runner) return false;
    history.others = 0;
    return true;
  }

  /// A runner leaves a loop, so earlier states at that depth cannot recur.
  void leaves(int runner, int level) {
    histories_[level].restart(histories_[level].owner == runner ? -1 : histories_[level].owner);
  }

  void consider(CoreState& state, int level);

  double skipped_ticks() const { return skipped_; }
  bool approximate() const { return approximate_; }

 private:
  static constexpr int history_limit = 48;

  struct Snapshot {
    /// Hashes of positions and token counts, and of relative times.
    std::uint64_t shape;
    std::uint64_t times;
    std::int64_t events;
    Ticks now;
    double skipped;
    EnumArray<Unit, Ticks> used;
    std::array<std::array<std::int64_t, level_limit>, runner_limit> remaining;
  };
  struct History {
    int owner = -1;
    int others = 0;
    int trips = 0;
    int count = 0;
    std::array<Snapshot, history_limit> snapshots;

    void restart(int runner) {
      owner = runner;
      others = trips = count = 0;
    }
  };

  void take(const CoreState& state, Snapshot& snapshot) const;
  double elapsed(const CoreState& state, const Snapshot& since) const {
    return static_cast<double>(state.now - since.now) + (skipped_ - since.skipped);
  }
  bool skip_periods(CoreState& state, const Snapshot& since, bool is_exact);
  bool skip_rounds(CoreState& state, const Snapshot& since, int owner);

  std::array<History, level_limit> histories_;
  /// The longest distance of a wait. The pipeline takes that many trips to fill, and bursts have that period.
  int depth_ = 1;
  int round_depth_ = 1;
  bool has_several_loops_ = false;
  bool has_phases_ = false;
  double least_round_ = 0;
  double skipped_ = 0;
  bool approximate_ = false;
};

}  // namespace tcosim::engine
