#include "tcosim/system/search/plan_search.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tcosim::system {
namespace {

constexpr std::int64_t most_searched_chips = 4096;
constexpr std::int64_t most_tensor = 64;
/// The fewest chips that hold a model are exact up to this many, and within one part in half as many beyond.
constexpr std::int64_t most_counts_tried = 256;
/// The search gives up after this many chip counts that fit the model but miss its SLO.
constexpr int most_misses = 5;
/// Up to this many of the best sketched plans are evaluated in full.
constexpr std::size_t finalists = 3;
/// A sketch is taken to be too low by at most three times the errors seen so far, within these limits.
constexpr double least_sketch_error = 0.05;
constexpr double most_sketch_error = 0.12;

std::vector<std::int64_t> choices(std::optional<std::int64_t> pinned, std::int64_t whole, std::int64_t most) {
  if (pinned) return whole % *pinned == 0 ? std::vector{*pinned} : std::vector<std::int64_t>{};
  std::vector<std::int64_t> divisors;
  for (std::int64_t part = 1; part <= std::min(whole, most); ++part)
    if (whole % part == 0) divisors.push_back(part);
  return divisors;
}

class PlanSearch {
 public:
  PlanSearch(const workload::Job& job, const hardware::Architecture& chip, const PlanTrials& trials)
      : job_(job), chip_(chip), trials_(trials) {}

  Feasible<Outcome> run() {
    const workload::PlanPins& pins = job_.workload.pins;
    if (pins.chips) {
      try_size(*pins.chips, true);
    } else {
      grow(pins.min_chips());
    }
    if (best_) return std::move(*best_);
    return why_none();
  }

  Feasible<Outcome> refine() {
    std::ranges::stable_sort(found_, std::greater{}, &std::pair<double, workload::Mesh>::first);
    best_.reset();
    double error = least_sketch_error;
    for (std::size_t rank = 0; rank < found_.size(); ++rank) {
      const auto& [sketched, plan] = found_[rank];
      if (best_ && (rank >= finalists || sketched < worth_of(*best_) * (1 - error))) break;
      error =
          std::clamp(3 * std::abs(consider(plan, trials_.evaluate) / sketched - 1), error, most_sketch_error);
    }
    if (!best_) return why_none();
    return std::move(*best_);
  }

 private:
  Infeasible why_none() const {
    if (miss_) return {miss_->obstacle, miss_->reason};
    if (const std::optional<std::int64_t> pinned = job_.workload.pins.chips; overflow_)
      return {Obstacle::Memory, overflow_->reason + (pinned ? remedy(*pinned) : "") +
                                    (job_.model.transformer || job_.workload.pins.tensor
                                         ? ""
                                         : "; its matrices are split only if 'tensor_parallel' is given")};
    return unformed_.value_or(
        Infeasible{Obstacle::Plan, fmt::format("no plan for {} keeps these pins", job_.model.name)});
  }

  /// A plan for `chips` chips with enough memory for the model, if there is one.
  std::optional<workload::Mesh> roomy_plan(std::int64_t chips) const {
    for (const workload::Mesh& plan : plans_for(job_, chip_, chips, true))
      if (!trials_.check_fits(plan)) return plan;
    return std::nullopt;
  }

  /// For pinned chips that lack memory: the end of the message, which names the fewest that have enough.
  std::string remedy(std::int64_t pinned) const {
    const std::int64_t unit = job_.workload.pins.min_chips();
    const std::int64_t most = std::min(workload::chip_limit, std::max(most_searched_chips, 16 * pinned));
    std::int64_t enough = unit;
    while (enough <= most && (enough <= pinned || !roomy_plan(enough))) enough *= 2;
    if (enough > most) return fmt::format("; no plan for up to {} chips has room either", with_commas(most));
    const std::int64_t step = unit * std::max<std::int64_t>(1, enough / unit / most_counts_tried);
    for (std::int64_t chips = std::max(pinned, enough / 2) / step * step + step;; chips += step)
      if (const std::optional<workload::Mesh> plan = roomy_plan(chips))
        return fmt::format("; the fewest that have room are {}", describe(*plan));
  }

  static double worth_of(const Outcome& outcome) {
    const auto chips = static_cast<double>(outcome.plan.chips());
    return outcome.perf / chips / std::pow(least_doubling_gain, std::log2(chips));
  }

  /// Clients that miss a target on one replica may meet it on several.
  bool needs_replicas() const {
    return job_.workload.kind() == workload::TaskKind::Serve && job_.workload.serving().concurrency &&
           miss_ && miss_->obstacle == Obstacle::Target;
  }

  void grow(std::int64_t chips) {
    const std::int64_t most = job_.workload.max_chips.value_or(workload::chip_limit);
    for (int misses = 0, setbacks = 0; misses < most_misses && chips <= most; chips *= 2) {
      const double before = best_ ? worth_of(*best_) : 0;
      try_size(chips, job_.workload.kind() == workload::TaskKind::Train || needs_replicas());
      if (chips >= most_searched_chips || (best_ && !job_.model.transformer)) return;
      if (!best_) {
        misses += miss_ ? 1 : 0;
        continue;
      }
      // Where a given load needs several replicas, rounding their number up can hide the gain at one size.
      const bool is_rounded = job_.workload.kind() == workload::TaskKind::Serve && best_->plan.data > 1;
      if (worth_of(*best_) <= before && ++setbacks > (is_rounded ? 1 : 0))
        return spread_experts(chips * 2, most);
    }
  }

  /// Serving an MoE model gains nothing for a while as its exchange leaves a host, and may gain again once
  /// each chip has few experts to read. So past that plateau, plans with no pipeline are still tried.
  void spread_experts(std::int64_t chips, std::int64_t most) {
    if (job_.workload.kind() != workload::TaskKind::Serve || job_.workload.pins.expert) return;
    for (; chips <= std::min(most, job_.model.transformer->experts()); chips *= 2)
      for (const workload::Mesh& plan : plans_for(job_, chip_, chips, false))
        if (plan.expert == chips) try_plan(plan);
  }

  /// Returns the plan's score (`worth_of`), or 0 if it is infeasible.
  double consider(const workload::Mesh& plan, const PlanEvaluator& evaluate) {
    Feasible<Outcome> outcome = evaluate(plan);
    if (!outcome) {
      remember(outcome.why(), plan);
      return 0;
    }
    const double worth = worth_of(*outcome);
    if (!best_ || worth > worth_of(*best_)) best_ = std::move(*outcome);
    return worth;
  }

  /// Keeps the most useful reason of each kind.
  void remember(const Infeasible& why, const workload::Mesh& plan) {
    switch (why.obstacle) {
      case Obstacle::Memory:
        if (plan.data == 1 || !overflow_) overflow_ = why;
        break;
      case Obstacle::Target:
        if (!miss_ || miss_->obstacle != Obstacle::Target || why.excess < miss_->excess) miss_ = why;
        break;
      case Obstacle::Plan:
        if (!unformed_) unformed_ = why;
        break;
      default:
        if (!miss_) miss_ = why;
    }
  }

  void try_size(std::int64_t chips, bool allows_replicas) {
    for (const workload::Mesh& plan : plans_for(job_, chip_, chips, allows_replicas)) try_plan(plan);
  }

  void try_plan(const workload::Mesh& plan) {
    if (const double worth = consider(plan, trials_.sketch ? trials_.sketch : trials_.evaluate); worth > 0)
      found_.emplace_back(worth, plan);
  }

  const workload::Job& job_;
  const hardware::Architecture& chip_;
  const PlanTrials& trials_;
  std::optional<Outcome> best_;
  std::vector<std::pair<double, workload::Mesh>> found_;
  /// The nearest miss of a target, or else any other reason.
  std::optional<Infeasible> miss_;
  std::optional<Infeasible> overflow_;
  /// The reason of the first plan that does not suit the job at all.
  std::optional<Infeasible> unformed_;
};

}  // namespace

std::vector<workload::Mesh> plans_for(const workload::Job& job, const hardware::Architecture& chip,
                                      std::int64_t chips, bool allows_replicas) {
  const workload::PlanPins& pins = job.workload.pins;
  const workload::Transformer* shape = job.model.transformer.get();
  const std::int64_t experts = shape == nullptr ? 0 : shape->experts();
  // Tensor parallelism stays within a scale-up domain, or within a host if that is larger.
  const std::int64_t reach =
      shape == nullptr
          ? 1
          : std::min(most_tensor, std::max(chip.network.scale_up_domain(), chip.network.chips_per_host));
  std::vector<workload::Mesh> plans;
  for (const std::int64_t tensor : choices(pins.tensor, chips, reach)) {
    if (!pins.tensor && tensor > 1 && !shape->heads_divide_by(tensor)) continue;
    for (const std::int64_t stages :
         choices(pins.pipeline, chips / tensor,
                 shape == nullptr ? 64 : shape->layers() / job.workload.interleave())) {
      const std::int64_t stage = chips / stages;
      for (const std::int64_t expert : choices(
               pins.expert, stage,
               std::clamp<std::int64_t>(experts, 1, job.workload.max_expert_parallel.value_or(INT64_MAX)))) {
        // Within a group, experts are either all split or all whole.
        const bool is_partial = expert > 1 && expert < tensor && expert < experts && !pins.expert;
        if (is_partial || (expert % tensor != 0 && tensor % expert != 0)) continue;
        const workload::Mesh plan{tensor, expert, stages, stage / std::max(tensor, expert)};
        if (allows_replicas || plan.data == 1) plans.push_back(plan);
      }
    }
  }
  return plans;
}

Feasible<Outcome> search_plans(const workload::Job& job, const hardware::Architecture& chip,
                               const PlanTrials& trials) {
  PlanSearch search(job, chip, trials);
  Feasible<Outcome> best = search.run();
  return best && trials.sketch ? search.refine() : best;
}

}  // namespace tcosim::system
