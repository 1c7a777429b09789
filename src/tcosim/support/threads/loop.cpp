#include "tcosim/support/threads/loop.hpp"

#include <algorithm>
#include <climits>
#include <exception>

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#ifdef TCOSIM_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tcosim::inline support {
namespace {

/// Tells ThreadSanitizer about oneTBB's synchronisation at a loop's start and end, which it cannot see.
#ifdef TCOSIM_THREAD_SANITIZER
struct Handover {
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
};
#else
struct Handover {
  void give() {}
  void take() {}
};
#endif

}  // namespace

int threads_for(int jobs) { return std::min(jobs > 0 ? jobs : INT_MAX, tbb::info::default_concurrency()); }

void parallel_for(int jobs, std::size_t count, const std::function<void(std::size_t)>& work) {
  Handover start;
  Handover end;
  std::exception_ptr failure;
  tbb::task_group_context loop;
  const auto call = [&](std::size_t number) {
    start.take();
    try {
      work(number);
    } catch (...) {
      if (loop.cancel_group_execution()) failure = std::current_exception();
    }
    end.give();
  };
  start.give();
  tbb::task_arena(threads_for(jobs)).execute([&] {
    tbb::parallel_for(std::size_t{0}, count, call, tbb::simple_partitioner(), loop);
  });
  end.take();
  if (failure) std::rethrow_exception(failure);
}

bool is_loop_failing() { return tbb::is_current_task_group_canceling(); }

}  // namespace tcosim::inline support
