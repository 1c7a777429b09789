#pragma once

#include <string>

#include <sys/types.h>

namespace tcosim {

/// A running `tcosim-worker`, which ends with this object. One whose parent has gone ends by itself.
///
/// It is the program that `TCOSIM_WORKER` names, or else the one beside this program or library.
class WorkerProcess {
 public:
  WorkerProcess();
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  int descriptor() const { return descriptor_; }
  /// For a worker that has closed its end: says how it ended.
  std::string fate();

 private:
  int reap();

  pid_t pid_ = -1;
  int descriptor_ = -1;
};

}  // namespace tcosim
