#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "tcosim/engine/fast/records.hpp"

namespace tcosim::engine {

/// The depth of a program's loops, plus the outer loop over rounds.
inline constexpr int level_limit = kernel::loop_depth_limit + 1;
inline constexpr int runner_limit = kernel::stream_limit * slot_limit;
inline constexpr Ticks never = std::numeric_limits<Ticks>::max();

/// The times of one token's signals that no wait has consumed yet.
struct TokenQueue {
  unsigned head;
  unsigned count;
  /// The runner that found it empty or full, or -1.
  int blocked;
  std::array<Ticks, kernel::token_capacity> times;

  Ticks at(unsigned place) const { return times[(head + place) % kernel::token_capacity]; }
  void push(Ticks time) { times[(head + count++) % kernel::token_capacity] = time; }
  Ticks pop() {
    --count;
    return times[head++ % kernel::token_capacity];
  }
};

/// The execution state of one stream of one slot.
struct Runner {
  const Record* record;
  TokenQueue* tokens;
  int depth;
  Ticks clock;
  /// When its next record can start, if that is `Work`.
  Ticks ready;
  /// When each pipe's latest instruction gives its first result, and its last.
  std::array<Ticks, pipe_count> first;
  std::array<Ticks, pipe_count> done;
  /// The latest of `done`.
  Ticks last;
  /// Trips left in each open loop, this one included.
  std::array<std::int64_t, level_limit> remaining;

  bool stands_at_work() const { return record->kind == Record::Kind::Work; }
};

struct CoreState {
  std::array<Runner, runner_limit> runners;
  int runner_count = 0;
  std::vector<TokenQueue> tokens;
  int token_count = 0;
  EnumArray<Unit, Ticks> free;
  EnumArray<Unit, Ticks> used;
  /// Nothing starts before this.
  Ticks now = 0;
  std::int64_t events = 0;
};

}  // namespace tcosim::engine
