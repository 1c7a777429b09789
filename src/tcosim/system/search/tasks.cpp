#include "tcosim/system/search/tasks.hpp"

#include "tcosim/support/base/overloaded.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/serving/serving.hpp"
#include "tcosim/system/training/training.hpp"

namespace tcosim::system {

Feasible<Outcome> run_task(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner,
                           Role role, ArrivalPattern loop) {
  return std::visit(
      Overloaded{[&](const workload::Serving&) { return serve_steadily(job, plan, runner, role, loop); },
                 [&](const workload::Inference&) { return infer(job, plan, runner); },
                 [&](const workload::Training&) { return TrainingSearch(job, runner).run(plan); }},
      job.workload.task);
}

std::optional<Infeasible> check_fits(const workload::Job& job, const workload::Mesh& plan,
                                     const GraphRunner& runner, Role role) {
  return std::visit(
      Overloaded{[&](const workload::Serving&) { return check_serving_fits(job, plan, runner, role); },
                 [&](const workload::Inference&) { return check_inference_fits(job, plan, runner); },
                 [&](const workload::Training&) { return TrainingSearch(job, runner).check_fits(plan); }},
      job.workload.task);
}

}  // namespace tcosim::system
