#include "tcosim/engine/detailed/worker_process.hpp"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tcosim/engine/detailed/wire.hpp"

namespace tcosim::engine {
namespace {

std::string worker_path() {
  namespace fs = std::filesystem;
  if (const char* named = std::getenv("TCOSIM_WORKER"); named != nullptr && *named != '\0')
    return fs::absolute(named);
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
  const std::string path = worker_path();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "no socket for the detailed engine");
  try {
    process_.emplace(std::vector{path},
                     Subprocess::Setup{.descriptors = {{worker_descriptor, ends[1]},
                                                       {STDOUT_FILENO, Subprocess::null_device}}});
  } catch (const std::system_error& error) {
    for (const int end : ends) close(end);
    throw std::runtime_error(fmt::format(
        "the detailed engine's worker, {}, cannot start: {}. Install it there, or name it in TCOSIM_WORKER",
        path, error.code().message()));
  }
  close(ends[1]);
  descriptor_ = ends[0];
}

WorkerProcess::~WorkerProcess() { close(descriptor_); }

std::string WorkerProcess::fate() {
  const int status = process_ ? process_->kill() : 0;
  if (!WIFSIGNALED(status)) return fmt::format("ended with the status {}", WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  if (signal == SIGINT) return "was interrupted";
  return fmt::format("was ended by the signal {} ({}){}", signal, strsignal(signal),
                     signal == SIGKILL ? ", perhaps for want of memory" : "");
}

}  // namespace tcosim::engine
