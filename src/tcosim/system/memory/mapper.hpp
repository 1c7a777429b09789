#pragma once

#include <map>
#include <string>
#include <tuple>

#include "tcosim/engine/tuner/backend.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim {

/// Finds the kernels and schedules of each operator on one machine, and searches each shape once.
class Mapper {
 public:
  Mapper(const KernelLibrary& library, const Machine& machine, const Software* software = nullptr)
      : library_(library), backend_(library, machine, software, true) {}

  const Machine& machine() const { return backend_.machine(); }
  Engine& engine() { return engine_; }
  const Kernel& kernel_of(const Operator& op) const {
    return op.own_kernel ? *op.own_kernel : library_.at(op.kernel);
  }
  /// A product in a narrower type than its result's first quantises its input, unless a routine runs it.
  const Plan& plan(const Operator& op, const Structure& structure);
  const Mapped& best(const Operator& op, const Structure& structure) { return plan(op, structure).back(); }
  /// Its cycles with no launch and no waiting for memory.
  double compute_cycles(const Mapped& mapped);

  /// Takes in changes to the constants of the software, and keeps the schedules.
  void refresh() { backend_.refresh(); }
  /// Ends the life of all plans.
  void forget() { calls_.clear(); }
  /// Takes in a change of the whole machine, which also ends their life. From now on it keeps what it learns
  /// for chips that are built alike, and no answer depends on what it has kept.
  /// Returns whether it has kept anything.
  bool retarget(std::size_t kept_bytes);

 private:
  struct Call {
    /// Keeps the address by which a user's kernel is known from being reused.
    std::shared_ptr<const Kernel> own_kernel;
    std::vector<Unscheduled> kernels;
    std::vector<std::optional<Listing>> listings;
    /// Empty until it is searched on this machine.
    Plan plan;
  };

  Call& call_of(const Operator& op, const Structure& structure);

  const KernelLibrary& library_;
  Backend backend_;
  Engine engine_;
  bool keeps_listings_ = false;
  std::map<std::tuple<const Kernel*, Sizes, Structure>, Call, std::less<>> calls_;
};

}  // namespace tcosim
