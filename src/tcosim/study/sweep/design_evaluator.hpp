#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/design_simulator.hpp"

namespace tcosim::study {

/// Whether a study's designs are first only sketched. It must be large, and rank by one searched load alone,
/// since a mix's parts, a fleet's rounding and uncertainty's draws can all lift a design from far behind.
bool is_sketched_first(const Study& study);

/// Checks, simulates and prices a study's designs, one at a time. Each thread needs its own evaluator.
class DesignEvaluator {
 public:
  /// `study` and `store` must outlive the evaluator.
  DesignEvaluator(const Study& study, ResultStore& store, std::shared_ptr<system::KernelCache> cache);

  /// The result does not depend on earlier calls, or on what the store holds.
  DesignResult evaluate(DesignId id, system::Scrutiny scrutiny = system::Scrutiny::Screened);
  /// Simulates a feasible design with its kernels at another speed, and adds that to its `other_speeds`.
  void add_speed(DesignResult& result, double kernel_speed);
  /// How many new simulation results this evaluator has added to the store. Only a design's first counts.
  std::size_t simulated() const { return simulated_; }

 private:
  /// A design, ready to simulate.
  struct Subject {
    Subject(const Study& study, hardware::ChipDescription described);

    hardware::ChipDescription design;
    hardware::Silicon silicon;
    ChipCost chip_cost;
    Digest key;
  };

  /// The key of the simulation that each of the study's designs gets.
  Digest first_key(const Subject& subject) const;
  SimulationResult find_or_run(const Subject& subject, const Digest& key,
                               const std::function<SimulationResult()>& run);
  SimulationResult simulate(const Subject& subject, const Trial& trial);
  /// Fills in the rest of a result whose design is within all limits.
  DesignResult priced(DesignResult result, const Subject& subject, std::span<const Performance> screened);
  /// Separate runs would not train one model. A larger run is slower and so needs more chips, until its size
  /// settles.
  DesignResult priced_as_one_run(DesignResult result, const Subject& subject,
                                 std::span<const Performance> screened);
  /// What a result's fleet makes of `Trial::chips`; empty if it changes none.
  std::vector<std::int64_t> bounds_for_demand(const Subject& subject, const DesignResult& result) const;
  /// Each job's throughput for each chip at another speed of the kernels, over that in `screened`.
  std::vector<double> gains_at(const Subject& subject, std::span<const Performance> screened,
                               double kernel_speed);
  /// The other speeds that a design's life and the study's uncertainty reach, where they would move its load.
  std::vector<double> speeds_to_try(const Subject& subject, std::span<const Performance> screened) const;

  const Study& study_;

  ResultStore& store_;
  system::Workspace workspace_;
  std::size_t simulated_ = 0;
};

}  // namespace tcosim::study
