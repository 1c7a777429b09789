#pragma once

#include <cstddef>
#include <functional>

namespace tcosim::inline support {

constexpr int all_threads = 0;

/// The thread count for `--jobs`, capped at the available cores. `all_threads` means all of them.
int threads_for(int jobs);

/// A parallel for loop over [0, `count`); a thread tends to get adjacent indices. If a call throws, no more
/// calls start, and the exception is rethrown.
void parallel_for(int jobs, std::size_t count, const std::function<void(std::size_t)>& work);

/// Whether another iteration of the enclosing `parallel_for` has thrown, so that this one can stop early.
bool is_loop_failing();

}  // namespace tcosim::inline support
