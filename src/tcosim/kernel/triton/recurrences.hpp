#pragma once

#include "tcosim/kernel/triton/builder.hpp"

// Closed forms of what loops compute by recurrence.
namespace tcosim::kernel::ttir {

/// The values that a trip of a loop's body yields, from those that it is given.
using Trip = std::function<Values(const Values&)>;

/// The trips of a loop that runs while `a < b`, if that is what `test` computes from the trips so far.
std::optional<Poly> trips_until_false(Builder& builder, Traits own,
                                      const std::function<Value(const Poly& trips)>& test);

/// A carry that counts up to `period` and starts again. With one, a persistent kernel flattens a loop over
/// tiles and a loop over steps into one. Their nest is imported instead, whose indices are plain.
struct Cycle {
  std::size_t carry;
  Poly first;
  Poly period;
  /// The trips of the flat loop, over the period.
  Poly rounds;
};
std::optional<Cycle> find_cycle(Builder& builder, Traits own, const Values& initial, const Poly& count,
                                const Trip& trip);

/// The carries that only the first step of a round changes, with their new values. `step` is the index of the
/// inner loop, and `values` are the carries at its start.
std::map<std::size_t, Poly> find_held(Builder& builder, const Poly& step, const Values& values,
                                      const Trip& trip);

}  // namespace tcosim::kernel::ttir
