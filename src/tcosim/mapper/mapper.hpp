#pragma once

#include <map>
#include <string>
#include <tuple>

#include "tcosim/mapper/backend.hpp"

namespace tcosim {

/// Finds the best schedule of each operator on one machine, and searches each shape once.
class Mapper {
 public:
  Mapper(const KernelLibrary& library, const Machine& machine) : backend_(library, machine, nullptr) {}

  const Machine& machine() const { return backend_.machine(); }
  Engine& engine() { return engine_; }
  const Mapped& best(const Operator& op, const Structure& structure);
  /// Its cycles with no launch and no waiting for memory.
  double compute_cycles(const Mapped& mapped);

 private:
  Backend backend_;
  Engine engine_;
  std::map<std::tuple<std::string, Structure, Sizes>, Mapped> mappings_;
};

}  // namespace tcosim
