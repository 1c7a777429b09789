#include "tcosim/app/cli/interruption.hpp"

#include <atomic>
#include <csignal>
#include <cstring>
#include <stdexcept>

#include <unistd.h>

namespace tcosim::app {
namespace {

constexpr unsigned grace_seconds = 2;

std::atomic<bool> is_interrupted = false;
std::atomic<const char*> advice_to_print = nullptr;

void end_process(int /*signal*/) {
  std::signal(SIGINT, SIG_DFL);
  std::raise(SIGINT);
}

void interrupt(int /*signal*/) {
  if (is_interrupted.exchange(true)) return end_process(SIGINT);
  const char* advice = advice_to_print;
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, advice, std::strlen(advice));
  std::signal(SIGALRM, end_process);
  alarm(grace_seconds);
}

}  // namespace

Interruption::Interruption(std::string advice) : advice_(std::move(advice)) {
  advice_to_print = advice_.c_str();
  before_ = std::signal(SIGINT, interrupt);
  // A signal that was ignored, as in a background job, stays ignored.
  if (before_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

Interruption::~Interruption() {
  if (is_interrupted) end_process(SIGINT);
  std::signal(SIGINT, before_);
}

void Interruption::check() {
  if (is_interrupted) throw std::runtime_error("interrupted");
}

}  // namespace tcosim::app
