#include "tcosim/study/parallel.hpp"

#include <algorithm>
#include <climits>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace tcosim {

int threads_for(int jobs) { return std::min(jobs > 0 ? jobs : INT_MAX, tbb::info::default_concurrency()); }

void in_parallel(int jobs, std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::task_arena(threads_for(jobs)).execute([&] {
    tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner());
  });
}

}  // namespace tcosim
