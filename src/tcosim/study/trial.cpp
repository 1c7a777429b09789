#include "tcosim/study/trial.hpp"

#include <fmt/format.h>

namespace tcosim {

Trial::Trial(const Study& study, const ChipDescription& design, const KernelLibrary& library)
    : study_(study) {
  for (const Job& job : study.jobs) sites_.push_back(sites_for(job, design, library));
}

void Trial::prepare(std::size_t job, double software) {
  const Job& work = study_.jobs[job];
  const Sites& sites = sites_[job];
  for (std::size_t pool = 0; pool < sites.size(); ++pool) {
    auto& [description, silicon, runner] = *sites[pool];
    const bool is_other = (pool + 1 < sites.size() ? work.prefill_chip : work.decode_chip).has_value();
    if (is_other) check_ownable(description, study_.economy.datacenter);
    silicon.machine.software_share =
        software_share(Asset(description, silicon), work.software != nullptr).first *
        (is_other ? 1 : software);
  }
}

Measured Trial::run(double software) {
  if (study_.shares_chips && study_.jobs.size() > 1) return run_in_turns(software);
  Measured measured;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    const Job& job = study_.jobs[i];
    std::optional<Performance> part;
    try {
      prepare(i, software);
      part = measured.whole.emplace_back(performance_of(job, deploy(job, sites_[i])));
    } catch (const Infeasible& infeasible) {
      const std::string which = study_.jobs.size() > 1 ? fmt::format("for {}, ", job.workload.name) : "";
      if (measured.reason.empty()) measured.reason = which + infeasible.what();
    }
    if (study_.jobs.size() > 1) measured.parts.push_back(std::move(part));
  }
  if (!measured.reason.empty()) measured.whole.clear();
  return measured;
}

Confirmation Trial::confirm() {
  const bool takes_turns = study_.shares_chips && study_.jobs.size() > 1;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) prepare(i, 1);
  std::vector<Deployment> deployments =
      takes_turns ? deploy_in_turns(study_.jobs, sites_) : std::vector<Deployment>{};
  Confirmation sum{0, 0};
  double chips = 0;
  for (std::size_t i = 0; i < study_.jobs.size(); ++i) {
    if (!takes_turns) deployments.push_back(deploy(study_.jobs[i], sites_[i]));
    const Outcome& whole = deployments[i].outcome();
    for (const Pool& pool : deployments[i].pools) {
      const double own = takes_turns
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
    return {.reason = infeasible.what()};
  }
}

}  // namespace tcosim
