#include "tcosim/study/sweep.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "tcosim/cost/ownership.hpp"

namespace tcosim {
namespace {

void score_turns(const Study& study, const KernelLibrary& library, const ChipDescription& design,
                 DesignResult& result) {
  const std::vector<Deployment> deployments = deploy_in_turns(study.jobs, design, library);
  std::vector<Score> scores;
  scores.reserve(deployments.size());
  for (std::size_t i = 0; i < deployments.size(); ++i)
    scores.push_back(score_of(study.jobs[i], deployments[i], study.datacenter));
  result.score = turns_of(study.jobs, deployments, scores);
  result.parts.assign(scores.begin(), scores.end());
}

/// A design that fails one workload may still win another.
void score_mix(const Study& study, const KernelLibrary& library, const ChipDescription& design,
               DesignResult& result) {
  std::vector<Score> scores;
  for (const Job& job : study.jobs) {
    try {
      result.parts.emplace_back(
          scores.emplace_back(score_of(job, deploy(job, design, library), study.datacenter)));
    } catch (const Infeasible& infeasible) {
      result.parts.emplace_back();
      if (result.reason.empty())
        result.reason = fmt::format("for {}, {}", job.workload.name, infeasible.what());
    }
  }
  if (result.reason.empty()) result.score = mix_of(study.jobs, scores);
}

DesignResult evaluate(const Study& study, const KernelLibrary& library, std::size_t index) {
  auto family = study.families.begin();
  for (; index >= family->size(); ++family) index -= family->size();
  const Settings variation = family->variation(index);
  DesignResult result{family->name};
  for (const Setting& setting : variation) result.varied.emplace_back(setting.path, setting.text);
  try {
    const ChipDescription design = family->chip.with(variation);
    check_ownable(design, Silicon(design));
    if (study.jobs.size() == 1) {
      result.score = score_of(study.jobs[0], deploy(study.jobs[0], design, library), study.datacenter);
    } else {
      (study.shares_chips ? score_turns : score_mix)(study, library, design, result);
    }
  } catch (const Infeasible& infeasible) {
    result.reason = infeasible.what();
  }
  return result;
}

}  // namespace

std::string DesignResult::label() const {
  std::string text = family;
  for (const auto& [key, value] : varied) text += fmt::format(" {}={}", key, value);
  return text;
}

Ranking sweep(const Study& study, int jobs, const Progress& progress) {
  std::size_t total = 0;
  for (const DesignFamily& family : study.families) total += family.size();
  const KernelLibrary library;
  std::vector<DesignResult> results(total);
  std::mutex reporting;
  std::size_t done = 0;
  if (progress) progress(done, total);
  const int available = tbb::info::default_concurrency();
  tbb::task_arena(jobs > 0 ? std::min(jobs, available) : available).execute([&] {
    const auto each = [&](std::size_t index) {
      results[index] = evaluate(study, library, index);
      const std::scoped_lock lock(reporting);
      if (progress) progress(++done, total);
    };
    tbb::parallel_for(std::size_t{0}, total, each, tbb::simple_partitioner());
  });

  Ranking ranking{.baseline = results.front()};
  for (DesignResult& result : results)
    (result.reason.empty() ? ranking.feasible : ranking.infeasible).push_back(std::move(result));
  std::ranges::stable_sort(ranking.feasible, std::greater{},
                           [](const DesignResult& result) { return result.score.perf_per_tco(); });
  return ranking;
}

}  // namespace tcosim
