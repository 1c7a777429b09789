#pragma once

#include <map>
#include <string>

#include "tcosim/lower/lower.hpp"
#include "tcosim/mapper/search.hpp"
#include "tcosim/workload/graph.hpp"

namespace tcosim {

/// The catalogue's kernels, parsed once. Threads may share one.
class KernelLibrary {
 public:
  KernelLibrary();
  const Kernel& at(const std::string& name) const { return kernels_.at(name); }

 private:
  std::map<std::string, Kernel> kernels_;
};

/// Finds the best schedule of each operator on one machine. It lowers each kernel and searches each shape
/// once.
class Mapper {
 public:
  struct Mapped {
    const Executable* executable;
    Mapping mapping;
  };

  Mapper(const KernelLibrary& library, const Machine& machine) : library_(library), machine_(machine) {}

  const Machine& machine() const { return machine_; }
  /// `pins` fix some knobs.
  const Mapped& best(const Operator& op, const Structure& structure, const Sizes& pins = {});
  /// Its cycles with no launch and no waiting for memory.
  double compute_cycles(const Mapped& mapped);

 private:
  const KernelLibrary& library_;
  const Machine& machine_;
  Engine engine_;
  std::map<std::pair<std::string, Structure>, Executable> executables_;
  std::map<std::tuple<const Executable*, Sizes, Sizes>, Mapped> mappings_;
};

}  // namespace tcosim
