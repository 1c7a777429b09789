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
/// Sizes that fit, and miss their targets all the same, before the search gives up.
constexpr int most_misses = 5;
/// Up to so many of the best sketches are evaluated in full.
constexpr std::size_t finalists = 3;
/// A sketch is taken to be too low by at most three times the errors seen so far, within these limits.
constexpr double least_sketch_error = 0.05;
constexpr double most_sketch_error = 0.12;

std::vector<std::int64_t> choices(std::int64_t pinned, std::int64_t whole, std::int64_t most) {
  if (pinned > 0) return whole % pinned == 0 ? std::vector{pinned} : std::vector<std::int64_t>{};
  std::vector<std::int64_t> divisors;
  for (std::int64_t part = 1; part <= std::min(whole, most); ++part)
    if (whole % part == 0) divisors.push_back(part);
  return divisors;
}

class PlanSearch {
 public:
  PlanSearch(const workload::Job& job, const hardware::Chip& chip, const PlanTrials& trials)
      : job_(job), chip_(chip), trials_(trials) {}

  Outcome run() {
    const workload::Workload& pins = job_.workload;
    if (pins.chips > 0) {
      try_size(pins.chips, true);
    } else {
      grow(least_chips());
    }
    if (best_) return std::move(*best_);
    refuse();
  }

  Outcome refine() {
    std::ranges::stable_sort(found_, std::greater{}, &std::pair<double, workload::Parallelism>::first);
    best_.reset();
    double error = least_sketch_error;
    for (std::size_t rank = 0; rank < found_.size(); ++rank) {
      const auto& [sketched, plan] = found_[rank];
      if (best_ && (rank >= finalists || sketched < worth_of(*best_) * (1 - error))) break;
      error =
          std::clamp(3 * std::abs(consider(plan, trials_.evaluate) / sketched - 1), error, most_sketch_error);
    }
    if (!best_) refuse();
    return std::move(*best_);
  }

 private:
  /// The chips of one replica that keeps the pins. Every plan has a multiple of them.
  std::int64_t least_chips() const {
    const workload::Workload& pins = job_.workload;
    return std::max({pins.tensor_parallel, pins.expert_parallel, std::int64_t{1}}) *
           std::max<std::int64_t>(pins.pipeline_parallel, 1);
  }

  [[noreturn]] void refuse() const {
    if (!miss_.empty()) throw Infeasible(obstacle_, miss_);
    if (!overflow_.empty())
      throw Infeasible(Obstacle::Memory, overflow_ + (job_.workload.chips > 0 ? remedy() : ""));
    if (!unformed_.empty()) throw Infeasible(Obstacle::Plan, unformed_);
    throw Infeasible(Obstacle::Plan, fmt::format("no plan for {} keeps these pins", job_.model.name));
  }

  /// A plan for so many chips that has room for the model, if there is one.
  std::optional<workload::Parallelism> roomy_plan(std::int64_t chips) const {
    for (const workload::Parallelism& plan : plans_for(job_, chip_, chips, true)) {
      try {
        trials_.check_room(plan);
        return plan;
      } catch (const Infeasible&) {
        continue;
      }
    }
    return std::nullopt;
  }

  /// Words on the fewest chips that have room, for pinned chips that have not.
  std::string remedy() const {
    const std::int64_t pinned = job_.workload.chips;
    const std::int64_t unit = least_chips();
    const std::int64_t most = std::min(workload::chip_limit, std::max(most_searched_chips, 16 * pinned));
    std::int64_t enough = unit;
    while (enough <= most && (enough <= pinned || !roomy_plan(enough))) enough *= 2;
    if (enough > most) return fmt::format("; no plan for up to {} chips has room either", with_commas(most));
    const std::int64_t step = unit * std::max<std::int64_t>(1, enough / unit / most_counts_tried);
    for (std::int64_t chips = std::max(pinned, enough / 2) / step * step + step;; chips += step)
      if (const std::optional<workload::Parallelism> plan = roomy_plan(chips))
        return fmt::format("; the fewest that have room are {}", describe(*plan));
  }

  static double worth_of(const Outcome& outcome) {
    const auto chips = static_cast<double>(outcome.plan.chips());
    return outcome.perf / chips / std::pow(least_doubling_gain, std::log2(chips));
  }

  void grow(std::int64_t chips) {
    for (int misses = 0, setbacks = 0; misses < most_misses; chips *= 2) {
      const double before = best_ ? worth_of(*best_) : 0;
      try_size(chips, job_.workload.task == workload::Task::Train);
      if (chips >= most_searched_chips || (best_ && !job_.model.transformer)) return;
      if (!best_) {
        misses += miss_.empty() ? 0 : 1;
        continue;
      }
      // Where a given load takes several copies, rounding their number can hide a gain for one size.
      const bool is_rounded = job_.workload.task == workload::Task::Serve && best_->plan.data > 1;
      if (worth_of(*best_) <= before && ++setbacks > (is_rounded ? 1 : 0)) return;
    }
  }

  /// Returns what the plan is worth, or 0 if it is infeasible.
  double consider(const workload::Parallelism& plan, const PlanEvaluator& evaluate) {
    try {
      Outcome outcome = evaluate(plan);
      const double worth = worth_of(outcome);
      if (!best_ || worth > worth_of(*best_)) best_ = std::move(outcome);
      return worth;
    } catch (const OutOfMemory& reason) {
      if (plan.data == 1 || overflow_.empty()) overflow_ = reason.what();
    } catch (const TargetMissed& reason) {
      if (reason.excess < least_excess_)
        std::tie(miss_, obstacle_, least_excess_) = std::tuple{reason.what(), reason.obstacle, reason.excess};
    } catch (const Infeasible& reason) {
      if (reason.obstacle == Obstacle::Plan) {
        if (unformed_.empty()) unformed_ = reason.what();
      } else if (miss_.empty()) {
        std::tie(miss_, obstacle_) = std::pair{reason.what(), reason.obstacle};
      }
    }
    return 0;
  }

  void try_size(std::int64_t chips, bool copies) {
    for (const workload::Parallelism& plan : plans_for(job_, chip_, chips, copies))
      if (const double worth = consider(plan, trials_.sketch ? trials_.sketch : trials_.evaluate); worth > 0)
        found_.emplace_back(worth, plan);
  }

  const workload::Job& job_;
  const hardware::Chip& chip_;
  const PlanTrials& trials_;
  std::optional<Outcome> best_;
  std::vector<std::pair<double, workload::Parallelism>> found_;
  /// The nearest miss of a target, or else any other reason.
  std::string miss_;
  Obstacle obstacle_ = Obstacle::Plan;
  double least_excess_ = HUGE_VAL;
  std::string overflow_;
  /// Why the first plan that does not suit the job at all does not.
  std::string unformed_;
};

}  // namespace

std::vector<workload::Parallelism> plans_for(const workload::Job& job, const hardware::Chip& chip,
                                             std::int64_t chips, bool copies) {
  const workload::Workload& pins = job.workload;
  const workload::Transformer* shape = job.model.transformer.get();
  const std::int64_t experts = shape == nullptr ? 0 : shape->experts();
  // Matrices are not split across the network, unless there is nothing else.
  const std::int64_t reach =
      shape == nullptr ? 1 : std::min(most_tensor, std::max(chip.link_domain(), chip.host.chips));
  std::vector<workload::Parallelism> plans;
  for (const std::int64_t tensor : choices(pins.tensor_parallel, chips, reach)) {
    if (pins.tensor_parallel == 0 && tensor > 1 && !shape->heads_divide_by(tensor)) continue;
    for (const std::int64_t stages : choices(pins.pipeline_parallel, chips / tensor,
                                             shape == nullptr ? 64 : shape->layers() / pins.interleave)) {
      const std::int64_t stage = chips / stages;
      for (const std::int64_t expert :
           choices(pins.expert_parallel, stage, std::max<std::int64_t>(experts, 1))) {
        // Within a group, experts are either all split or all whole.
        const bool is_partial =
            expert > 1 && expert < tensor && expert < experts && pins.expert_parallel == 0;
        if (is_partial || (expert % tensor != 0 && tensor % expert != 0)) continue;
        const workload::Parallelism plan{tensor, expert, stages, stage / std::max(tensor, expert)};
        if (copies || plan.data == 1) plans.push_back(plan);
      }
    }
  }
  return plans;
}

Outcome search_plans(const workload::Job& job, const hardware::Chip& chip, const PlanTrials& trials) {
  PlanSearch search(job, chip, trials);
  Outcome best = search.run();
  return trials.sketch ? search.refine() : best;
}

}  // namespace tcosim::system
