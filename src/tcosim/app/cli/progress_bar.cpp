#include "tcosim/app/cli/progress_bar.hpp"

#include <cmath>

#include <fmt/format.h>

namespace tcosim::app {

std::string progress_line(std::size_t done, std::size_t total, double elapsed_seconds,
                          std::string_view things) {
  constexpr std::size_t width = 30;
  std::string line =
      fmt::format("[{:<{}}] {}/{} {}", std::string(width * done / total, '='), width, done, total, things);
  if (done == 0) return line;
  // A sweep goes on to check its leaders, for a time that is not known.
  if (done == total) return line + ", finishing";
  const auto left = std::llround(
      std::ceil(elapsed_seconds * static_cast<double>(total - done) / static_cast<double>(done)));
  if (left < 60) return fmt::format("{}, {} s left", line, left);
  if (left < 3600) return fmt::format("{}, {} min {} s left", line, left / 60, left % 60);
  return fmt::format("{}, {} h {} min left", line, left / 3600, left / 60 % 60);
}

void ProgressBar::show(std::size_t done, std::size_t total) {
  const Clock::time_point now = Clock::now();
  if (is_visible_ && done < total && now - drawn_ < std::chrono::milliseconds(100)) return;
  terminal_ << clear_line
            << progress_line(done, total, std::chrono::duration<double>(now - start_).count(), things_)
            << std::flush;
  drawn_ = now;
  is_visible_ = true;
}

void ProgressBar::clear() {
  if (is_visible_) terminal_ << clear_line << std::flush;
  is_visible_ = false;
}

}  // namespace tcosim::app
