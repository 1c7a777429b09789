#pragma once

#include "tcosim/study/definition/study.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/system/search/rerun.hpp"

namespace tcosim::study {

inline constexpr std::string_view unnamed = "\x01";

/// How a design does on a study's jobs.
struct SimulationResult {
  /// What is ranked: each job, or all as one if they take turns. Empty if the design is infeasible.
  std::vector<Performance> whole;
  std::string reason;
  Obstacle obstacle = Obstacle::Plan;
  /// In a mix, each job that the design can do: one that fails a workload may still win another.
  std::vector<std::optional<Performance>> parts;
};

/// A design, ready to run a study's jobs. It keeps its kernels' times from one run to the next.
class DesignSimulator {
 public:
  /// The study and the library must outlive it.
  DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                  const engine::KernelLibrary& library);

  /// Turns to another design, and keeps up to so many bytes of what holds for that too. Its results say
  /// `unnamed` for the design's name, so that they serve any design with the same timings.
  void become(const hardware::ChipDescription& design, const hardware::Silicon& silicon,
              std::size_t kept_bytes);

  /// Targets must be met from the first day, so chips run at the share that their software has then. The
  /// design's is multiplied by `software`.
  SimulationResult run(double software = 1);
  /// One for each job, on a design that is feasible.
  std::vector<system::Deployment> deployments();
  /// For a design that is feasible. Each pool of each job counts by the chips that it needs.
  system::Confirmation confirm();

 private:
  bool takes_turns() const { return study_.shares_chips && study_.jobs.size() > 1; }
  bool is_other(std::size_t job, std::size_t pool) const;
  void prepare(std::size_t job, double software);
  SimulationResult run_in_turns(double software);

  const Study& study_;
  std::vector<system::Devices> devices_;
};

}  // namespace tcosim::study
