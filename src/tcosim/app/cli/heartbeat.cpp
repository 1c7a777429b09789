#include "tcosim/app/cli/heartbeat.hpp"

#include <utility>

#include <fmt/format.h>

#include "tcosim/app/cli/progress_bar.hpp"

namespace tcosim::app {

Heartbeat::Heartbeat(const Console& real, std::chrono::milliseconds patience)
    : terminal_(real.err),
      out_relay_(*this, real.out),
      err_relay_(*this, real.err),
      console_{out_, err_, real.err_is_terminal, real.out_is_terminal},
      thread_([this, patience](const std::stop_token& stop) { beat(stop, patience); }) {}

Heartbeat::~Heartbeat() {
  thread_.request_stop();
  thread_.join();
  erase();
}

void Heartbeat::beat(const std::stop_token& stop, std::chrono::milliseconds patience) {
  const Clock::time_point start = Clock::now();
  std::condition_variable_any never;
  std::unique_lock lock(guard_);
  while (!never.wait_for(lock, stop, patience / 2, [&] { return stop.stop_requested() || has_output_; })) {
    const Clock::time_point now = Clock::now();
    if (now - written_ < patience) continue;
    terminal_ << fmt::format("{}{} ({} s so far)", clear_line, line_.empty() ? "working" : line_,
                             std::chrono::duration_cast<std::chrono::seconds>(now - start).count())
              << std::flush;
    is_shown_ = true;
  }
}

void Heartbeat::erase() {
  if (std::exchange(is_shown_, false)) terminal_ << clear_line << line_ << std::flush;
}

std::streamsize Heartbeat::Relay::xsputn(const char* text, std::streamsize count) {
  const std::scoped_lock lock(owner_.guard_);
  owner_.erase();
  if (this == &owner_.out_relay_) {
    owner_.has_output_ = true;
  } else {
    std::string& line = owner_.line_;
    line.append(text, count);
    line.erase(0, line.rfind('\n') + 1);
    if (const std::size_t cleared = line.rfind(clear_line); cleared != std::string::npos)
      line.erase(0, cleared + clear_line.size());
    owner_.written_ = Clock::now();
  }
  return target_.write(text, count) ? count : 0;
}

Heartbeat::Relay::int_type Heartbeat::Relay::overflow(int_type letter) {
  const char one = traits_type::to_char_type(letter);
  return letter == traits_type::eof() || xsputn(&one, 1) == 1 ? traits_type::not_eof(letter)
                                                              : traits_type::eof();
}

int Heartbeat::Relay::sync() {
  const std::scoped_lock lock(owner_.guard_);
  return target_.flush() ? 0 : -1;
}

}  // namespace tcosim::app
