#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/system/deployment/rerun.hpp"

namespace tcosim::study {

/// How a design performs on a study's jobs, before any pricing.
struct SimulationResult {
  /// What is ranked: one entry per job, or one for all if they time-share a chip. Empty if infeasible.
  std::vector<Performance> whole;
  std::optional<Infeasible> infeasible;
  /// In a mix, the result of each job that the design can run: failing one workload, it may still win
  /// another.
  std::vector<std::optional<Performance>> parts;
  /// The name by which `infeasible` refers to the design; empty if the design is feasible.
  std::string named_as;
};

/// Runs a study's jobs on one design. The SLO must be met from the first day, so chips run at their first-day
/// `SoftwareShare`.
class DesignSimulator {
 public:
  /// `study` must outlive the simulator. `kernel_speed` multiplies the quality of the design's kernels.
  DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                  const hardware::Silicon& silicon, const system::Workspace& workspace,
                  double kernel_speed = 1);
  DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                  const std::shared_ptr<system::KernelCache>& kernels = nullptr)
      : DesignSimulator(study, design, hardware::Silicon(design),
                        kernels ? system::Workspace{kernels} : system::Workspace{}) {}

  SimulationResult run(const Trial& trial) const;
  /// Screens each job in the format and with the number of pools that it has in an earlier result, which is
  /// quicker.
  SimulationResult run_like(std::span<const Performance> earlier) const;

  // The next two need a feasible design.
  /// One deployment for each job.
  std::vector<system::Deployment> deployments(const Trial& trial) const;
  /// Reruns the main kernels on the detailed engine. Each pool is weighted by the chips that it needs.
  system::Confirmation confirm(const Trial& trial) const;

 private:
  bool takes_turns() const { return study_.shares_chips && study_.jobs.size() > 1; }
  Feasible<system::Deployment> deploy_job(std::size_t job, const Trial& trial) const;
  SimulationResult run_apart(const std::function<Feasible<Performance>(std::size_t job)>& run_job) const;
  SimulationResult run_in_turns() const;

  const Study& study_;
  std::string name_;
  /// For each job: its devices, and why a chip that it names for a pool fails `check_ownable`, if one does.
  std::vector<system::Devices> devices_;
  std::vector<std::optional<Infeasible>> unownable_;
};

}  // namespace tcosim::study
