#include "tcosim/system/deployment/deployment.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/system/deployment/claim.hpp"
#include "tcosim/system/deployment/traffic.hpp"
#include "tcosim/system/deployment/two_pools.hpp"
#include "tcosim/system/inference/inference.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

constexpr double clearly_slower = 0.9;

/// The job in each of its formats, the narrowest first.
std::vector<SharedJob> in_each_format(const workload::Job& job) {
  // The caller keeps its own job alive.
  if (job.formats.size() < 2) return {SharedJob(SharedJob{}, &job)};
  std::vector<SharedJob> jobs;
  jobs.reserve(job.formats.size());
  for (const workload::NumberFormat& format : job.formats)
    jobs.push_back(std::make_shared<workload::Job>(job.in_format(format)));
  std::ranges::stable_sort(jobs, {}, [](const SharedJob& each) { return bits_of(each->matmul_type()); });
  return jobs;
}

/// Collects the contenders of each number format and each arrangement of pools.
class Contenders {
 public:
  explicit Contenders(Scrutiny scrutiny)
      : scrutiny_(scrutiny),
        detail_(scrutiny == Scrutiny::Sketched ? Detail::Sketch : Detail::Interpolated) {}

  void add(const SharedJob& job, const Devices& devices) {
    Feasible<std::vector<Deployment>> found =
        devices.size() > 1 ? shortlist_two_pools(job, devices, detail_) : shortlist(job, devices[0]);
    if (!found) return refuse(found.why());
    if (job->searches_load()) {
      std::ranges::move(*found, std::back_inserter(all_));
    } else if (auto why = carry_given_load(*job, *found)) {
      refuse(*why);
    } else if (const std::int64_t chips = found->front().chips();
               chips > job->workload.max_chips.value_or(chips)) {
      refuse_size(chips, job->workload.max_chips.value_or(chips));
    } else {
      all_.push_back(std::move(found->front()));
    }
  }

  /// Whether a job's format is clearly slower on the best plan so far than a narrower one that the chip
  /// multiplies natively. It also takes more memory, so no other plan will make up for that.
  bool outclass(const SharedJob& wider) const {
    if (all_.empty() || !wider->searches_load()) return false;
    const Pool& best = std::ranges::max_element(all_, {}, &Deployment::perf_per_chip)->pools.back();
    const ElementType narrow = best.job->matmul_type();
    if (bits_of(narrow) >= bits_of(wider->matmul_type()) ||
        !best.device->description.chip.compute.core.matrix.supports(narrow))
      return false;
    workload::Mesh plan = best.outcome.plan;
    plan.data = 1;
    const auto sketch = [&](const workload::Job& job) {
      return serve_steadily(job, plan, best.device->runner, best.role, {.detail = Detail::Sketch});
    };
    const Feasible<Outcome> own = sketch(*best.job);
    const Feasible<Outcome> other = sketch(best.job->in_format(wider->formats[0]));
    return own &&
           (other ? other->perf < own->perf * clearly_slower : other.why().obstacle == Obstacle::Target);
  }

  Feasible<Deployment> choose(const workload::Job& job) {
    if (why_ && all_.empty()) return *why_;
    if (!job.searches_load() || (scrutiny_ != Scrutiny::Replayed && !job.workload.serving().simulate))
      return std::move(*smallest_of_the_best(all_, &Deployment::chips, &Deployment::perf_per_chip));
    std::ranges::stable_sort(all_, std::greater{}, &Deployment::perf_per_chip);
    return bear_out(job, std::move(all_));
  }

 private:
  Feasible<std::vector<Deployment>> shortlist(const SharedJob& job,
                                              const std::shared_ptr<const Device>& device) const {
    Feasible<std::vector<Pool>> pools = shortlist_pools(job, device, Role::Both, detail_);
    if (!pools) return pools.why();
    std::vector<Deployment> deployments;
    for (Pool& pool : *pools) deployments.push_back({{std::move(pool)}});
    return deployments;
  }

  /// Replays the first of a shortlist if its load needs that, and leaves there the leanest that carries it.
  static std::optional<Infeasible> carry_given_load(const workload::Job& job,
                                                    std::vector<Deployment>& shortlist) {
    Deployment& first = shortlist.front();
    if (job.workload.kind() == workload::TaskKind::Serve && first.outcome().simulated == 0 &&
        (job.has_given_load() || job.workload.serving().simulate ||
         replays_clients(job, first.outcome().plan)))
      return run_traffic(job, first, std::span(shortlist).subspan(1));
    return std::nullopt;
  }

  /// The first reason is that of one pool, which is the simplest to understand.
  void refuse(const Infeasible& why) {
    if (!why_) why_ = why;
  }

  /// The load could be carried, so the fewest chips that do are the most useful reason.
  void refuse_size(std::int64_t chips, std::int64_t most) {
    fewest_too_many_ = std::min(fewest_too_many_, chips);
    why_ = {Obstacle::Target, fmt::format("this load needs {} chips, but 'max_chips' is {}",
                                          with_commas(fewest_too_many_), with_commas(most))};
  }

  Scrutiny scrutiny_;
  Detail detail_;
  std::vector<Deployment> all_;
  std::optional<Infeasible> why_;
  std::int64_t fewest_too_many_ = INT64_MAX;
};

}  // namespace

std::int64_t Deployment::chips() const {
  std::int64_t all = 0;
  for (const Pool& pool : pools) all += pool.outcome.plan.chips();
  return all;
}

std::vector<const hardware::ChipDescription*> pool_chips(const workload::Job& job) {
  if (!job.workload.is_disaggregated()) return {nullptr};
  return {job.prefill_chip ? &*job.prefill_chip : nullptr, job.decode_chip ? &*job.decode_chip : nullptr};
}

std::optional<double> simulated_share(const engine::Software& software, const hardware::Chip& chip) {
  if (software.maturity) return software.maturity;
  return engine::SuitedSoftware(&software, chip).runs_matmuls() ? std::nullopt : std::optional(1.0);
}

Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const Workspace& workspace) {
  Devices devices;
  for (const hardware::ChipDescription* other : pool_chips(job)) {
    const hardware::ChipDescription& own = other != nullptr ? *other : design;
    hardware::Silicon silicon(own);
    const hardware::Maturity& maturity = own.chip.commercial.maturity;
    const double simulated =
        simulated_share(*job.software, own.chip)
            .value_or(maturity.shipped.value_or(silicon.materials.technology.maturity.ceiling));
    const double share = maturity.share.value_or(job.software->maturity ? maturity.shipped.value_or(1) : 1);
    devices.push_back(
        std::make_shared<Device>(own, std::move(silicon), job, std::min(1.0, share / simulated), workspace));
  }
  return devices;
}

Feasible<Deployment> deploy(const workload::Job& job, const Devices& devices, Scrutiny scrutiny) {
  Contenders contenders(scrutiny);
  for (const SharedJob& each : in_each_format(job)) {
    if (contenders.outclass(each)) continue;
    contenders.add(each, devices);
    if (job.workload.kind() == workload::TaskKind::Serve && job.workload.serving().searches_pools)
      contenders.add(each, {devices[0], devices[0]});
  }
  return contenders.choose(job);
}

Feasible<std::vector<Deployment>> deploy_in_turns(std::span<const workload::Job> jobs,
                                                  std::span<const Devices> devices) {
  std::vector<Deployment> deployments;
  std::vector<const GraphRunner*> runners;
  for (const Devices& own : devices) {
    deployments.push_back({{{Role::Both, own[0], SharedJob(SharedJob{}, &jobs[deployments.size()])}}});
    runners.push_back(&own[0]->runner);
  }
  Feasible<std::vector<Outcome>> outcomes = infer_in_turns(jobs, runners);
  if (!outcomes) return outcomes.why();
  for (std::size_t i = 0; i < jobs.size(); ++i) deployments[i].pools[0].outcome = std::move((*outcomes)[i]);
  return deployments;
}

}  // namespace tcosim::system
