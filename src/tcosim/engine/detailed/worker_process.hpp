#pragma once

#include <optional>
#include <string>

#include "tcosim/support/process/subprocess.hpp"

namespace tcosim::engine {

/// A running `tcosim-worker`, which ends with this object. A worker whose parent has gone exits by itself.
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
  std::optional<Subprocess> process_;
  int descriptor_ = -1;
};

}  // namespace tcosim::engine
