#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// Integer ticks let states be compared exactly; a fine grain keeps time smooth in the chip's constants.
using Ticks = std::int64_t;
inline constexpr double ticks_per_cycle = 1024;

/// Resident blocks beyond this many are executed in groups, which hide latency almost as well.
inline constexpr int slot_limit = 4;

/// All that the executor knows of an instruction.
struct Record {
  enum class Kind : std::uint8_t { Work, Wait, Signal, Loop, End, Stop };

  Kind kind;
  Pipe pipe = Pipe::Vector;
  PipeSet reads = 0;
  /// Whether the stream stalls until the units are released.
  bool blocks = false;
  /// Chaining: whether consumers may start on its first results.
  bool chains = false;
  std::array<Unit, 2> units{};
  /// The token, or for `End` the records in the loop's body.
  int target = 0;
  std::array<Ticks, 2> busy{};
  Ticks latency = 0;
  /// For how long the stream issues nothing afterwards.
  Ticks stall = 0;
  std::int64_t trips = 0;
};

/// Blocks on the busiest core, for a part of a launch in which its share of the memory system is constant.
struct Wave {
  /// Blocks on the core at once, and how many times they are replaced.
  std::int64_t resident;
  std::int64_t rounds;
  double active_cores;
};

/// Which trip counts irregular loops take.
enum class Rounding : std::uint8_t { Down, Up, LongestBlock };

/// One core's work. Each of its `slots` runs every stream, inside an outer loop over rounds.
struct CoreProgram {
  std::vector<Record> records;
  std::array<int, kernel::stream_limit> starts{};
  int streams = 0;
  int slots = 1;
  /// For each token that is waited for: its initial signals, and its index in the launch.
  std::vector<int> credits;
  std::vector<int> tokens;
  Ticks sync = 0;
  /// Whether a slot may run ahead into its next blocks.
  bool rounds_overlap = false;
  /// Blocks that overlap on a SIMT core take several rounds to reach a steady state.
  bool rounds_settle_slowly = false;
  /// Each unit's busy cycles, for all slots in one round.
  EnumArray<Unit, double> busy_cycles;
  /// The sum of `busy_cycles` if irregular loops took their mean trips.
  double mean_busy_cycles = 0;
  /// The cycles of one slot in one round, with nothing overlapped.
  double serial_cycles = 0;
  /// The same with one trip of each loop: about a round's ramp-up and drain.
  double end_cycles = 0;
  /// Whether a stream has several loops, which slots may be in at different times.
  bool has_phases = false;

  /// Covers all that the executor reads.
  std::uint64_t hash() const;
};

/// Turns bytes into cycles for one chip at one clock.
class MemoryTiming {
 public:
  MemoryTiming(const hardware::Architecture& chip, Hertz clock, const kernel::CodeQuality& code);

  /// `beyond_die_share` is what passes the cache on its die, if the chip has such.
  double port_cycles(const Transfer& transfer, double active_cores, double beyond_die_share) const;
  /// The same where the core's own port is all that limits a transfer.
  double own_port_cycles(double bytes, bool is_store) const {
    return chip_.compute.core.dma.setup_cycles + bytes / port_bytes_per_cycle(is_store);
  }
  /// For a transfer that wholly misses: its effective DRAM bytes, and its cycles with DRAM to itself.
  double dram_bytes(double bytes, double run_bytes) const {
    return bytes * (1 + code_.run_bytes / run_bytes) / code_.dram;
  }
  double dram_bytes(const Transfer& transfer) const { return dram_bytes(transfer.bytes, transfer.run_bytes); }
  double dram_cycles(const Transfer& transfer) const {
    return transfer.bytes * (1 + code_.run_bytes / transfer.run_bytes) / dram_bytes_per_cycle_;
  }
  double latency(const Transfer& transfer) const;
  /// The cycles to store spilled bytes, and to reload them.
  std::array<double, 2> spill_cycles(const ConcreteLaunch& bound) const;

 private:
  double port_bytes_per_cycle(bool is_store) const {
    const hardware::Dma& dma = chip_.compute.core.dma;
    return is_store ? dma.store_bytes_per_cycle * dma.store_efficiency * code_.stores : load_bytes_per_cycle_;
  }

  const hardware::Architecture& chip_;
  const kernel::CodeQuality& code_;
  double load_bytes_per_cycle_;
  double dram_bytes_per_cycle_;
  double dram_latency_;
};

/// A lower bound on the mean block's busy cycles in each unit of its core, except DRAM.
EnumArray<Unit, double> least_busy(const ConcreteLaunch& bound, const hardware::Architecture& chip,
                                   const MemoryTiming& memory);

/// Translates a launch into the executor's records for one wave. With no `memory`, transfers take no time.
void write_records(const ConcreteLaunch& bound, const hardware::Core& core, const MemoryTiming* memory,
                   const Wave& wave, Rounding rounding, CoreProgram& out);

}  // namespace tcosim::engine
