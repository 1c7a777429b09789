#include "tcosim/support/process/subprocess.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tcosim::inline support {
namespace {

/// Captures a program's output in a temporary file, which unlike a pipe never fills up and blocks it.
class Capture {
 public:
  Capture() {
    if (!file_) throw std::system_error(errno, std::generic_category(), "no temporary file can be made");
  }

  int descriptor() const { return fileno(file_.get()); }

  std::string text() const {
    std::string all;
    std::array<char, 4096> part{};
    for (ssize_t size = 0; (size = pread(descriptor(), part.data(), part.size(), std::ssize(all))) > 0;)
      all.append(part.data(), size);
    return all;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

std::vector<char*> environment_without(const std::vector<std::string>& prefixes) {
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto hides = [&](const std::string& prefix) {
      return std::string_view(*variable).starts_with(prefix);
    };
    if (std::ranges::none_of(prefixes, hides)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> words, const Setup& setup) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  const std::vector<char*> variables = environment_without(setup.hidden_variables);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [childs, ours] : setup.descriptors)
    ours == null_device ? posix_spawn_file_actions_addopen(&actions, childs, "/dev/null", O_RDWR, 0)
                        : posix_spawn_file_actions_adddup2(&actions, ours, childs);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (setup.has_own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error =
      posix_spawnp(&pid_, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0] + " cannot be started");
}

int Subprocess::wait() {
  while (pid_ > 0 && waitpid(pid_, &status_, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return status_;
}

int Subprocess::kill() {
  if (pid_ > 0) ::kill(pid_, SIGKILL);
  return wait();
}

ProcessResult run_program(std::vector<std::string> words, std::vector<std::string> hidden_variables) {
  const Capture out;
  const Capture err;
  Subprocess program(std::move(words), {.descriptors = {{STDOUT_FILENO, out.descriptor()},
                                                        {STDERR_FILENO, err.descriptor()},
                                                        {STDIN_FILENO, Subprocess::null_device}},
                                        .hidden_variables = std::move(hidden_variables),
                                        .has_own_group = true});
  const int status = program.wait();
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, out.text(), err.text()};
}

}  // namespace tcosim::inline support
