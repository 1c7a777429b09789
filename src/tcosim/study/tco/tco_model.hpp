#pragma once

#include <deque>

#include "tcosim/study/tco/cost_assumptions.hpp"
#include "tcosim/study/tco/load_response.hpp"
#include "tcosim/study/tco/model_errors.hpp"
#include "tcosim/study/tco/ownership.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/study/tco/uncertain_input.hpp"

namespace tcosim::study {

/// What one replica delivers and costs. In a fleet, that includes its share of spares and idle time.
struct Score {
  /// Throughput per second, averaged over the replica's life: as delivered, and while busy.
  double perf = 0;
  double capacity = 0;
  double chips = 0;
  Dollars capex;
  Dollars yearly_opex;
  Dollars tco;
  Watts system_tdp;
  Grams embodied_carbon;
  Grams operating_carbon;
  Fleet fleet;
  engine::Bottleneck bottleneck = engine::Bottleneck::Latency;

  /// This group describes one chip of the design.
  hardware::Payment payment = hardware::Payment::Built;
  bool is_new = false;
  Area die_area;
  Watts tdp;
  Watts mean_power;
  /// The number of chips over which its NRE is amortised.
  double volume = 0;
  /// Its software's share on the first day, and averaged over its life. Like the `maturity` keys it counts
  /// from perfect code, except under real libraries, where it counts from theirs.
  double first_share = 1;
  double mean_share = 1;
  /// The factors by which its software's maturing, and the project's timeline, scale its first job's mean
  /// throughput.
  double maturing = 1;
  double ageing = 1;
  /// The share of a training run that failures and checkpoints leave.
  double goodput = 1;

  double perf_per_tco() const { return perf / tco.value; }
};

/// A `Score`'s costs line by line, for one replica.
struct CostLines {
  EnumArray<CapexLine, Dollars> capex;
  EnumArray<OpexLine, Dollars> yearly;
  /// The manufacturing cost of the replica's chips, even if they are bought or rented.
  Dollars die;
  Dollars memory;
  Dollars packaging;
};

/// Prices a design's simulated performance on some jobs. It owns copies of all its inputs, so a caller can
/// change them and evaluate again, with no new simulation and no allocation.
class TcoModel {
 public:
  /// Several jobs form a mix, whose `perf` is the multiple of their weights that is served. `design` and
  /// `jobs` must outlive the model.
  TcoModel(CostAssumptions costs, const hardware::ChipDescription& design, std::span<const Performance> jobs);
  TcoModel(const TcoModel&) = delete;
  TcoModel& operator=(const TcoModel&) = delete;

  Score evaluate();
  CostLines lines();
  /// The replicas that one job has in the fleet sized by the last `evaluate()`.
  double replicas_of(std::size_t job) const { return services_[job].replicas; }

  /// The share of those that the demand, or the power budget, would have if replicas could be split.
  double fill_of(std::size_t job) const { return services_[job].wanted / services_[job].replicas; }

  /// Every input that has an uncertainty range. Their targets point into this object.
  std::vector<UncertainInput> inputs();
  ChipCost& design() { return holdings_.front().chip_cost; }
  Datacenter& datacenter() { return costs_.datacenter; }
  /// Amortises the design's NRE over this many chips, whatever the fleet's size. `nullopt` undoes that.
  void pin_volume(std::optional<double> volume) { pinned_volume_ = volume; }
  /// Multiplies the quality of the design's kernels, throughout its life.
  void scale_software(double factor) { software_factor_ = factor; }

 private:
  /// One kind of chip in the fleet. The first is the design under study.
  struct ChipHolding {
    const hardware::ChipDescription* description;
    ChipCost chip_cost;
    Watts simulated_tdp;
    Seconds simulated_launch;
    /// The mean number of busy chips, and their total power.
    double working = 0;
    Watts power;
  };

  /// One pool of one job.
  struct Use {
    const Performance::Chips* chips;
    std::size_t job;
    std::size_t holding;
    /// Its share of the job's chips, and the quality of its kernels in the simulation.
    double weight;
    double simulated_quality;
    ModelErrors errors;

    SoftwareShare software;
    Watts power;
  };

  std::size_t holding_for(const hardware::ChipDescription& description);
  /// The time of a pool's step with kernels of this quality, over the simulated time.
  double step_time(const Use& use, double quality) const;
  void age(std::size_t job, std::span<Use> uses, Score& score);
  /// The number of chips made, which share the NRE.
  double volume_of(std::size_t holding) const;
  Usage usage_of(std::size_t holding) const;
  void add_costs(std::size_t holding, Score& score) const;

  CostAssumptions costs_;
  std::span<const Performance> jobs_;
  std::deque<ChipHolding> holdings_;
  std::vector<Use> uses_;
  std::vector<Service> services_;
  std::vector<LoadResponse> responses_;
  std::vector<ChipInventory> stocks_;
  std::optional<double> pinned_volume_;
  double software_factor_ = 1;
};

}  // namespace tcosim::study
