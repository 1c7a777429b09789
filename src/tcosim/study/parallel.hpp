#pragma once

#include <functional>

namespace tcosim {

/// The threads that `--jobs` stands for; 0 is all.
int threads_for(int jobs);

/// Calls `work` with each number below `count`.
void in_parallel(int jobs, std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace tcosim
