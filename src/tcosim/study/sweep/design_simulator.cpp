#include "tcosim/study/sweep/design_simulator.hpp"

#include <fmt/format.h>

#include "tcosim/workload/job/training_job.hpp"

namespace tcosim::study {

namespace {

bool is_resized(std::size_t job, const Trial& trial) {
  return job < trial.chips.size() && trial.chips[job] > 0;
}

}  // namespace

DesignSimulator::DesignSimulator(const Study& study, const hardware::ChipDescription& design,
                                 const hardware::Silicon& silicon, const system::Workspace& workspace,
                                 double kernel_speed)
    : study_(study), name_(design.chip.name) {
  for (const workload::Job& job : study.jobs) {
    system::Devices& devices = devices_.emplace_back();
    std::optional<Infeasible>& unownable = unownable_.emplace_back();
    for (const hardware::ChipDescription* other : system::pool_chips(job)) {
      const hardware::ChipDescription& own = other != nullptr ? *other : design;
      hardware::Silicon resolved = other != nullptr ? hardware::Silicon(own) : silicon;
      const ChipCost chip_cost(own, resolved);
      if (other != nullptr && !unownable)
        unownable = check_ownable(resolved, chip_cost, study.costs.datacenter);
      const double share = software_share(chip_cost, system::simulated_share(*job.software, own.chip)).first *
                           (other != nullptr ? 1 : kernel_speed);
      devices.push_back(std::make_shared<system::Device>(own, std::move(resolved), job, share, workspace));
    }
  }
}

Feasible<system::Deployment> DesignSimulator::deploy_job(std::size_t job, const Trial& trial) const {
  if (const std::optional<Infeasible>& why = unownable_[job]) return *why;
  if (!is_resized(job, trial)) return system::deploy(study_.jobs[job], devices_[job], trial.scrutiny);
  const auto bounded = std::make_shared<workload::Job>(study_.jobs[job]);
  if (bounded->workload.kind() == workload::TaskKind::Train) {
    *bounded = workload::on_chips(*bounded, trial.chips[job]);
  } else {
    bounded->workload.max_chips = trial.chips[job];
  }
  Feasible<system::Deployment> deployment = system::deploy(*bounded, devices_[job], trial.scrutiny);
  if (deployment)
    for (system::Pool& pool : deployment->pools)
      if (pool.job.get() == bounded.get()) pool.job = bounded;
  return deployment;
}

SimulationResult DesignSimulator::run(const Trial& trial) const {
  SimulationResult result =
      takes_turns() ? run_in_turns() : run_apart([&](std::size_t job) -> Feasible<Performance> {
        const Feasible<system::Deployment> deployment = deploy_job(job, trial);
        if (!deployment) return deployment.why();
        Performance done = performance_of(study_.jobs[job], *deployment);
        if (done.run_chips > 0 && is_resized(job, trial)) take_one_replica(done);
        return done;
      });
  if (result.infeasible) result.named_as = name_;
  return result;
}

SimulationResult DesignSimulator::run_like(std::span<const Performance> earlier) const {
  if (takes_turns()) return run_in_turns();
  return run_apart([&](std::size_t i) -> Feasible<Performance> {
    const workload::Job& whole = study_.jobs[i];
    workload::Job job = whole.formats.empty() ? whole : whole.in_format(whole.formats[earlier[i].format]);
    if (auto* serving = std::get_if<workload::Serving>(&job.workload.task)) {
      serving->searches_pools = false;
      serving->simulate &= !job.searches_load();
    }
    system::Devices devices = devices_[i];
    devices.resize(earlier[i].pools.size(), devices_[i][0]);
    const Feasible<system::Deployment> deployment = system::deploy(job, devices, system::Scrutiny::Screened);
    if (!deployment) return deployment.why();
    return performance_of(whole, *deployment);
  });
}

SimulationResult DesignSimulator::run_apart(
    const std::function<Feasible<Performance>(std::size_t)>& run_job) const {
  SimulationResult result;
  const bool is_mix = study_.jobs.size() > 1;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const workload::Job& job = study_.jobs[i];
    Feasible<Performance> done = run_job(i);
    std::optional<Performance> part;
    if (done) {
      part = result.whole.emplace_back(std::move(*done));
    } else if (!result.infeasible) {
      const std::string which = is_mix ? fmt::format("for {}, ", job.workload.name) : "";
      result.infeasible = {done.why().obstacle, which + done.why().reason};
    }
    if (is_mix) result.parts.push_back(std::move(part));
  }
  if (result.infeasible) result.whole.clear();
  return result;
}

SimulationResult DesignSimulator::run_in_turns() const {
  const Feasible<std::vector<system::Deployment>> deployments =
      system::deploy_in_turns(study_.jobs, devices_);
  if (!deployments) return {.infeasible = deployments.why()};
  std::vector<Performance> parts;
  parts.reserve(deployments->size());
  for (std::size_t i = 0; i < deployments->size(); ++i)
    parts.push_back(performance_of(study_.jobs[i], (*deployments)[i]));
  Performance whole = merge_time_shared(*deployments, parts);
  return {.whole = {std::move(whole)}, .parts = {parts.begin(), parts.end()}};
}

std::vector<system::Deployment> DesignSimulator::deployments(const Trial& trial) const {
  if (takes_turns()) return system::deploy_in_turns(study_.jobs, devices_).or_throw();
  std::vector<system::Deployment> all;
  all.reserve(devices_.size());
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) all.push_back(deploy_job(i, trial).or_throw());
  return all;
}

system::Confirmation DesignSimulator::confirm(const Trial& trial) const {
  const std::vector<system::Deployment> deployments = this->deployments(trial);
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

}  // namespace tcosim::study
