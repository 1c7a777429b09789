#include "tcosim/engine/fast/executor.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace tcosim::engine {
namespace {

/// Far more than a program with any period needs, and under a second.
constexpr std::int64_t event_limit = 20'000'000;

/// One round stands for all if its ramp-up and drain take less than this share of its busiest unit's time.
constexpr double brief_ends = 0.08;
/// The mean share of ramp-up and drain that later rounds hide, when they are executed in full.
constexpr double hidden_ends = 0.75;

Ticks latest(const std::array<Ticks, pipe_count>& times, PipeSet pipes, Ticks least) {
  for (unsigned rest = pipes; rest != 0; rest &= rest - 1)
    least = std::max(least, times[std::countr_zero(rest)]);
  return least;
}

}  // namespace

void Executor::reset(const CoreProgram& program) {
  program_ = &program;
  const auto tokens = static_cast<int>(program.credits.size());
  state_.runner_count = program.slots * program.streams;
  state_.token_count = program.slots * tokens;
  if (std::ssize(state_.tokens) < state_.token_count) state_.tokens.resize(state_.token_count);
  Runner* runner = state_.runners.data();
  for (int slot = 0; slot < program.slots; ++slot) {
    TokenQueue* const queues = state_.tokens.data() + static_cast<std::ptrdiff_t>(slot) * tokens;
    for (int stream = 0; stream < program.streams; ++stream)
      *runner++ = {.record = &program.records[program.starts[stream]], .tokens = queues};
    for (int token = 0; token < tokens; ++token) {
      TokenQueue& queue = queues[token];
      queue.head = queue.count = 0;
      queue.blocked = -1;
      for (int credit = program.credits[token]; credit > 0; --credit) queue.push(0);
    }
  }
  state_.free = state_.used = {};
  state_.now = state_.events = 0;
  skipper_.reset(program);
  awake_ = (1U << state_.runner_count) - 1;
  due_ = 0;
}

inline void Executor::wake(TokenQueue& queue, Ticks time) {
  if (queue.blocked < 0) return;
  Ticks& clock = state_.runners[queue.blocked].clock;
  clock = std::max(clock, time);
  awake_ |= 1U << std::exchange(queue.blocked, -1);
}

// The kinds are tested in the order in which a pipelined loop meets them, which predicts better than a
// switch.
inline bool Executor::advance(int id) {
  using enum Record::Kind;
  Runner& runner = state_.runners[id];
  const Record* record = runner.record;
  Ticks clock = runner.clock;
  while (record->kind != Work) {
    if (record->kind == Signal) {
      TokenQueue& queue = runner.tokens[record->target];
      if (queue.count == kernel::token_capacity) {
        queue.blocked = id;
        break;
      }
      queue.push(std::max(clock, runner.last));
      wake(queue, clock);
      ++record;
    }
    if (record->kind == End) {
      const int level = runner.depth - 1;
      if (--runner.remaining[level] == 0) {
        runner.depth = level;
        skipper_.leaves(id, level);
        ++record;
      } else {
        record -= record->target;
        if (skipper_.repeats(id, level)) due_ |= 1U << level;
      }
    }
    if (record->kind == Wait) {
      TokenQueue& queue = runner.tokens[record->target];
      if (queue.count == 0) {
        queue.blocked = id;
        break;
      }
      clock = std::max(clock, queue.pop()) + program_->sync;
      wake(queue, clock);
      ++record;
    } else if (record->kind == Loop) {
      runner.remaining[runner.depth] = runner.depth == 0 && is_one_round_ ? 1 : record->trips;
      ++runner.depth;
      ++record;
    } else if (record->kind == Stop) {
      break;
    }
  }
  runner.record = record;
  runner.clock = clock;
  if (record->kind != Work) return false;
  runner.ready = latest(runner.first, record->reads, clock);
  return true;
}

inline void Executor::work(Runner& runner) {
  const Record& record = *runner.record++;
  const Ticks now = state_.now = runner.ready;
  Ticks start = now;
  Ticks end = now;
  for (std::size_t i = 0; i < record.units.size(); ++i) {
    const Ticks busy = record.busy[i];
    if (busy == 0) continue;
    const Unit unit = record.units[i];
    const Ticks granted = std::max(now, state_.free[unit]);
    state_.free[unit] = granted + busy;
    state_.used[unit] += busy;
    start = std::max(start, granted);
    end = std::max(end, granted + busy);
  }
  const auto pipe = static_cast<std::size_t>(record.pipe);
  // A chained instruction starts on its operands' first results, but cannot end before their last.
  const Ticks done = std::max(runner.done[pipe], latest(runner.done, record.reads, end) + record.latency);
  runner.first[pipe] = record.chains ? start + record.latency : done;
  runner.done[pipe] = done;
  runner.last = std::max(runner.last, done);
  runner.clock = (record.blocks ? end : start) + record.stall;
}

Executor::Outcome Executor::finish() const {
  Ticks end = 0;
  for (const Runner& runner : std::span(state_.runners.data(), state_.runner_count)) {
    if (runner.record->kind != Record::Kind::Stop) return {Outcome::End::Deadlock};
    end = std::max({end, runner.clock, runner.last});
  }
  return {Outcome::End::Finished, (static_cast<double>(end) + skipper_.skipped_ticks()) / ticks_per_cycle,
          skipper_.approximate()};
}

std::vector<BlockedStream> Executor::stuck() const {
  std::vector<BlockedStream> streams;
  for (const Runner& runner : std::span(state_.runners.data(), program_->streams))
    if (const Record& record = *runner.record; record.kind != Record::Kind::Stop)
      streams.push_back({program_->tokens[record.target], record.kind == Record::Kind::Wait});
  return streams;
}

Executor::Outcome Executor::run(const CoreProgram& program, bool skips_periods) {
  if (remembered_.empty() || !skips_periods) return run_afresh(program, skips_periods);
  const std::uint64_t key = program.hash() | 1;
  Remembered& known = remembered_[(key >> 1) % remembered_outcomes];
  if ((known.key | 1) == key) return {Outcome::End::Finished, known.cycles, (known.key & 1) != 0};
  const Outcome outcome = run_afresh(program, skips_periods);
  if (outcome.end == Outcome::End::Finished) known = {outcome.approximate ? key : key - 1, outcome.cycles};
  return outcome;
}

Executor::Outcome Executor::run_afresh(const CoreProgram& program, bool skips_periods) {
  const std::int64_t rounds = program.records.front().trips;
  const double busiest = std::ranges::max(program.busy_cycles.values);
  is_one_round_ = skips_periods && rounds > 1 && program.rounds_settle_slowly && !program.has_phases &&
                  program.end_cycles < brief_ends * busiest;
  Outcome outcome = run_rounds(program, skips_periods);
  if (!is_one_round_) return outcome;
  outcome.cycles +=
      static_cast<double>(rounds - 1) * std::max(busiest, outcome.cycles - hidden_ends * program.end_cycles);
  outcome.approximate = true;
  return outcome;
}

Executor::Outcome Executor::run_rounds(const CoreProgram& program, bool skips_periods) {
  reset(program);
  unsigned at_work = 0;
  for (int id = std::countr_zero(awake_); state_.events < event_limit || !skips_periods; ++state_.events) {
    for (awake_ &= ~(1U << id);; id = std::countr_zero(awake_), awake_ &= awake_ - 1) {
      if (advance(id)) at_work |= 1U << id;
      if (awake_ == 0) break;
    }
    for (; due_ != 0; due_ &= due_ - 1)
      if (skips_periods) skipper_.consider(state_, std::countr_zero(due_));
    if (at_work == 0) return finish();
    Ticks earliest = never;
    for (unsigned rest = at_work; rest != 0; rest &= rest - 1) {
      const int other = std::countr_zero(rest);
      id = state_.runners[other].ready < earliest ? other : id;
      earliest = std::min(earliest, state_.runners[other].ready);
    }
    at_work &= ~(1U << id);
    work(state_.runners[id]);
  }
  return {Outcome::End::NoPeriod};
}

}  // namespace tcosim::engine
