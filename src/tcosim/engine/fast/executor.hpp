#pragma once

#include "tcosim/engine/fast/deadlock.hpp"
#include "tcosim/engine/fast/skipper.hpp"

namespace tcosim::engine {

/// Runs one core's records in time order: of all streams, the one that is ready first takes its units next.
class Executor {
 public:
  struct Outcome {
    enum class End : std::uint8_t { ProcessResult, Deadlock, NoPeriod };
    End end;
    double cycles = 0;
    bool approximate = false;
  };

  Outcome run(const CoreProgram& program, bool skips_periods);
  /// After a deadlock, the streams of one block that are caught in it.
  std::vector<BlockedStream> stuck() const;

 private:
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
};

}  // namespace tcosim::engine
