#pragma once

#include <chrono>
#include <ostream>
#include <string>

namespace tcosim::app {

inline constexpr std::string_view clear_line = "\r\033[K";

/// "[=====     ] 12/24 designs, 3 s left"
std::string progress_line(std::size_t done, std::size_t total, double elapsed_seconds,
                          std::string_view things = "designs");

/// A one-line progress bar on a terminal, cleared on destruction.
class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& terminal, std::string_view things = "designs")
      : terminal_(terminal), things_(things) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(std::size_t done, std::size_t total);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream& terminal_;
  std::string_view things_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_;
  bool is_visible_ = false;
};

}  // namespace tcosim::app
