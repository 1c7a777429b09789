#include "tcosim/system/search/plan_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "tcosim/workload/job/training_job.hpp"

namespace tcosim::system {
namespace {

constexpr std::int64_t most_searched_chips = 4096;
constexpr std::int64_t most_tensor = 64;
/// The fewest tokens of a sequence that the search leaves a context-parallel rank.
constexpr std::int64_t least_trained_tokens = 256;
constexpr std::int64_t least_served_tokens = 8192;
/// The fewest chips that hold a model are exact up to this many, and within one part in half as many beyond.
constexpr std::int64_t most_counts_tried = 256;

/// A step is progress if it gains this much throughput for each chip, or leaves this share of a missed
/// latency.
constexpr double least_gain = 1.005;
constexpr double least_relief = 0.97;
/// A plan grows on if it is within this share of the best, or if its last step gained as much as it still
/// lacks.
constexpr double promising = 0.85;
/// This near the best, a plan grows once more after a step that gained nothing.
constexpr double on_plateau = 0.95;

std::vector<std::int64_t> choices(std::optional<std::int64_t> pinned, std::int64_t whole, std::int64_t most) {
  if (pinned) return whole % *pinned == 0 ? std::vector{*pinned} : std::vector<std::int64_t>{};
  std::vector<std::int64_t> divisors;
  for (std::int64_t part = 1; part <= std::min(whole, most); ++part)
    if (whole % part == 0) divisors.push_back(part);
  return divisors;
}

/// Tensor parallelism stays within a scale-up domain, or within a host if that is larger.
std::int64_t tensor_reach(const workload::Job& job, const hardware::Architecture& chip) {
  return job.model.transformer
             ? std::min(most_tensor, std::max(chip.network.scale_up_domain(), chip.network.chips_per_host))
             : 1;
}

std::int64_t experts_of(const workload::Job& job) {
  return job.model.transformer ? job.model.transformer->experts() : 0;
}

std::int64_t expert_reach(const workload::Job& job) {
  return std::clamp<std::int64_t>(experts_of(job), 1, job.workload.max_expert_parallel.value_or(INT64_MAX));
}

std::int64_t pipeline_reach(const workload::Job& job) {
  const std::int64_t runs =
      job.workload.kind() == workload::TaskKind::Train ? job.workload.training().interleave.value_or(1) : 1;
  return job.model.transformer
             ? std::min(job.model.transformer->layers(), workload::most_pipeline_chunks(job) / runs)
             : workload::most_pipeline_chunks(job);
}

/// Training splits sequences wherever that leaves enough tokens. Other work does only if they are long, and
/// so does a plan whose chips, tensor split and stages are all pinned, since that one means the rest as
/// replicas.
std::int64_t context_reach(const workload::Job& job) {
  if (!job.model.transformer || !job.model.transformer->splits_sequences()) return 1;
  const workload::PlanPins& pins = job.workload.pins;
  if (job.workload.kind() == workload::TaskKind::Train && !(pins.chips && pins.tensor && pins.pipeline))
    return std::max<std::int64_t>(1, job.sequence() / least_trained_tokens);
  const std::int64_t tokens = job.workload.kind() == workload::TaskKind::Serve
                                  ? std::llround(workload::mean_lengths(job).prompt_tokens)
                                  : job.sequence();
  return std::max<std::int64_t>(1, tokens / least_served_tokens);
}

/// Within a tensor-parallel group, experts are either all split or all whole, unless the user says otherwise.
bool splits_experts_well(const workload::Job& job, std::int64_t tensor, std::int64_t expert) {
  const bool is_partial =
      expert > 1 && expert < tensor && expert < experts_of(job) && !job.workload.pins.expert;
  return !is_partial && (expert % tensor == 0 || tensor % expert == 0);
}

bool suits_training(const workload::Job& job, const workload::Mesh& plan) {
  return job.workload.kind() != workload::TaskKind::Train ||
         (job.sequence() % plan.context == 0 &&
          (plan.pipeline % 2 == 0 ||
           job.workload.training().schedule != workload::PipelineSchedule::DualPipe));
}

class PlanSearch {
 public:
  PlanSearch(const workload::Job& job, const hardware::Architecture& chip, const PlanTrials& trials)
      : job_(job), pins_(job.workload.pins), chip_(chip), trials_(trials) {}

  Feasible<std::vector<Outcome>> run() {
    if (pins_.chips) {
      for (const workload::Mesh& plan : plans_for(job_, chip_, *pins_.chips, true)) attempt(plan);
    } else {
      walk();
      if (!trials_.is_greedy) fill_in();
    }
    if (found_.empty()) return why_none();
    std::ranges::stable_sort(found_, std::greater{}, &Outcome::perf_per_chip);
    return std::move(found_);
  }

 private:
  /// What a plan achieved; for one that is still to try, the best of the plans that it grew from.
  struct Standing {
    double worth = 0;
    /// The factor by which it misses a target.
    double miss = HUGE_VAL;
    /// Whether the step that led to it gained nothing.
    bool has_stalled = false;
  };

  Infeasible why_none() const {
    if (miss_) return {miss_->obstacle, miss_->reason};
    if (const std::optional<std::int64_t> pinned = job_.workload.pins.chips; overflow_)
      return {Obstacle::Memory, overflow_->reason + (pinned ? other_pins(*pinned) + remedy(*pinned) : "") +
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

  /// For a pinned plan of training that lacks memory: the nearest on the same chips that has enough, if any.
  std::string other_pins(std::int64_t chips) const {
    if (job_.workload.kind() != workload::TaskKind::Train) return {};
    workload::Job loose = job_;
    loose.workload.pins = {chips};
    std::vector<workload::Mesh> plans = plans_for(loose, chip_, chips, true);
    std::ranges::stable_sort(plans, {}, [&](const workload::Mesh& plan) {
      double distance = 0;
      for (const auto& [pin, size] : {std::pair{pins_.tensor, plan.tensor},
                                      {pins_.expert, plan.expert},
                                      {pins_.pipeline, plan.pipeline},
                                      {pins_.context, plan.context}})
        distance += std::abs(std::log(static_cast<double>(size) / pin.value_or(1))) * (pin ? 1 : 0.01);
      return distance;
    });
    const auto roomy = std::ranges::find_if_not(
        plans, [&](const workload::Mesh& plan) { return trials_.check_fits(plan).has_value(); });
    return roomy == plans.end() ? "" : "; the nearest plan that has room is " + describe(*roomy);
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

  bool serves() const { return job_.workload.kind() == workload::TaskKind::Serve; }

  std::int64_t most_chips() const {
    return job_.workload.max_chips.value_or(std::max(most_searched_chips, pins_.min_chips()));
  }

  void walk() {
    const workload::Mesh first{pins_.tensor.value_or(1), pins_.expert.value_or(1), pins_.pipeline.value_or(1),
                               1, pins_.context.value_or(1)};
    offer(first, {});
    if (serves())
      for (std::optional<workload::Mesh> wide = with_more_experts(first); wide;
           wide = with_more_experts(*wide))
        offer(*wide, {});
    while (!open_.empty()) {
      const auto next = open_.extract(open_.begin());
      const workload::Mesh plan = next.key().second;
      // A network that is no transformer is split only to make it fit.
      if (!job_.model.transformer && !found_.empty() && plan.chips() > found_[0].plan.chips()) return;
      grow(plan, attempt(plan), next.mapped());
    }
  }

  void grow(const workload::Mesh& plan, Standing own, const Standing& before) {
    const bool misses = own.miss < HUGE_VAL;
    if (own.worth > 0) {
      own.has_stalled = own.worth < before.worth * least_gain;
      if (trials_.is_greedy && (own.has_stalled || own.worth < best_ * on_plateau)) return;
      const bool is_rising = !own.has_stalled && (own.worth >= best_ * promising ||
                                                  own.worth * own.worth >= best_ * promising * before.worth);
      if (!is_rising && (before.has_stalled || own.worth < best_ * on_plateau)) return;
    } else if (before.worth > 0 || (misses && own.miss > before.miss * least_relief)) {
      return;
    }
    for (const std::optional<workload::Mesh>& more :
         {with_more_tensor(plan, false), with_more_tensor(plan, true), with_more_experts(plan)})
      if (more) offer(*more, own);
    // Stages add memory, but shorten no latency.
    if (!pins_.pipeline && (!misses || job_.workload.pinned_load()) && plan.pipeline < pipeline_reach(job_))
      offer({plan.tensor, plan.expert, std::min(next_stages(plan.pipeline), pipeline_reach(job_)), plan.data,
             plan.context},
            own);
    if (!pins_.context && 2 * plan.context <= context_reach(job_) &&
        (job_.workload.kind() != workload::TaskKind::Train || job_.sequence() % (2 * plan.context) == 0))
      offer({plan.tensor, plan.expert, plan.pipeline, plan.data, 2 * plan.context}, own);
    // Replicas shard the state of training, and share out clients that miss a target on one.
    if (job_.workload.kind() == workload::TaskKind::Train ||
        (misses && serves() && job_.workload.serving().concurrency))
      offer({plan.tensor, plan.expert, plan.pipeline, plan.data * 2, plan.context}, own);
  }

  /// 1, 2, 3, 4, 6, 8, 12, ...
  static std::int64_t next_stages(std::int64_t stages) {
    const auto power = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(stages));
    return stages + std::max<std::int64_t>(1, power / 2);
  }

  /// With `takes_experts`, the experts are whole and spread over the wider group.
  std::optional<workload::Mesh> with_more_tensor(workload::Mesh plan, bool takes_experts) const {
    if (pins_.tensor || (takes_experts && (pins_.expert || plan.groups() > 1))) return std::nullopt;
    while (++plan.tensor <= tensor_reach(job_, chip_)) {
      if (takes_experts) plan.expert = std::min(plan.tensor, std::max<std::int64_t>(1, experts_of(job_)));
      if (job_.model.transformer->heads_divide_by(plan.tensor) &&
          plan.expert <= std::max(expert_reach(job_), pins_.expert.value_or(1)) &&
          splits_experts_well(job_, plan.tensor, plan.expert))
        return plan;
    }
    return std::nullopt;
  }

  std::optional<workload::Mesh> with_more_experts(workload::Mesh plan) const {
    const std::int64_t most =
        std::min(expert_reach(job_), most_chips() / (plan.pipeline * plan.data * plan.context)) /
        plan.tensor * plan.tensor;
    if (pins_.expert || plan.expert >= most) return std::nullopt;
    plan.expert = plan.expert < plan.tensor ? plan.tensor : std::min(2 * plan.expert, most);
    return plan;
  }

  /// Tries the sizes next to the best plan's that the steps passed over: stages that split the layers more
  /// evenly, and expert parallelism that fills a domain or leaves fewer experts on each chip.
  void fill_in() {
    if (found_.empty() || !job_.model.transformer) return;
    const workload::Mesh best = std::ranges::max_element(found_, {}, &Outcome::perf_per_chip)->plan;
    for (std::int64_t stages = best.pipeline * 3 / 4;
         !pins_.pipeline && best.pipeline > 3 &&
         stages <= std::min(best.pipeline * 4 / 3, pipeline_reach(job_));
         ++stages)
      offer({best.tensor, best.expert, stages, best.data, best.context}, {});
    const Outcome& spread = *std::ranges::max_element(found_, {}, [](const Outcome& outcome) {
      return outcome.plan.groups() > 1 ? outcome.perf_per_chip() : 0;
    });
    if (!pins_.expert && spread.plan.groups() > 1 && spread.perf_per_chip() >= best_ * promising) {
      workload::Mesh plan = spread.plan;
      const std::int64_t width = plan.expert;
      const std::int64_t step =
          std::max(plan.tensor, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(width)) / 4);
      for (const std::int64_t expert :
           {(width - 1) / step * step, width * 3 / 4, width * 3 / 2, chip_.network.scale_up_domain()}) {
        plan.expert = expert;
        if (expert % plan.tensor == 0 && expert <= expert_reach(job_) && 2 * expert > width &&
            expert < 2 * width)
          offer(plan, {});
      }
    }
    for (const auto& [key, before] : open_) attempt(key.second);
  }

  void offer(const workload::Mesh& plan, const Standing& from) {
    if (plan.chips() > most_chips() || tried_.contains(plan)) return;
    const auto [entry, is_new] = open_.try_emplace({plan.chips(), plan}, from);
    Standing& known = entry->second;
    if (std::pair{from.worth, -from.miss} > std::pair{known.worth, -known.miss}) known = from;
  }

  Standing attempt(const workload::Mesh& plan) {
    tried_.insert(plan);
    Feasible<Outcome> outcome = trials_.evaluate(plan);
    if (!outcome) {
      remember(outcome.why(), plan);
      return {.miss = outcome.why().obstacle == Obstacle::Target ? outcome.why().excess : HUGE_VAL};
    }
    const double worth = found_.emplace_back(std::move(*outcome)).perf_per_chip();
    best_ = std::max(best_, worth);
    return {worth};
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

  const workload::Job& job_;
  const workload::PlanPins& pins_;
  const hardware::Architecture& chip_;
  const PlanTrials& trials_;
  /// The plans still to try, with the fewest chips first.
  std::map<std::pair<std::int64_t, workload::Mesh>, Standing> open_;
  std::set<workload::Mesh> tried_;
  std::vector<Outcome> found_;
  double best_ = 0;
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
  std::vector<workload::Mesh> plans;
  for (const std::int64_t tensor : choices(pins.tensor, chips, tensor_reach(job, chip))) {
    if (!pins.tensor && tensor > 1 && !job.model.transformer->heads_divide_by(tensor)) continue;
    for (const std::int64_t context : choices(pins.context, chips / tensor, context_reach(job))) {
      for (const std::int64_t stages :
           choices(pins.pipeline, chips / tensor / context, pipeline_reach(job))) {
        const std::int64_t stage = chips / stages / context;
        for (const std::int64_t expert : choices(pins.expert, stage, expert_reach(job))) {
          const workload::Mesh plan{tensor, expert, stages, stage / std::max(tensor, expert), context};
          if (splits_experts_well(job, tensor, expert) && suits_training(job, plan) &&
              (allows_replicas || plan.data == 1))
            plans.push_back(plan);
        }
      }
    }
  }
  return plans;
}

Feasible<std::vector<Outcome>> search_plans(const workload::Job& job, const hardware::Architecture& chip,
                                            const PlanTrials& trials) {
  return PlanSearch(job, chip, trials).run();
}

}  // namespace tcosim::system
