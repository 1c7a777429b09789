#pragma once

#include <map>
#include <string>
#include <tuple>

#include "tcosim/engine/tuner/backend.hpp"
#include "tcosim/workload/graph/graph.hpp"

namespace tcosim::system {

/// Finds the kernels and schedules of each operator on one machine, and searches each shape once.
class Mapper {
 public:
  Mapper(const engine::KernelLibrary& library, const hardware::Machine& machine,
         const engine::Software* software = nullptr)
      : library_(library), backend_(library, machine, software, true) {}

  const hardware::Machine& machine() const { return backend_.machine(); }
  engine::Engine& engine() { return engine_; }
  const kernel::Kernel& kernel_of(const workload::Operator& op) const {
    return op.own_kernel ? *op.own_kernel : library_.at(op.kernel);
  }
  /// A product in a narrower type than its result's first quantises its input, unless a routine runs it.
  const engine::Plan& plan(const workload::Operator& op, const kernel::Structure& structure);
  const engine::Mapped& best(const workload::Operator& op, const kernel::Structure& structure) {
    return plan(op, structure).back();
  }
  /// Its cycles with no launch and no waiting for memory.
  double compute_cycles(const engine::Mapped& mapped);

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
    std::shared_ptr<const kernel::Kernel> own_kernel;
    std::vector<engine::Unscheduled> kernels;
    std::vector<std::optional<engine::CandidateSet>> candidate_sets;
    /// Empty until it is searched on this machine.
    engine::Plan plan;
  };

  Call& call_of(const workload::Operator& op, const kernel::Structure& structure);

  const engine::KernelLibrary& library_;
  engine::Backend backend_;
  engine::Engine engine_;
  bool keeps_listings_ = false;
  std::map<std::tuple<const kernel::Kernel*, kernel::Sizes, kernel::Structure>, Call, std::less<>> calls_;
};

}  // namespace tcosim::system
