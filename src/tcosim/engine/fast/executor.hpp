#pragma once

#include "tcosim/engine/fast/deadlock.hpp"
#include "tcosim/engine/fast/skipper.hpp"

namespace tcosim::engine {

/// Runs one core's records in time order: of all streams, the one that is ready first takes its units next.
class Executor {
 public:
  struct Outcome {
    enum class End : std::uint8_t { Finished, Deadlock, NoPeriod };
    End end;
    double cycles = 0;
    bool approximate = false;
  };

  Outcome run(const CoreProgram& program, bool skips_periods);
  /// From now on, records that were run lately are not run again. Designs that differ in their matrix units
  /// have the same records for every kernel that has no matmul.
  void remember_outcomes() { remembered_.resize(remembered_outcomes); }
  /// After a deadlock, the streams of one block that are caught in it.
  std::vector<BlockedStream> stuck() const;

 private:
  struct Remembered {
    /// A hash of the program, whose lowest bit says whether the outcome is approximate.
    std::uint64_t key = 0;
    double cycles = 0;
  };
  /// A power of two.
  static constexpr std::size_t remembered_outcomes = 1 << 18;

  Outcome run_afresh(const CoreProgram& program, bool skips_periods);
  Outcome run_rounds(const CoreProgram& program, bool skips_periods);
  void reset(const CoreProgram& program);
  /// Takes a runner through waits, signals and loops. Returns whether it reached a `Work` record.
  bool advance(int id);
  void wake(TokenQueue& queue, Ticks time);
  void work(Runner& runner);
  Outcome finish() const;

  const CoreProgram* program_ = nullptr;
  CoreState state_;
  Skipper skipper_;
  /// Bit sets: the runners to advance, and the loop depths at which to look for a period.
  unsigned awake_ = 0;
  unsigned due_ = 0;
  /// Whether only the first round is executed, and the rest extrapolated.
  bool is_one_round_ = false;
  std::vector<Remembered> remembered_;
};

}  // namespace tcosim::engine
