#include "tcosim/app/html/speed_data.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/app/html/parts.hpp"
#include "tcosim/study/sweep/design_evaluator.hpp"
#include "tcosim/study/sweep/speed_curves.hpp"
#include "tcosim/support/base/significant_digits.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::app {
namespace {

/// Multiples of the target for each user's speed.
constexpr double slower_multiple = 0.5;
constexpr std::array faster_multiples{1.5, 2.0, 3.0};
/// Where no target binds, cost stays flat well past the speed that users get. These are multiples of that.
constexpr std::array unbound_multiples{2.0, 4.0, 8.0};
/// A target binds unless users get this many times its speed.
constexpr double least_slack = 1.25;

/// A trace is left out because each of its points would replay it many times.
bool can_trace(const CurveSubject& subject) {
  const std::vector<workload::Job>& jobs = subject.design.study.jobs;
  return jobs.size() == 1 && jobs[0].workload.kind() == workload::TaskKind::Serve && jobs[0].trace.empty() &&
         !jobs[0].workload.pinned_load() && subject.design.result.performances[0].tpot.tail.value > 0;
}

double speed_reached(const study::RankedDesign& design) {
  const system::Latency& tpot = design.result.performances[0].tpot;
  return 1 / (design.study.jobs[0].workload.searches_closed_loop() ? tpot.mean : tpot.tail).value;
}

double speed_ranked(const study::RankedDesign& design) {
  const std::optional<Seconds> target = design.study.jobs[0].workload.slo.tpot;
  return target ? 1 / target->value : speed_reached(design);
}

std::vector<double> speeds_around(const study::RankedDesign& design) {
  const double target = speed_ranked(design);
  const double reached = speed_reached(design);
  const bool binds = design.study.jobs[0].workload.slo.tpot && reached < least_slack * target;
  std::vector<double> speeds{to_significant_digits(slower_multiple * target, 2)};
  for (const double multiple : binds ? faster_multiples : unbound_multiples)
    speeds.push_back(to_significant_digits(multiple * (binds ? target : reached), 2));
  return speeds;
}

/// The design's cost in another study; null if it is infeasible there.
Json point_data(const study::RankedDesign& design, const study::Study& study, std::span<const double> lives,
                study::ResultStore& store) {
  const study::DesignResult result =
      study::DesignEvaluator(study, store, design.kernels).evaluate(design.result.id);
  if (!result.reason.empty()) return nullptr;
  const hardware::ChipDescription chip = design.design();
  study::TcoModel tco_model(study.costs, chip, result.performances);
  return {{"cost", 1e6 / (result.score.perf_per_tco() * study.costs.datacenter.life().value)},
          {"plan", result.performances[0].plan},
          {"terms", terms_data(tco_model, study.costs.demand, lives)}};
}

Json curve_data(const CurveSubject& subject, std::span<const double> speeds, std::span<const double> lives,
                study::ResultStore& store) {
  const study::RankedDesign& design = subject.design;
  study::Study as_ranked = design.study;
  as_ranked.uncertainty.reset();
  Json curve{{"design", subject.index},
             {"speed", speed_ranked(design)},
             {"is_target", design.study.jobs[0].workload.slo.tpot.has_value()},
             {"unreplayed", point_data(design, as_ranked, lives, store)},
             {"points", Json::array()},
             {"out_of_reach", nullptr}};
  for (const double speed : speeds) {
    Json point = point_data(design, study::at_speed(design.study, speed), lives, store);
    if (!point.is_null()) {
      point["speed"] = speed;
      curve["points"].push_back(std::move(point));
    } else if (speed > speed_ranked(design)) {
      curve["out_of_reach"] = speed;
      break;
    }
  }
  return curve;
}

}  // namespace

Json curves_data(std::span<const CurveSubject> subjects, std::span<const double> lives, int jobs,
                 study::ResultStore* store) {
  if (subjects.empty() || !std::ranges::all_of(subjects, can_trace)) return Json::array();
  const std::vector<double> speeds = speeds_around(subjects[0].design);
  std::vector<Json> curves(subjects.size());
  parallel_for(jobs, subjects.size(), [&](std::size_t i) {
    // The two sides of a what-if have no digests of their workloads, so they cannot share a store.
    std::optional<study::ResultStore> own;
    curves[i] = curve_data(subjects[i], speeds, lives, store != nullptr ? *store : own.emplace());
  });
  return curves;
}

}  // namespace tcosim::app
