#pragma once

#include <memory>

#include "tcosim/study/tco/ownership.hpp"
#include "tcosim/system/deployment/rerun.hpp"

// Runs or prices a single chip, outside any ranking.

namespace tcosim::study {

/// A chip and a workload as typed in flags or Python keyword arguments. Empty means not given.
struct TypedInputs {
  std::string chip;
  /// Each is `key=value`, or several with commas between them.
  std::vector<std::string> changes;
  std::string model;
  std::string task;
  std::string chips;
  std::string dtype;
  std::string software;
  std::vector<std::string> arguments;

  hardware::ChipDescription design() const;
  Settings workload() const;
};

/// One workload on the best plan for one kind of chip. `deployment` points into `job`.
struct WorkloadRun {
  workload::Job job;
  system::Deployment deployment;
  /// Set only if the operators were also run on the detailed engine.
  std::optional<system::Reruns> reruns;
};

enum class EngineKind : std::uint8_t { Fast, Detailed };
constexpr auto names_of(EngineKind /*unused*/) { return name_list("fast", "detailed"); }

Feasible<std::unique_ptr<const WorkloadRun>> run_workload(const TypedInputs& inputs, EngineKind engine,
                                                          const engine::SimulationProgress& progress = {});

/// What one chip costs to own at the datacenter's usual load, with the formula of each line.
struct CostSheet {
  hardware::ChipDescription description;
  Datacenter datacenter;
  hardware::Silicon silicon{description};
  ChipCost chip_cost{description, silicon};
  Usage usage = usual_usage(chip_cost, datacenter);
  CostFormulas formulas;
  Ownership own = cost_to_own(chip_cost, datacenter, usage, &formulas);
};

/// Uses the default datacenter if `datacenter` is empty.
Feasible<CostSheet> cost_sheet(const TypedInputs& inputs, const std::string& datacenter);

}  // namespace tcosim::study
