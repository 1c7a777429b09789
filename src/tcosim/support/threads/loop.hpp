#pragma once

#include <cstddef>
#include <functional>

namespace tcosim::inline support {

constexpr int all_threads = 0;

/// The threads that `--jobs` stands for.
int threads_for(int jobs);

/// Calls `work` with each number below `count`; a thread tends to get neighbours. If a call throws, no more
/// begin, and this throws the same.
void in_parallel(int jobs, std::size_t count, const std::function<void(std::size_t)>& work);

/// Whether another call of the loop that this thread works for has thrown.
bool is_loop_failing();

}  // namespace tcosim::inline support
