#include "tcosim/study/sweep/design_simulator.hpp"

#include <fmt/format.h>

namespace tcosim::study {

DesignSimulator::DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                                 const engine::KernelLibrary& library)
    : study_(study) {
  for (const workload::Job& job : study.jobs) devices_.push_back(system::devices_for(job, design, library));
}

bool DesignSimulator::is_other(std::size_t job, std::size_t pool) const {
  const workload::Job& work = study_.jobs[job];
  return (pool + 1 < devices_[job].size() ? work.prefill_chip : work.decode_chip).has_value();
}

void DesignSimulator::become(const hardware::ChipDescription& design, const hardware::Silicon& silicon,
                             std::size_t kept_bytes) {
  for (std::size_t job = 0; job < devices_.size(); ++job) {
    for (std::size_t pool = 0; pool < devices_[job].size(); ++pool) {
      if (is_other(job, pool)) continue;
      system::Device& device = *devices_[job][pool];
      device.become(design, silicon, kept_bytes / (devices_.size() * devices_[job].size()));
      device.description.chip.name = device.silicon.machine.chip.name = unnamed;
    }
  }
}

void DesignSimulator::prepare(std::size_t job, double software) {
  for (std::size_t pool = 0; pool < devices_[job].size(); ++pool) {
    auto& [description, silicon, runner] = *devices_[job][pool];
    const ChipCost chip_cost(description, silicon);
    if (is_other(job, pool)) check_ownable(silicon, chip_cost, study_.costs.datacenter);
    silicon.machine.software_share =
        software_share(chip_cost, study_.jobs[job].runs_libraries(description.chip)).first *
        (is_other(job, pool) ? 1 : software);
  }
}

SimulationResult DesignSimulator::run(double software) {
  if (takes_turns()) return run_in_turns(software);
  SimulationResult measured;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const workload::Job& job = study_.jobs[i];
    std::optional<Performance> part;
    try {
      prepare(i, software);
      part = measured.whole.emplace_back(performance_of(job, system::deploy(job, devices_[i])));
    } catch (const Infeasible& infeasible) {
      const std::string which = study_.jobs.size() > 1 ? fmt::format("for {}, ", job.workload.name) : "";
      if (measured.reason.empty())
        std::tie(measured.reason, measured.obstacle) =
            std::pair{which + infeasible.what(), infeasible.obstacle};
    }
    if (study_.jobs.size() > 1) measured.parts.push_back(std::move(part));
  }
  if (!measured.reason.empty()) measured.whole.clear();
  return measured;
}

std::vector<system::Deployment> DesignSimulator::deployments() {
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) prepare(i, 1);
  if (takes_turns()) return system::deploy_in_turns(study_.jobs, devices_);
  std::vector<system::Deployment> all;
  all.reserve(devices_.size());
  for (std::size_t i = 0; i < study_.jobs.size(); ++i)
    all.push_back(system::deploy(study_.jobs[i], devices_[i]));
  return all;
}

system::Confirmation DesignSimulator::confirm() {
  const std::vector<system::Deployment> deployments = this->deployments();
  system::Confirmation sum{0, 0};
  double chips = 0;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const system::Outcome& whole = deployments[i].outcome();
    for (const system::Pool& pool : deployments[i].pools) {
      const double own = takes_turns()
                             ? whole.time.value
                             : pool.outcome.plan.chips() * study_.jobs[i].workload.weight / whole.perf;
      const auto [ratio, share] = system::confirm(pool);
      sum = {sum.ratio + own * ratio, sum.share + own * share};
      chips += own;
    }
  }
  return {sum.ratio / chips, sum.share / chips};
}

SimulationResult DesignSimulator::run_in_turns(double software) {
  try {
    for (std::size_t i = 0; i < study_.jobs.size(); ++i) prepare(i, software);
    const std::vector<system::Deployment> deployments = system::deploy_in_turns(study_.jobs, devices_);
    std::vector<Performance> parts;
    parts.reserve(deployments.size());
    for (std::size_t i = 0; i < deployments.size(); ++i)
      parts.push_back(performance_of(study_.jobs[i], deployments[i]));
    Performance whole = join_turns(deployments, parts);
    return {.whole = {std::move(whole)}, .parts = {parts.begin(), parts.end()}};
  } catch (const Infeasible& infeasible) {
    return {.reason = infeasible.what(), .obstacle = infeasible.obstacle};
  }
}

}  // namespace tcosim::study
