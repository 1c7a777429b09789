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

namespace tcosim::engine {

struct ExecutionOptions {
  bool skips_periods = true;
  /// Transfers take no time, which leaves the cycles of computing alone.
  bool ideal_memory = false;
};

/// What its cycles and its busy units say.
Bottleneck bottleneck_of(const Estimate& estimate);

/// The fast engine. It executes a program on the busiest core, once for the full waves of each launch and
/// once for the last, with that core's share of the memory system.
///
/// An Engine is its caller's scratch: use one for each thread. Once warm, it allocates nothing.
class Engine {
 public:
  /// Gives the program its sizes and knobs. The executable and the machine must outlive what follows.
  /// `code` stands in for the program's own quality of code, so that a fit can vary that without lowering
  /// again.
  Misfit bind(const Executable& executable, const hardware::Machine& machine, Hertz clock,
              std::span<const std::int64_t> symbols, const kernel::CodeQuality* code = nullptr);

  /// For an engine that will meet the same shapes again, on other chips.
  void remember_more() { tallies_->entries.resize(TallyMemo::many); }

  // These need a `bind` that fitted.

  /// What one of the `launches` cannot beat, if it is executed in full.
  TimeLowerBound lower_bound(std::size_t index);
  void set_clock(Hertz clock);
  /// The blocks of the first launch that runs.
  std::int64_t first_blocks() const { return launches_.front().blocks; }
  /// The blocks that share a core, summed over the launches.
  std::int64_t resident_blocks() const;
  /// The most that a block of any launch takes.
  Footprint footprint() const;
  /// Those that run, and the cycles that starting each takes.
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
  const hardware::Architecture* chip_ = nullptr;
  const kernel::CodeQuality* code_ = nullptr;
  Hertz clock_;
  kernel::Evaluator values_;
  std::vector<ConcreteLaunch> launches_;
  std::size_t launch_count_ = 0;
  std::vector<double> levels_;
  std::unique_ptr<TallyMemo> tallies_ = std::make_unique<TallyMemo>();
  CacheModel cache_;
  BoundFinder bounds_;
  CoreProgram core_program_;
  std::unique_ptr<Executor> executor_ = std::make_unique<Executor>();
};

}  // namespace tcosim::engine
