#include "tcosim/system/plan_search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::int64_t most_searched_chips = 4096;
constexpr std::int64_t most_tensor = 64;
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
  PlanSearch(const Job& job, const Chip& chip, const PlanEvaluator& evaluate)
      : job_(job), chip_(chip), evaluate_(evaluate) {}

  Outcome run() {
    const Workload& pins = job_.workload;
    if (pins.chips > 0) {
      try_size(pins.chips, true);
    } else {
      const std::int64_t stage = std::max({pins.tensor_parallel, pins.expert_parallel, std::int64_t{1}});
      grow(stage * std::max<std::int64_t>(pins.pipeline_parallel, 1));
    }
    if (best_) return std::move(*best_);
    refuse();
  }

  Outcome refine(const PlanEvaluator& evaluate) {
    std::ranges::stable_sort(found_, std::greater{}, &std::pair<double, Parallelism>::first);
    best_.reset();
    double error = least_sketch_error;
    for (std::size_t rank = 0; rank < found_.size(); ++rank) {
      const auto& [sketched, plan] = found_[rank];
      if (best_ && (rank >= finalists || sketched < worth_of(*best_) * (1 - error))) break;
      error = std::clamp(3 * std::abs(consider(plan, evaluate) / sketched - 1), error, most_sketch_error);
    }
    if (!best_) refuse();
    return std::move(*best_);
  }

 private:
  [[noreturn]] void refuse() const {
    if (!miss_.empty()) throw Infeasible(obstacle_, miss_);
    if (!overflow_.empty()) throw Infeasible(Obstacle::Memory, overflow_);
    throw Infeasible(Obstacle::Plan, fmt::format("no plan for {} keeps these pins", job_.model.name));
  }

  static double worth_of(const Outcome& outcome) {
    const auto chips = static_cast<double>(outcome.plan.chips());
    return outcome.perf / chips / std::pow(least_doubling_gain, std::log2(chips));
  }

  void grow(std::int64_t chips) {
    for (int misses = 0, setbacks = 0; misses < most_misses; chips *= 2) {
      const double before = best_ ? worth_of(*best_) : 0;
      try_size(chips, job_.workload.task == Task::Train);
      if (chips >= most_searched_chips || (best_ && !job_.model.transformer)) return;
      if (!best_) {
        misses += miss_.empty() ? 0 : 1;
        continue;
      }
      // Where a given load takes several copies, rounding their number can hide a gain for one size.
      const bool is_rounded = job_.workload.task == Task::Serve && best_->plan.data > 1;
      if (worth_of(*best_) <= before && ++setbacks > (is_rounded ? 1 : 0)) return;
    }
  }

  /// Returns what the plan is worth, or 0 if it is infeasible.
  double consider(const Parallelism& plan, const PlanEvaluator& evaluate) {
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
      if (miss_.empty()) std::tie(miss_, obstacle_) = std::pair{reason.what(), reason.obstacle};
    }
    return 0;
  }

  void try_size(std::int64_t chips, bool copies) {
    for (const Parallelism& plan : plans_for(job_, chip_, chips, copies))
      if (const double worth = consider(plan, evaluate_); worth > 0) found_.emplace_back(worth, plan);
  }

  const Job& job_;
  const Chip& chip_;
  const PlanEvaluator& evaluate_;
  std::optional<Outcome> best_;
  std::vector<std::pair<double, Parallelism>> found_;
  /// The nearest miss of a target, or else any other reason.
  std::string miss_;
  Obstacle obstacle_ = Obstacle::Plan;
  double least_excess_ = HUGE_VAL;
  std::string overflow_;
};

}  // namespace

std::vector<Parallelism> plans_for(const Job& job, const Chip& chip, std::int64_t chips, bool copies) {
  const Workload& pins = job.workload;
  const Transformer* shape = job.model.transformer.get();
  const std::int64_t experts = shape == nullptr ? 0 : shape->experts();
  // Matrices are not split across the network, unless there is nothing else.
  const std::int64_t reach =
      shape == nullptr ? 1 : std::min(most_tensor, std::max(chip.link_domain(), chip.host.chips));
  std::vector<Parallelism> plans;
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
        const Parallelism plan{tensor, expert, stages, stage / std::max(tensor, expert)};
        if (copies || plan.data == 1) plans.push_back(plan);
      }
    }
  }
  return plans;
}

Outcome search_plans(const Job& job, const Chip& chip, const PlanEvaluator& evaluate,
                     const PlanEvaluator& sketch) {
  PlanSearch search(job, chip, sketch ? sketch : evaluate);
  Outcome best = search.run();
  return sketch ? search.refine(evaluate) : best;
}

double normal_quantile(double quantile) {
  double z = 0;
  for (int step = 0; step < 16; ++step)
    z += (std::erfc(z / std::numbers::sqrt2) / 2 - (1 - quantile)) * std::exp(z * z / 2) *
         std::sqrt(2 * std::numbers::pi);
  return z;
}

double largest_within(double low, double high, double precision,
                      const std::function<double(double)>& strain) {
  double above = strain(high);
  if (above <= 1) return high;
  double below = strain(low);
  // Strain is nearly linear, so interpolation finds the edge in a few steps. Every third step halves the
  // range, in case it is not.
  for (int step = 1; high - low > (precision > 0 ? precision * low : 1); ++step) {
    const double margin = precision > 0 ? precision * low / 2 : 1;
    double middle =
        step % 3 == 0 ? std::sqrt(low * high) : low + (high - low) * (1 - below) / (above - below);
    middle = std::clamp(precision > 0 ? middle : std::round(middle), low + margin, high - margin);
    const double found = strain(middle);
    (found <= 1 ? low : high) = middle;
    (found <= 1 ? below : above) = found;
  }
  return low;
}

}  // namespace tcosim
