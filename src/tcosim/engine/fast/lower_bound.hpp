#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"
#include "tcosim/hardware/chip/architecture.hpp"

namespace tcosim::engine {

/// The costs, in cycles, in which chips with the same `CodeTarget` differ: those of DRAM, syncs and launches.
struct ChipTiming {
  static ChipTiming of(const hardware::Architecture& chip, Hertz clock);

  double per_dram_byte;
  /// The least latency of a transfer.
  double latency;
  double sync;
  double launch;
};

/// Any chain of events gives a valid bound. This pacing picks the chain for all chips, so that a bound does
/// not depend on the chip for which it was found.
inline constexpr ChipTiming reference_pacing{.per_dram_byte = 1e-3, .latency = 500, .sync = 50, .launch = 0};

/// A chain of dependent events, as counts that any `ChipTiming` turns into cycles.
struct CriticalPath {
  double cycles = 0;
  double dram_bytes = 0;
  double latencies = 0;
  double syncs = 0;

  double at(const ChipTiming& pacing) const {
    return cycles + dram_bytes * pacing.per_dram_byte + latencies * pacing.latency + syncs * pacing.sync;
  }
  CriticalPath operator+(const CriticalPath& next) const {
    return {cycles + next.cycles, dram_bytes + next.dram_bytes, latencies + next.latencies,
            syncs + next.syncs};
  }
};

/// A lower bound on a launch's cycles. It holds at any `ChipTiming`, and with any depth of buffers.
struct TimeLowerBound {
  double start_cycles = 0;
  double dram_bytes = 0;
  /// Transfer latencies that are exposed after DRAM's last work.
  double latencies = 0;
  /// Two paths: through a core's busiest unit, and through DRAM for the busiest stream. Each includes what
  /// must come before the first use and after the last.
  CriticalPath core;
  CriticalPath dram;

  double at(const ChipTiming& pacing) const {
    return pacing.launch + start_cycles +
           std::max({dram_bytes * pacing.per_dram_byte + latencies * pacing.latency, core.at(pacing),
                     dram.at(pacing)});
  }
};

/// Finds the bounds of launches. Reusing it allocates nothing.
class BoundFinder {
 public:
  /// The earliest time of an event: its path, and that path's cycles at a reference pacing. The default is an
  /// event that does not depend on the step at which the walk starts.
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
    /// For one execution: the unit that it uses, its cycles there, and its DRAM bytes.
    Unit unit = Unit::Vector;
    double cycles = 0;
    double dram_bytes = 0;
  };
  class Walk;

  void list_uses(const ConcreteLaunch& launch, const hardware::Architecture& chip);
  /// Adds to `work` what must come before a stream's first step on `unit`, and after its last.
  CriticalPath with_ends(const ConcreteLaunch& launch, int stream, Unit unit, CriticalPath work);

  std::vector<Use> uses_;
  std::vector<Moment> signals_;
  std::vector<const Use*> last_waits_;
};

}  // namespace tcosim::engine
