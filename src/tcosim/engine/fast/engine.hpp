#pragma once

#include <memory>
#include <optional>
#include <span>

#include "tcosim/engine/fast/cache_model.hpp"
#include "tcosim/engine/fast/capacity.hpp"
#include "tcosim/engine/fast/executor.hpp"
#include "tcosim/engine/fast/loop_nest.hpp"
#include "tcosim/engine/fast/lower_bound.hpp"
#include "tcosim/hardware/chip/machine.hpp"

// The `engine` group times one lowered kernel on one chip, and searches for its best schedule.
//
//   Executable executable(kernel::lower(gemm, machine.chip, {.dtype = ElementType::Bf16}).or_throw());
//   kernel::SymbolValues sizes = executable.program().signature.bind(settings);  // Unset knobs are 0.
//   Engine engine;
//   Mapping best = find_mapping(executable, machine, sizes, engine).or_throw();  // See tuner/search.hpp.
//   Seconds time = best.estimate.time;
//
//   costs/      the cost of each tile instruction, which both engines share
//   fast/       the engine for sweeps: it executes one core, and skips repeated periods
//   detailed/   the interface to the detailed engine, which simulates every core in a worker process
//   systemc/    that worker's model: warps, caches and DRAM channels
//   power/      energy, and the clock that the TDP allows
//   tuner/      the search for schedules, and the choice of a library's routine
//   libraries/  kernel libraries, collective protocols and serving stacks, as data

namespace tcosim::engine {

struct ExecutionOptions {
  bool skips_periods = true;
  /// Transfers take no time, so that only compute cycles remain.
  bool ideal_memory = false;
};

/// Names what limits a kernel, from its cycles and its units' busy times.
Bottleneck bottleneck_of(const Estimate& estimate);

/// The fast engine. It executes a program on the busiest core, once for the full waves of each launch and
/// once for the last, with that core's share of the memory system.
///
/// An Engine is its caller's scratch: use one for each thread. Once warm, it allocates nothing.
class Engine {
 public:
  /// Gives the program its sizes and knobs. The executable and the machine must outlive later calls. `code`
  /// overrides the program's code quality, so that calibration can vary it without lowering again.
  Misfit bind(const Executable& executable, const hardware::Machine& machine, Hertz clock,
              std::span<const std::int64_t> symbols, const kernel::CodeQuality* code = nullptr);

  /// Enlarges the memos, for an engine that will meet the same shapes again on other chips.
  void enlarge_memos() {
    tallies_->entries.resize(TallyMemo::many);
    executor_->remember_outcomes();
  }
  TallyMemo& tallies() { return *tallies_; }

  /// Whether the last `bind` had these arguments, at any clock, and fitted.
  bool is_bound_to(const Executable& executable, const hardware::Machine& machine,
                   std::span<const std::int64_t> symbols) const;

  // These need a `bind` that fitted.

  /// A lower bound on the time of one of the `launches`, if it is executed in full.
  TimeLowerBound lower_bound(std::size_t index);
  void set_clock(Hertz clock);
  /// The blocks of the first launch that runs.
  std::int64_t first_blocks() const { return launches_.front().blocks; }
  /// The blocks that share a core, summed over the launches.
  std::int64_t resident_blocks() const;
  /// The largest footprint of a block in any launch.
  Footprint footprint() const;
  /// The launches that run, and the overhead of starting each, in cycles.
  std::span<const ConcreteLaunch> launches() const { return {launches_.data(), launch_count_}; }
  double launch_cycles(std::size_t index) const;
  /// Throws if the program deadlocks.
  Estimate execute(const ExecutionOptions& options = {});

 private:
  Misfit bind_launch(std::size_t index, double reserved);
  double start_cycles(std::size_t index) const;
  double least_cycles(const ConcreteLaunch& bound) const;
  double run_launch(const ConcreteLaunch& bound, const ExecutionOptions& options, Estimate& estimate);
  double run_wave(const ConcreteLaunch& bound, const Wave& wave, Rounding rounding,
                  const ExecutionOptions& options, Estimate& estimate);

  const Executable* executable_ = nullptr;
  std::uint64_t serial_ = 0;
  const hardware::Architecture* chip_ = nullptr;
  const kernel::CodeQuality* code_ = nullptr;
  Hertz clock_;
  kernel::Evaluator values_;
  std::vector<ConcreteLaunch> launches_;
  std::size_t launch_count_ = 0;
  bool fits_ = false;
  /// Whether the cache model has run since the last `bind`. Its answer is the same at any clock.
  bool has_traffic_ = false;
  std::vector<double> levels_;
  std::unique_ptr<TallyMemo> tallies_ = std::make_unique<TallyMemo>();
  CacheModel cache_;
  BoundFinder bounds_;
  CoreProgram core_program_;
  std::unique_ptr<Executor> executor_ = std::make_unique<Executor>();
};

}  // namespace tcosim::engine
