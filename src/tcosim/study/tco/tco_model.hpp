#pragma once

#include <deque>

#include "tcosim/study/tco/cost_assumptions.hpp"
#include "tcosim/study/tco/ownership.hpp"
#include "tcosim/study/tco/performance.hpp"
#include "tcosim/study/tco/uncertain_input.hpp"

namespace tcosim::study {

/// What one replica delivers and costs. In a fleet it carries its share of the spares and the idle time.
struct Score {
  /// Each second, on average over its life; and the same while it works.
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

  /// Of one chip of the design.
  hardware::Payment payment = hardware::Payment::Built;
  bool is_new = false;
  Area die_area;
  Watts tdp;
  Watts mean_power;
  /// The chips that share its NRE.
  double volume = 0;
  /// Its software's share on the first day, and on average.
  double first_share = 1;
  double mean_share = 1;

  double perf_per_tco() const { return perf / tco.value; }
};

/// What a score's costs are made of, for one replica.
struct CostLines {
  EnumArray<CapexLine, Dollars> capex;
  EnumArray<OpexLine, Dollars> yearly;
  /// What making its chips costs, whoever makes them.
  Dollars die;
  Dollars memory;
  Dollars packaging;
  /// What the timeline does to the design's speed.
  double ageing = 1;
};

/// Prices a design's performance on some jobs. It holds copies of all the figures that go into that, so a
/// caller can change them and ask again, with no new simulation and no allocation.
class TcoModel {
 public:
  /// Several jobs make a mix, whose `perf` is the multiple of their weights that is served. The design and
  /// the jobs must outlive it.
  TcoModel(CostAssumptions costs, const hardware::ChipDescription& design, std::span<const Performance> jobs);
  TcoModel(const TcoModel&) = delete;
  TcoModel& operator=(const TcoModel&) = delete;

  Score evaluate();
  CostLines lines();
  /// Of one job, in the fleet that was last appraised.
  double replicas_of(std::size_t job) const { return services_[job].replicas; }

  /// Every figure that has a range. They point into this object.
  std::vector<UncertainInput> inputs();
  ChipCost& design() { return holdings_.front().chip_cost; }
  Datacenter& datacenter() { return costs_.datacenter; }
  /// Spreads the design's NRE over this many chips, whatever the fleet; with none, as the study says.
  void pin_volume(std::optional<double> volume) { pinned_volume_ = volume; }

 private:
  /// A kind of chip; the first is the design.
  struct ChipHolding {
    const hardware::ChipDescription* description;
    ChipCost chip_cost;
    Watts simulated_tdp;
    /// Chips at work on average, and their power.
    double working = 0;
    Watts power;
  };

  /// A pool of a job.
  struct Use {
    const Performance::Chips* chips;
    std::size_t job;
    std::size_t holding;
    double simulated_share;
    /// Real over simulated time: the error of the chip that it descends from, and what its changes add.
    EnumArray<Limiter, double> inherited_error{{1, 1, 1}};
    EnumArray<Limiter, double> added_error{{1, 1, 1}};
    Watts power;
  };

  std::size_t holding_for(const hardware::ChipDescription& description);
  void age(Use& use, Score& score);
  Usage usage_of(std::size_t holding) const;
  void add_costs(std::size_t holding, Score& score) const;
  void add_time_inputs(Use& use, std::vector<UncertainInput>& inputs) const;

  CostAssumptions costs_;
  std::span<const Performance> jobs_;
  std::deque<ChipHolding> holdings_;
  std::vector<Use> uses_;
  std::vector<Service> services_;
  std::vector<Stock> stocks_;
  std::optional<double> pinned_volume_;
};

}  // namespace tcosim::study
