#include "tcosim/engine/fast/skipper.hpp"

#include <algorithm>
#include <bit>

namespace tcosim::engine {
namespace {

constexpr std::uint64_t first_weight = 0x9E3779B97F4A7C15U;
constexpr std::array<std::uint64_t, pipe_count> done_weights{0xBF58476D1CE4E5B9U, 0x94D049BB133111EBU,
                                                             0xD6E8FEB86659FD93U};
constexpr std::array<std::uint64_t, pipe_count> first_weights{0xFF51AFD7ED558CCDU, 0xC4CEB9FE1A85EC53U,
                                                              0xA0761D6478BD642FU};

/// How long to look for an exact period: at least `trips` trips, `depths` times the buffers' depth, and
/// `events` events, which allows more trips where they are cheap.
struct Patience {
  int trips;
  int depths;
  std::int64_t events;
};
constexpr Patience with_loops{8, 2, 24};
/// A loop's first trips still meet what the loop before it left behind.
constexpr Patience with_later_loops{12, 3, 256};
constexpr Patience with_rounds{4, 3, 512};
/// Slots start in step, and take many rounds to spread over loops that use different units.
constexpr Patience with_phased_rounds{30, 3, 256};

}  // namespace

void Skipper::reset(const CoreProgram& program) {
  for (History& history : histories_) history.restart(-1);
  least_round_ = std::ranges::max(program.busy_cycles.values) * ticks_per_cycle;
  depth_ = 1;
  for (const int credit : program.credits) depth_ = std::max(depth_, credit);
  round_depth_ = program.rounds_overlap ? depth_ : 1;
  has_several_loops_ = program.has_phases;
  has_phases_ = program.slots > 1 && program.has_phases && !program.rounds_overlap;
  skipped_ = 0;
  approximate_ = false;
}

void Skipper::take(const CoreState& state, Snapshot& snapshot) const {
  std::uint64_t shape = 1;
  std::uint64_t times = 1;
  // Whatever lies in the past can delay nothing, however long ago it was.
  const auto ahead = [now = state.now](Ticks time) {
    return static_cast<std::uint64_t>(std::max(time, now) - now);
  };
  // A weighted sum hashes faster than a chain of mixes, because its multiplications overlap.
  std::uint64_t weight = first_weight;
  const auto next = [&] { return weight = std::rotl(weight, 23) + first_weight; };
  for (int id = 0; id < state.runner_count; ++id) {
    const Runner& runner = state.runners[id];
    std::uint64_t sum = ahead(runner.clock);
    if (runner.last > state.now)
      for (int pipe = 0; pipe < pipe_count; ++pipe)
        sum +=
            ahead(runner.done[pipe]) * done_weights[pipe] + ahead(runner.first[pipe]) * first_weights[pipe];
    shape += next() * std::bit_cast<std::uintptr_t>(runner.record);
    times += weight * sum;
    snapshot.remaining[id] = runner.remaining;
  }
  for (int id = 0; id < state.token_count; ++id) {
    const TokenQueue& queue = state.tokens[id];
    shape += next() * queue.count;
    for (unsigned place = 0; place < queue.count; ++place)
      times += std::rotl(weight, 2 * static_cast<int>(place)) * ahead(queue.at(place));
  }
  for (const Ticks free : state.free.values) times += next() * ahead(free);
  snapshot.shape = shape;
  snapshot.times = times;
  snapshot.events = state.events;
  snapshot.now = state.now;
  snapshot.skipped = skipped_;
  snapshot.used = state.used;
}

void Skipper::consider(CoreState& state, int level) {
  History& history = histories_[level];
  if (history.owner < 0 || state.runners[history.owner].remaining[level] < 3) return;
  // While loads first fill their buffers, no state can recur.
  if (level > 0 && ++history.trips < depth_) return;
  Snapshot& latest = history.snapshots[history.count];
  take(state, latest);
  bool skipped = false;
  for (int past = history.count; past-- > 0 && !skipped;) {
    const Snapshot& earlier = history.snapshots[past];
    skipped =
        earlier.shape == latest.shape && earlier.times == latest.times && skip_periods(state, earlier, true);
  }
  const int count = ++history.count;
  const Patience patience = level > 0 ? (has_several_loops_ ? with_later_loops : with_loops)
                                      : (has_phases_ ? with_phased_rounds : with_rounds);
  const int depth = level == 0 ? round_depth_ : depth_;
  const bool is_spent = count >= std::max(patience.trips, patience.depths * depth) &&
                        state.events - history.snapshots[0].events >= patience.events;
  if (!skipped && (is_spent || count == history_limit)) {
    // The oldest states are of the pipeline filling, so the slope starts after them.
    const int span = count - 1 - count / 3;
    const int start = count / 3 + (span >= depth ? span % depth : 0);
    skipped = level == 0 && skip_rounds(state, history.snapshots[start], history.owner);
    for (int past = start; past <= count * 2 / 3 && !skipped; ++past)
      skipped = history.snapshots[past].shape == latest.shape &&
                skip_periods(state, history.snapshots[past], false);
  }
  if (skipped || count == history_limit) history.count = 0;
}

bool Skipper::skip_periods(CoreState& state, const Snapshot& since, bool is_exact) {
  std::array<std::int64_t*, runner_limit> counters{};
  std::array<std::int64_t, runner_limit> strides{};
  std::int64_t periods = never;
  for (int id = 0; id < state.runner_count; ++id) {
    Runner& runner = state.runners[id];
    for (int level = 0; level < runner.depth; ++level) {
      const std::int64_t stride = since.remaining[id][level] - runner.remaining[level];
      if (stride == 0) continue;
      if (stride < 0 || counters[id] != nullptr) return false;
      counters[id] = &runner.remaining[level];
      strides[id] = stride;
      periods = std::min(periods, (runner.remaining[level] - 1) / stride);
    }
    // A runner that is only waiting for its time would have moved during the periods.
    if (counters[id] == nullptr && runner.stands_at_work() && !is_exact) return false;
  }
  if (periods == never || periods == 0) return false;
  double period = elapsed(state, since);
  if (!is_exact) {
    // While a queue is still filling, its consumer is slower than time has shown so far.
    for (const Unit unit : values_of<Unit>())
      period = std::max(period, static_cast<double>(state.used[unit] - since.used[unit]));
    approximate_ = true;
  }
  for (int id = 0; id < state.runner_count; ++id)
    if (counters[id] != nullptr) *counters[id] -= periods * strides[id];
  skipped_ += period * static_cast<double>(periods);
  return true;
}

/// Slots drift against one another, so their inner loops may never line up twice. Whole rounds can still
/// be dropped, because each leaves every token as it found it.
bool Skipper::skip_rounds(CoreState& state, const Snapshot& since, int owner) {
  std::int64_t rounds = never;
  for (int id = 0; id < state.runner_count; ++id)
    rounds = std::min(rounds, state.runners[id].remaining[0] - 1);
  if (rounds < 1) return false;

  const auto seen = static_cast<double>(since.remaining[owner][0] - state.runners[owner].remaining[0]);
  skipped_ += std::max(elapsed(state, since) / seen, least_round_) * static_cast<double>(rounds);
  for (int id = 0; id < state.runner_count; ++id) state.runners[id].remaining[0] -= rounds;
  approximate_ = true;
  return true;
}

}  // namespace tcosim::engine
