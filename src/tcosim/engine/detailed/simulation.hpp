#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/engine/fast/engine.hpp"

// The detailed engine, as its callers see it. The SystemC model is in systemc/, and runs in a worker process.

namespace tcosim::engine {

/// What a warp scheduler, or a systolic core, spends a cycle on. Work counts before any stall.
enum class Cause : std::uint8_t {
  Launch,
  Matrix,
  Vector,
  Special,
  Scratchpad,
  Spill,
  Dependence,
  Sync,
  Loads,
  Stores,
  Idle
};
constexpr auto names_of(Cause /*unused*/) {
  return name_list("launch", "matrix", "vector", "special", "scratchpad", "spill", "dependence", "sync",
                   "loads", "stores", "idle");
}

/// The cost of one instruction of the program, over all blocks. Its cycles are those of the mean core.
struct InstructionCost {
  int launch;
  int stream;
  int position;
  double executions = 0;
  /// Cycles for which it held its unit, and for which its stream stalled before it.
  double busy = 0;
  double waited = 0;
};

/// An interval in which a unit is busy. In a thinned timeline, one span stands for several.
struct Span {
  /// In cycles.
  double start;
  double end;
  double busy;
  int track;
  /// An index into the simulation's `instructions`; -1 for several, or for none.
  int instruction;
};

inline constexpr std::size_t span_limit = 100'000;

struct UnitTimeline {
  /// Each track's group, such as a core, and its own name.
  std::vector<std::pair<std::string, std::string>> tracks;
  std::vector<Span> spans;
};

/// What the memory system saw.
struct MemoryCounts {
  double requests = 0;
  double hits = 0;
  double dram_requests = 0;
  double row_hits = 0;
  double dram_bytes = 0;
};

struct Simulation {
  Estimate estimate;
  /// The mean core's cycles, by cause. They add up to the estimate's.
  EnumArray<Cause, double> causes;
  std::vector<InstructionCost> instructions;
  MemoryCounts memory;
  UnitTimeline trace;
};

struct SimulationOptions {
  /// Transfers take no time, so that only compute cycles remain.
  bool ideal_memory = false;
  bool traces = false;
  /// If not 0, it shuffles the order in which the blocks of each wave start.
  std::uint64_t seed = 0;
};

/// Called with the fraction of the simulation that is done.
using SimulationProgress = std::function<void(double)>;

/// Steps are warp instructions, and four for each request to memory. The limit is a few minutes' worth.
inline constexpr double simulation_step_limit = 1e10;

/// About how many steps a program takes. The engine must be bound to it.
double simulation_steps(const Engine& engine, const hardware::Architecture& chip);
/// Throws an `InputError`, with the expected run time, if `steps` is over the limit.
void check_simulation_steps(double steps);

/// Runs a program on all cores at once, in a process of its own. Any thread may call it.
///
/// Throws `InfeasibleError` if the program does not fit, `InputError` if it deadlocks or would pass a limit,
/// and `std::runtime_error` if the worker fails.
Simulation simulate(const Executable& executable, const kernel::SymbolValues& symbols,
                    const hardware::Machine& machine, Hertz clock, const SimulationOptions& options = {},
                    const SimulationProgress& progress = {});

}  // namespace tcosim::engine
