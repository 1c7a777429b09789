#pragma once

#include "tcosim/study/definition/study.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/system/deployment/rerun.hpp"

namespace tcosim::study {

/// How a design does on a study's jobs. No money is in it.
struct SimulationResult {
  /// What is ranked: each job, or all as one if they take turns. Empty if the design is infeasible.
  std::vector<Performance> whole;
  std::optional<Infeasible> infeasible;
  /// In a mix, each job that the design can do: one that fails a workload may still win another.
  std::vector<std::optional<Performance>> parts;
  /// What the reason calls the design; empty if it is feasible.
  std::string named_as;
};

/// Runs a study's jobs on one design. Targets must be met from the first day, so chips run at the share of
/// their speed that their software has then.
class DesignSimulator {
 public:
  /// The study must outlive it. The design's software share is multiplied by `software_factor`.
  DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                  const hardware::Silicon& silicon, const system::Workspace& workspace,
                  double software_factor = 1);
  DesignSimulator(const Study& study, const hardware::ChipDescription& design)
      : DesignSimulator(study, design, hardware::Silicon(design), {}) {}

  SimulationResult run() const;

  // These two are only for a design that is feasible.
  /// One for each job.
  std::vector<system::Deployment> deployments() const;
  /// Each pool of each job counts by the chips that it needs.
  system::Confirmation confirm() const;

 private:
  bool takes_turns() const { return study_.shares_chips && study_.jobs.size() > 1; }
  Feasible<system::Deployment> deploy_job(std::size_t job) const;
  SimulationResult run_apart() const;
  SimulationResult run_in_turns() const;

  const Study& study_;
  std::string name_;
  /// For each job: its devices, and why the datacenter cannot own the chip of one of its other pools.
  std::vector<system::Devices> devices_;
  std::vector<std::optional<Infeasible>> unownable_;
};

}  // namespace tcosim::study
