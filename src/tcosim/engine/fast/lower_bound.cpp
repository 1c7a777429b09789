#include "tcosim/engine/fast/lower_bound.hpp"

#include <ranges>
#include <span>
#include <utility>

#include "tcosim/engine/fast/records.hpp"

namespace tcosim::engine {
namespace {

using Moment = BoundFinder::Moment;

Moment operator+(const Moment& moment, const CriticalPath& next) {
  return {moment.path + next, moment.cycles + next.at(reference_pacing)};
}

Moment later(const Moment& one, const Moment& other) { return other.cycles > one.cycles ? other : one; }

}  // namespace

ChipTiming ChipTiming::of(const hardware::Architecture& chip, Hertz clock) {
  double latency = chip.compute.has_mesh() ? 0 : chip.memory.dram().latency * chip.home_clock(clock);
  if (chip.memory.on_chip().size.value > 0) latency = std::min(latency, chip.memory.on_chip().latency_cycles);
  if (chip.memory.has_die_cache()) latency = std::min(latency, chip.memory.die_cache().latency_cycles);
  return {1 / (chip.memory.dram().bandwidth * chip.memory.dram().efficiency / chip.home_clock(clock)).value,
          latency, chip.compute.core.sync_cycles, chip.compute.launch * clock};
}

/// Takes one stream of a systolic core through its steps, once each and with no contention for units. These
/// are the executor's rules, less all that can only add delay.
class BoundFinder::Walk {
 public:
  explicit Walk(const Moment& start) : clock_(start) {}

  Moment ready(const Use& use) const { return latest(first_, use.step->reads, clock_); }
  Moment end() const { return later(clock_, last_); }

  void wait(const Moment& signal, double sync_cycles) {
    clock_ = later(clock_, signal) + CriticalPath{.cycles = sync_cycles, .syncs = 1};
  }

  void work(const Use& use) {
    const Moment start = ready(use);
    const bool waits_for_dram = use.dram_bytes * reference_pacing.per_dram_byte > use.cycles;
    clock_ = start;
    if (use.step->kind != Step::Kind::Transfer) first_[pipe_of(use)] = start + latency_of(use);
    finish(use,
           start + (waits_for_dram ? CriticalPath{.dram_bytes = use.dram_bytes} : CriticalPath{use.cycles}));
  }

  void finish(const Use& use, const Moment& released) {
    Moment& done = done_[pipe_of(use)];
    done = later(done, latest(done_, use.step->reads, released) + latency_of(use));
    if (use.step->kind == Step::Kind::Transfer) first_[pipe_of(use)] = done;
    last_ = later(last_, done);
  }

 private:
  using Pipes = std::array<Moment, pipe_count>;

  static std::size_t pipe_of(const Use& use) {
    const Step::Kind kind = use.step->kind;
    return static_cast<std::size_t>(kind == Step::Kind::Transfer ? Pipe::Transfer
                                    : kind == Step::Kind::Matrix ? Pipe::Matrix
                                                                 : Pipe::Vector);
  }
  static CriticalPath latency_of(const Use& use) {
    return use.step->kind == Step::Kind::Transfer ? CriticalPath{.latencies = 1}
                                                  : CriticalPath{use.step->latency};
  }
  static Moment latest(const Pipes& times, PipeSet pipes, const Moment& least) {
    const Moment* found = &least;
    for (int pipe = 0; pipe < pipe_count; ++pipe)
      if ((pipes >> pipe & 1) != 0 && times[pipe].cycles > found->cycles) found = &times[pipe];
    return *found;
  }

  Moment clock_;
  Moment last_;
  Pipes first_;
  Pipes done_;
};

void BoundFinder::list_uses(const ConcreteLaunch& launch, const hardware::Architecture& chip) {
  const MemoryTiming memory(chip, chip.compute.clock, *launch.code);
  std::array<double, kernel::loop_depth_limit + 1> executions{1};
  uses_.clear();
  int depth = 0;
  int stream = 0;
  for (const Step& step : launch.steps) {
    if (step.kind == Step::Kind::Loop) {
      executions[depth + 1] = executions[depth] * step.trips.mean;
      ++depth;
    } else if (step.kind == Step::Kind::End) {
      --depth;
    } else if (step.kind == Step::Kind::Stop) {
      ++stream;
    } else if (executions[depth] > 0 && step.kind == Step::Kind::Transfer) {
      const Transfer& transfer = launch.transfers[step.id];
      uses_.push_back({&step, stream, executions[depth], transfer.is_store ? Unit::Store : Unit::Load,
                       memory.port_cycles(transfer, 0, 0),
                       memory.dram_bytes(transfer) * transfer.least_dram_share});
    } else if (executions[depth] > 0 && step.kind != Step::Kind::Spill) {
      uses_.push_back({&step, stream, executions[depth],
                       step.kind == Step::Kind::Matrix ? Unit::Matrix : Unit::Vector, step.busy});
    }
  }
  last_waits_.assign(launch.tokens.size(), nullptr);
  for (const Use& use : uses_)
    if (use.step->kind == Step::Kind::Wait) last_waits_[use.step->id] = &use;
}

CriticalPath BoundFinder::with_ends(const ConcreteLaunch& launch, int stream, Unit unit, CriticalPath work) {
  const auto takes_unit = [&](const Use& use) {
    return use.stream == stream &&
           (unit == Unit::Dram ? use.dram_bytes > 0 : use.unit == unit && use.cycles > 0);
  };
  const auto first = std::ranges::find_if(uses_, takes_unit);
  if (first == uses_.end()) return work;
  const auto last = std::ranges::find_if(std::views::reverse(uses_), takes_unit).base() - 1;

  // Before: each wait needs at least the first signal. After: only the last wait needs the last signal.
  Moment end;
  const auto take = [&](Walk& walk, std::span<const Use> uses, int own, bool is_before) {
    for (const Use& use : uses) {
      if (std::exchange(own, use.stream) != use.stream) {
        if (!is_before) end = later(end, walk.end());
        walk = Walk(is_before ? Moment::zero() : Moment());
      }
      if (use.step->kind < Step::Kind::Wait) {
        walk.work(use);
        continue;
      }
      const TokenUse& token = launch.tokens[use.step->id];
      Moment& signal = signals_[use.step->id];
      if (use.step->kind == Step::Kind::Signal) {
        if (!is_before || !signal.follows()) signal = later(signal, walk.end());
        continue;
      }
      const bool is_tied = token.wait->distance == kernel::no_expr &&
                           (is_before || (&use == last_waits_[use.step->id] && token.waits == token.signals));
      walk.wait(is_tied ? signal : Moment(), launch.code->sync_cycles);
    }
    return own;
  };
  signals_.assign(launch.tokens.size(), {});
  Walk before(Moment::zero());
  if (take(before, {uses_.begin(), first}, 0, true) != stream) before = Walk(Moment::zero());
  signals_.assign(launch.tokens.size(), {});
  Walk after({});
  after.finish(*last, Moment::zero());
  take(after, {last + 1, uses_.end()}, stream, false);
  return before.ready(*first).or_zero() + work + later(end, after.end()).or_zero();
}

TimeLowerBound BoundFinder::find(const ConcreteLaunch& launch, const hardware::Architecture& chip) {
  const MemoryTiming memory(chip, chip.compute.clock, *launch.code);
  const auto blocks = static_cast<double>(launch.blocks);
  const auto on_busiest_core = static_cast<double>(ceil_div(launch.blocks, chip.compute.cores));
  TimeLowerBound bound{.core = {std::ranges::max(least_busy(launch, chip, memory).values) * on_busiest_core}};
  for (const Transfer& transfer : launch.transfers)
    bound.dram_bytes +=
        memory.dram_bytes(transfer) * transfer.least_dram_share * transfer.executions * blocks;
  // Blocks that share a core or differ in length hide one another's ramp-up and drain.
  if (chip.compute.core.is_simt() || launch.is_irregular) return bound;

  bound.latencies = bound.dram_bytes > 0 ? 1 : 0;
  list_uses(launch, chip);
  std::array<EnumArray<Unit, double>, kernel::stream_limit> busy{};
  for (const Use& use : uses_) {
    busy[use.stream][use.unit] += use.cycles * use.executions * on_busiest_core;
    busy[use.stream][Unit::Dram] += use.dram_bytes * use.executions * blocks;
  }
  const auto stream_of = [&](Unit unit) {
    return static_cast<int>(std::ranges::max_element(busy, {}, [=](const auto& of) { return of[unit]; }) -
                            busy.begin());
  };
  const int reader = stream_of(Unit::Dram);
  bound.dram = with_ends(launch, reader, Unit::Dram, {.dram_bytes = busy[reader][Unit::Dram]});
  const Unit unit = std::ranges::max({Unit::Matrix, Unit::Vector, Unit::Load, Unit::Store}, {},
                                     [&](Unit each) { return busy[stream_of(each)][each]; });
  const CriticalPath core = with_ends(launch, stream_of(unit), unit, {busy[stream_of(unit)][unit]});
  if (core.at(reference_pacing) > bound.core.cycles) bound.core = core;
  return bound;
}

}  // namespace tcosim::engine
