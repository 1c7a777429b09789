#include "tcosim/study/sweep/design_simulator.hpp"

#include <fmt/format.h>

namespace tcosim {

Trial::Trial(const Study& study, const ChipDescription& design, const KernelLibrary& library)
    : study_(study) {
  for (const Job& job : study.jobs) sites_.push_back(sites_for(job, design, library));
}

bool Trial::is_other(std::size_t job, std::size_t pool) const {
  const Job& work = study_.jobs[job];
  return (pool + 1 < sites_[job].size() ? work.prefill_chip : work.decode_chip).has_value();
}

void Trial::become(const ChipDescription& design, const Silicon& silicon, std::size_t kept_bytes) {
  for (std::size_t job = 0; job < sites_.size(); ++job) {
    for (std::size_t pool = 0; pool < sites_[job].size(); ++pool) {
      if (is_other(job, pool)) continue;
      Site& site = *sites_[job][pool];
      site.become(design, silicon, kept_bytes / (sites_.size() * sites_[job].size()));
      site.description.chip.name = site.silicon.machine.chip.name = unnamed;
    }
  }
}

void Trial::prepare(std::size_t job, double software) {
  for (std::size_t pool = 0; pool < sites_[job].size(); ++pool) {
    auto& [description, silicon, runner] = *sites_[job][pool];
    const Asset asset(description, silicon);
    if (is_other(job, pool)) check_ownable(silicon, asset, study_.economy.datacenter);
    silicon.machine.software_share =
        software_share(asset, study_.jobs[job].runs_libraries(description.chip)).first *
        (is_other(job, pool) ? 1 : software);
  }
}

Measured Trial::run(double software) {
  if (takes_turns()) return run_in_turns(software);
  Measured measured;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const Job& job = study_.jobs[i];
    std::optional<Performance> part;
    try {
      prepare(i, software);
      part = measured.whole.emplace_back(performance_of(job, deploy(job, sites_[i])));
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

std::vector<Deployment> Trial::deployments() {
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) prepare(i, 1);
  if (takes_turns()) return deploy_in_turns(study_.jobs, sites_);
  std::vector<Deployment> all;
  all.reserve(sites_.size());
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) all.push_back(deploy(study_.jobs[i], sites_[i]));
  return all;
}

Confirmation Trial::confirm() {
  const std::vector<Deployment> deployments = this->deployments();
  Confirmation sum{0, 0};
  double chips = 0;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const Outcome& whole = deployments[i].outcome();
    for (const Pool& pool : deployments[i].pools) {
      const double own = takes_turns()
                             ? whole.time.value
                             : pool.outcome.plan.chips() * study_.jobs[i].workload.weight / whole.perf;
      const auto [ratio, share] = tcosim::confirm(pool);
      sum = {sum.ratio + own * ratio, sum.share + own * share};
      chips += own;
    }
  }
  return {sum.ratio / chips, sum.share / chips};
}

Measured Trial::run_in_turns(double software) {
  try {
    for (std::size_t i = 0; i < study_.jobs.size(); ++i) prepare(i, software);
    const std::vector<Deployment> deployments = deploy_in_turns(study_.jobs, sites_);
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

}  // namespace tcosim
