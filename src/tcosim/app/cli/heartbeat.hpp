#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <string>
#include <thread>

#include "tcosim/app/files/console.hpp"

namespace tcosim::app {

/// Shows on a terminal that a command is still at work, whenever it has written nothing there for a while.
/// The command writes through `console()`, so that the line is taken away before its own output.
class Heartbeat {
 public:
  explicit Heartbeat(const Console& real, std::chrono::milliseconds patience = std::chrono::seconds(1));
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat();

  const Console& console() const { return console_; }

 private:
  using Clock = std::chrono::steady_clock;

  class Relay : public std::streambuf {
   public:
    Relay(Heartbeat& owner, std::ostream& target) : owner_(owner), target_(target) {}

   private:
    std::streamsize xsputn(const char* text, std::streamsize count) override;
    int_type overflow(int_type letter) override;
    int sync() override;

    Heartbeat& owner_;
    std::ostream& target_;
  };

  void beat(const std::stop_token& stop, std::chrono::milliseconds patience);
  void erase();

  std::ostream& terminal_;
  Relay out_relay_;
  Relay err_relay_;
  std::ostream out_{&out_relay_};
  std::ostream err_{&err_relay_};
  Console console_;
  std::mutex guard_;
  /// What the command has written on the terminal's last line, such as a progress bar.
  std::string line_;
  Clock::time_point written_ = Clock::now();
  bool is_shown_ = false;
  /// Once results flow, they show progress themselves.
  bool has_output_ = false;
  std::jthread thread_;
};

}  // namespace tcosim::app
