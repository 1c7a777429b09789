#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"
#include "tcosim/hardware/chip/architecture.hpp"

namespace tcosim::engine {

/// The cycles of what a chip's clock and DRAM decide.
struct Pacing {
  static Pacing of(const hardware::Architecture& chip, Hertz clock);

  double per_dram_byte;
  /// The least that a transfer waits.
  double latency;
  double sync;
  double launch;
};

/// A chain of events, at any pacing.
struct CriticalPath {
  double cycles = 0;
  double dram_bytes = 0;
  double latencies = 0;
  double syncs = 0;

  double at(const Pacing& pacing) const {
    return cycles + dram_bytes * pacing.per_dram_byte + latencies * pacing.latency + syncs * pacing.sync;
  }
  CriticalPath operator+(const CriticalPath& next) const {
    return {cycles + next.cycles, dram_bytes + next.dram_bytes, latencies + next.latencies,
            syncs + next.syncs};
  }
};

/// What a launch cannot beat, at any pacing and with any depth of buffers.
struct TimeLowerBound {
  double start_cycles = 0;
  double dram_bytes = 0;
  /// Of transfers that are waited for after DRAM's last work.
  double latencies = 0;
  /// The work of a core's busiest unit, and that of DRAM for its busiest stream. Each has what must come
  /// before its first use and after its last.
  CriticalPath core;
  CriticalPath dram;

  double at(const Pacing& pacing) const {
    return pacing.launch + start_cycles +
           std::max({dram_bytes * pacing.per_dram_byte + latencies * pacing.latency, core.at(pacing),
                     dram.at(pacing)});
  }
};

/// Finds the bounds of launches. Reusing it allocates nothing.
class BoundFinder {
 public:
  /// When something happens at the earliest, with its cycles at one pacing. By default it does not follow
  /// from the step that a walk starts at.
  struct Moment {
    static Moment zero() { return {.cycles = 0}; }

    bool follows() const { return cycles >= 0; }
    CriticalPath or_zero() const { return follows() ? path : CriticalPath{}; }

    CriticalPath path;
    double cycles = -HUGE_VAL;
  };

  /// Leaves `start_cycles` to the caller.
  TimeLowerBound find(const ConcreteLaunch& launch, const hardware::Architecture& chip);

 private:
  /// A step that runs.
  struct Use {
    const Step* step;
    int stream;
    double executions;
    /// Its own unit, for how long it takes that, and what it takes of DRAM; each for one execution.
    Unit unit = Unit::Vector;
    double cycles = 0;
    double dram_bytes = 0;
  };
  class Walk;

  void list_uses(const ConcreteLaunch& launch, const hardware::Architecture& chip);
  /// `work` with what comes before the first and after the last of a stream's steps on a unit.
  CriticalPath with_ends(const ConcreteLaunch& launch, int stream, Unit unit, CriticalPath work);

  std::vector<Use> uses_;
  std::vector<Moment> signals_;
  std::vector<const Use*> last_waits_;
};

}  // namespace tcosim::engine
