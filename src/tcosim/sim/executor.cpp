#include "tcosim/sim/executor.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tcosim {
namespace {

/// Far more than a program with any period needs, and under a second.
constexpr std::int64_t event_limit = 20'000'000;

Ticks all_done(const Runner& runner) { return std::max(runner.clock, std::ranges::max(runner.done)); }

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
  for (int id = 0; id < state_.runner_count; ++id)
    state_.runners[id] = {.position = program.starts[id % program.streams],
                          .first_token = id / program.streams * tokens};
  for (int id = 0; id < state_.token_count; ++id) {
    TokenQueue& queue = state_.tokens[id];
    queue.head = queue.count = 0;
    queue.blocked = -1;
    for (int credit = program.credits[id % tokens]; credit > 0; --credit) queue.push(0);
  }
  state_.free = state_.used = {};
  state_.now = state_.events = 0;
  skipper_.reset(program);
  awake_ = (1U << state_.runner_count) - 1;
  due_ = 0;
}

void Executor::wake(TokenQueue& queue, Ticks time) {
  if (queue.blocked < 0) return;
  Ticks& clock = state_.runners[queue.blocked].clock;
  clock = std::max(clock, time);
  awake_ |= 1U << std::exchange(queue.blocked, -1);
}

void Executor::advance(int id) {
  Runner& runner = state_.runners[id];
  const Record* const records = program_->records.data();
  state_.ready[id] = never;
  for (;; ++runner.position) {
    const Record& record = records[runner.position];
    switch (record.kind) {
      case Record::Kind::Work: state_.ready[id] = latest(runner.first, record.reads, runner.clock); return;
      case Record::Kind::Stop: return;
      case Record::Kind::Wait:
      case Record::Kind::Signal: {
        TokenQueue& queue = state_.tokens[runner.first_token + record.target];
        const bool waits = record.kind == Record::Kind::Wait;
        if (std::cmp_equal(queue.count, waits ? 0 : token_capacity)) {
          queue.blocked = id;
          return;
        }
        if (waits) {
          runner.clock = std::max(runner.clock, queue.pop()) + program_->sync;
        } else {
          queue.push(all_done(runner));
        }
        wake(queue, runner.clock);
        break;
      }
      case Record::Kind::Loop: runner.remaining[runner.depth++] = record.trips; break;
      case Record::Kind::End: {
        const int level = runner.depth - 1;
        if (--runner.remaining[level] == 0) {
          runner.depth = level;
          skipper_.leaves(id, level);
        } else {
          runner.position = record.target - 1;
          if (skipper_.repeats(id, level)) due_ |= 1U << level;
        }
        break;
      }
    }
  }
}

void Executor::work(int id) {
  Runner& runner = state_.runners[id];
  const Record& record = program_->records[runner.position++];
  const Ticks now = state_.now = state_.ready[id];
  Ticks start = now;
  Ticks end = now;
  for (std::size_t i = 0; i < record.units.size(); ++i) {
    if (record.busy[i] == 0) continue;
    Ticks& free = state_.free[record.units[i]];
    const Ticks granted = std::max(now, free);
    free = granted + record.busy[i];
    state_.used[record.units[i]] += record.busy[i];
    start = std::max(start, granted);
    end = std::max(end, free);
  }
  runner.clock = (record.blocks ? end : start) + record.stall;
  const auto pipe = static_cast<std::size_t>(record.pipe);
  // A chained instruction starts on its operands' first results, but cannot end before their last.
  runner.done[pipe] = std::max(runner.done[pipe], latest(runner.done, record.reads, end) + record.latency);
  runner.first[pipe] = record.chains ? start + record.latency : runner.done[pipe];
}

Executor::Outcome Executor::finish() const {
  Ticks end = 0;
  for (int id = 0; id < state_.runner_count; ++id) {
    const Record& record = program_->records[state_.runners[id].position];
    if (record.kind != Record::Kind::Stop) return {.end = Outcome::End::Deadlock, .token = record.target};
    end = std::max(end, all_done(state_.runners[id]));
  }
  return {Outcome::End::Finished, (static_cast<double>(end) + skipper_.skipped_ticks()) / ticks_per_cycle,
          skipper_.approximate()};
}

Executor::Outcome Executor::run(const CoreProgram& program, bool skips_periods) {
  reset(program);
  for (; state_.events < event_limit || !skips_periods; ++state_.events) {
    while (awake_ != 0) {
      const int id = std::countr_zero(awake_);
      awake_ &= awake_ - 1;
      advance(id);
    }
    for (; due_ != 0; due_ &= due_ - 1)
      if (skips_periods) skipper_.consider(state_, std::countr_zero(due_));
    int next = 0;
    for (int id = 1; id < state_.runner_count; ++id) next = state_.ready[id] < state_.ready[next] ? id : next;
    if (state_.ready[next] == never) return finish();
    work(next);
    advance(next);
  }
  return {Outcome::End::NoPeriod};
}

}  // namespace tcosim
