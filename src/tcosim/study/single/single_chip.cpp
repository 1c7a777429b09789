#include "tcosim/study/single/single_chip.hpp"

namespace tcosim::study {

hardware::ChipDescription TypedInputs::design() const {
  return hardware::load_chip({chip, {"--chip"}}).with(parse_assignments(changes, "--set"));
}

Settings TypedInputs::workload() const {
  Settings settings = parse_assignments(arguments, "--arg");
  settings.push_back(flag_setting("model", model));
  for (const auto& [name, value] :
       {std::pair{"task", task}, {"chips", chips}, {"dtype", dtype}, {"software", software}})
    if (!value.empty()) settings.push_back(flag_setting(name, value));
  refuse_repeats(settings);
  return settings;
}

Feasible<std::unique_ptr<const WorkloadRun>> run_workload(const TypedInputs& inputs, EngineKind engine,
                                                          const engine::SimulationProgress& progress) {
  const hardware::ChipDescription design = inputs.design();
  auto run = std::make_unique<WorkloadRun>(workload::load_job(inputs.workload(), {}));
  Feasible<system::Deployment> deployment = system::deploy(run->job, design);
  if (!deployment) return deployment.why();
  run->deployment = std::move(*deployment);
  if (engine == EngineKind::Detailed) run->reruns = system::rerun_operators(run->deployment, progress);
  return {std::move(run)};
}

Feasible<CostSheet> cost_sheet(const TypedInputs& inputs, const std::string& datacenter) {
  CostSheet sheet{inputs.design(),
                  datacenter.empty() ? make_datacenter() : load_datacenter({datacenter, {"--datacenter"}})};
  if (auto why = check_ownable(sheet.silicon, sheet.chip_cost, sheet.datacenter)) return *why;
  return sheet;
}

}  // namespace tcosim::study
