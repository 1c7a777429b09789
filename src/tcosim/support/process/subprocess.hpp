#pragma once

#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

// The one place where tcosim starts processes. No shell is involved, so arguments need no quoting.

namespace tcosim::inline support {

/// A child process. The destructor kills it unless it has been waited for.
class Subprocess {
 public:
  /// In `Setup::descriptors`, stands for /dev/null.
  static constexpr int null_device = -1;

  struct Setup {
    /// Redirections, as pairs of the child's descriptor and the parent's descriptor that it duplicates.
    std::vector<std::pair<int, int>> descriptors;
    /// Environment variables whose `NAME=VALUE` starts with one of these are not passed on.
    std::vector<std::string> hidden_variables;
    /// A process group of its own puts the child out of the reach of the terminal's Ctrl-C.
    bool has_own_group = false;
  };

  /// `words` is argv; the first is a path or a name on the PATH. Throws `std::system_error` on failure.
  Subprocess(std::vector<std::string> words, const Setup& setup);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess() { kill(); }

  /// Waits for the end, and returns the status as `waitpid` gives it.
  int wait();
  /// Like `wait`, after SIGKILL. A process that is already ending keeps its own status.
  int kill();

 private:
  pid_t pid_ = -1;
  int status_ = 0;
};

struct ProcessResult {
  bool has_succeeded = false;
  std::string out;
  std::string err;
};

/// Runs a program to its end, with no input and out of the reach of Ctrl-C, and collects its output.
ProcessResult run_program(std::vector<std::string> words, std::vector<std::string> hidden_variables = {});

}  // namespace tcosim::inline support
