#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// Whole numbers make two states comparable; a fine grain keeps time smooth in the chip's constants.
using Ticks = std::int64_t;
inline constexpr double ticks_per_cycle = 1024;

/// More resident blocks than this move in groups, which overlap one another's latency almost as well.
inline constexpr int slot_limit = 4;

/// All that the executor knows of an instruction.
struct Record {
  enum class Kind : std::uint8_t { Work, Wait, Signal, Loop, End, Stop };

  Kind kind;
  Pipe pipe = Pipe::Vector;
  PipeSet reads = 0;
  /// The stream stays with it while it is busy, instead of going on.
  bool blocks = false;
  /// What reads it may start on its first results.
  bool chains = false;
  std::array<Unit, 2> units{};
  /// The token, or for `End` the records in the loop's body.
  int target = 0;
  std::array<Ticks, 2> busy{};
  Ticks latency = 0;
  /// For how long the stream then issues nothing.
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
  /// For each token that anything waits for: the signals that it starts with, and its number in the launch.
  std::vector<int> credits;
  std::vector<int> tokens;
  Ticks sync = 0;
  /// Whether a slot may run ahead into its next blocks.
  bool rounds_overlap = false;
  /// Blocks that overlap on a SIMT core take several rounds to find their places.
  bool rounds_settle_slowly = false;
  /// Of all slots in one round.
  EnumArray<Unit, double> busy_cycles;
  /// The sum over units, had irregular loops their mean trips.
  double mean_busy_cycles = 0;
  /// Of one slot in one round, with nothing overlapped.
  double serial_cycles = 0;
  /// The same, had each loop one trip: about what a round spends starting and ending.
  double end_cycles = 0;
  /// Whether a stream has several loops, which slots may be in at different times.
  bool has_phases = false;
};

/// Turns bytes into cycles for one chip at one clock.
class MemoryTiming {
 public:
  MemoryTiming(const hardware::Architecture& chip, Hertz clock, const kernel::CodeQuality& code);

  double port_cycles(const Transfer& transfer, double active_cores) const;
  /// If all of it reaches DRAM: the bytes whose time it takes, and its cycles with DRAM to itself.
  double dram_bytes(const Transfer& transfer) const {
    return transfer.bytes * (1 + code_.run_bytes / transfer.run_bytes) / code_.dram;
  }
  double dram_cycles(const Transfer& transfer) const {
    return transfer.bytes * (1 + code_.run_bytes / transfer.run_bytes) / dram_bytes_per_cycle_;
  }
  double latency(const Transfer& transfer) const;
  /// To store these bytes, and to load them again.
  std::array<double, 2> spill_cycles(double bytes) const;

 private:
  const hardware::Architecture& chip_;
  const kernel::CodeQuality& code_;
  double load_bytes_per_cycle_;
  double dram_bytes_per_cycle_;
  double dram_latency_;
};

/// The cycles for which the mean block takes each unit of its core at the least, but for DRAM.
EnumArray<Unit, double> least_busy(const ConcreteLaunch& bound, const hardware::Architecture& chip,
                                   const MemoryTiming& memory);

/// With no `memory`, transfers take no time.
void write_records(const ConcreteLaunch& bound, const hardware::Core& core, const MemoryTiming* memory,
                   const Wave& wave, Rounding rounding, CoreProgram& out);

}  // namespace tcosim::engine
