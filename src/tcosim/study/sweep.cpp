#include "tcosim/study/sweep.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "tcosim/cost/ownership.hpp"
#include "tcosim/system/serving.hpp"

namespace tcosim {
namespace {

Score score(const Study& study, const KernelLibrary& library, const ChipDescription& design) {
  const Silicon silicon(design);
  check_ownable(design, silicon);
  Mapper mapper(library, silicon.machine);
  const Serving serving = serve(study.model, study.workload, mapper);
  const Ownership own = cost_to_own(design, silicon, study.datacenter, serving.mean_power);
  return {.tokens_per_second = serving.tokens_per_second,
          .batch = serving.batch,
          .ttft = serving.ttft,
          .tpot = serving.tpot,
          .bound = serving.bound(),
          .is_bought = own.is_bought,
          .die_area = silicon.die_area,
          .tdp = silicon.machine.tdp,
          .mean_power = serving.mean_power,
          .system_tdp = own.system_tdp,
          .capex = own.capex,
          .yearly_opex = own.yearly_opex,
          .tco = own.tco,
          .trust = trust_in(design, std::nullopt, study.workload.dtype(study.model))};
}

DesignResult evaluate(const Study& study, const KernelLibrary& library, std::size_t index) {
  auto family = study.families.begin();
  for (; index >= family->size(); ++family) index -= family->size();
  const Settings variation = family->variation(index);
  DesignResult result{family->name};
  for (const Setting& setting : variation) result.varied.emplace_back(setting.path, setting.text);
  try {
    result.score = score(study, library, family->chip.with(variation));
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
