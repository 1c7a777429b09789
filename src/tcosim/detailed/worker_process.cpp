#include "tcosim/detailed/worker_process.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tcosim/detailed/wire.hpp"

namespace tcosim {
namespace {

std::string worker_path() {
  namespace fs = std::filesystem;
  if (const char* named = std::getenv("TCOSIM_WORKER"); named != nullptr && *named != '\0') return named;
  static constexpr std::string_view name = "tcosim-worker";
  std::error_code ignored;
  Dl_info module{};
  if (dladdr(name.data(), &module) != 0)
    if (const fs::path beside = fs::canonical(module.dli_fname, ignored).replace_filename(name);
        !ignored && fs::exists(beside, ignored))
      return beside;
  return fs::read_symlink("/proc/self/exe", ignored).replace_filename(name);
}

}  // namespace

WorkerProcess::WorkerProcess() {
  std::string path = worker_path();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "no socket for the detailed engine");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_descriptor);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  const std::array<char*, 2> words{path.data(), nullptr};
  const int error = posix_spawn(&pid_, path.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  descriptor_ = ends[0];
  if (error == 0) return;
  close(descriptor_);
  throw std::runtime_error(fmt::format(
      "the detailed engine's worker, {}, cannot start: {}. Install it there, or name it in TCOSIM_WORKER",
      path, std::generic_category().message(error)));
}

WorkerProcess::~WorkerProcess() {
  close(descriptor_);
  if (pid_ >= 0) reap();
}

/// A process that is already ending keeps its status.
int WorkerProcess::reap() {
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return status;
}

std::string WorkerProcess::fate() {
  const int status = reap();
  if (!WIFSIGNALED(status)) return fmt::format("ended with the status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGINT) return "was interrupted";
  return fmt::format("was ended by the signal {} ({}){}", signal, strsignal(signal),
                     signal == SIGKILL ? ", perhaps for want of memory" : "");
}

}  // namespace tcosim
