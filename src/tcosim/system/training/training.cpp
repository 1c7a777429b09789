#include "tcosim/system/training/training.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/support/base/solve.hpp"
#include "tcosim/workload/graph/backward.hpp"
#include "tcosim/workload/job/training_job.hpp"

namespace tcosim::system {
namespace {

using workload::Choice;
using workload::Recompute;
using workload::ZeroStage;

/// Of two settings, the later and more complex one must be faster by this factor.
constexpr double least_gain = 1.002;
/// Larger micro-batches are tried until so many in a row, of those that divide, have gained nothing.
constexpr int most_useless_sizes = 2;
/// Up to here every interleaving is tried; beyond, each is a quarter more than the last.
constexpr std::int64_t dense_runs = 8;
/// Sizes that divide a replica's samples are tried if they are this much larger than the last.
constexpr double least_size_step = 1.2;

/// Once more tensor or context parallelism than the best plan's is this much slower, still more is not tried.
constexpr double clearly_slower = 1.1;

Infeasible slower(const workload::Mesh& plan) {
  return {Obstacle::Plan, describe(plan) + " is slower than another plan"};
}

/// The divisors of a replica's samples, and the powers of two, which leave the last micro-batch part empty.
std::vector<std::int64_t> micro_batch_sizes(std::int64_t samples) {
  std::vector<std::int64_t> sizes;
  std::int64_t divisor = 0;
  for (std::int64_t size = 1; size <= std::min(samples, workload::batch_limit); ++size) {
    const bool is_power = std::has_single_bit<std::uint64_t>(size);
    if (samples % size != 0) {
      if (is_power && size >= 2 * divisor) sizes.push_back(size);
    } else if (is_power || size >= least_size_step * divisor) {
      sizes.push_back(divisor = size);
    }
  }
  return sizes;
}

}  // namespace

/// Searches the settings of one plan.
class TrainingSearch::OnePlan {
 public:
  OnePlan(TrainingSearch& search, const workload::Mesh& plan)
      : search_(search),
        job_(search.job_),
        pinned_(job_.workload.training()),
        runner_(search.runner_),
        trainer_(runner_.software().trainer),
        plan_(plan),
        batch_(job_.workload.batch.value_or(1)),
        replicas_(plan.data * plan.groups()),
        usable_(usable_memory(job_, runner_)) {}

  std::optional<Infeasible> check_fits() {
    if (pinned_.schedule == workload::PipelineSchedule::DualPipe && plan_.pipeline % 2 != 0)
      return Infeasible{Obstacle::Plan, "DualPipe needs an even number of stages"};
    if (auto why = check_batch()) return why;
    const Feasible<std::shared_ptr<MicroBatch>> micro =
        search_.micro_batch(plan_, pinned_.micro_batch.value_or(1), true);
    if (!micro) return micro.why();
    std::optional<MemoryUse> least;
    for_each_step(**micro, [&](const Step& step, const ModelState& state, StepSettings settings) {
      const MemoryUse use = least_memory(step, state, settings);
      if (!least || use.total() < least->total()) least = use;
    });
    if (!least)
      return Infeasible{
          Obstacle::Plan,
          pinned_.schedule == workload::PipelineSchedule::DualPipe
              ? fmt::format(
                    "on {}, DualPipe needs two micro-batches for each stage; give a 'batch' of {} or more",
                    describe(plan_), with_commas(2 * plan_.pipeline * replicas_ * (*micro)->key().samples))
              : fmt::format("{} has too few layers for this 'interleave'", describe(plan_))};
    return check_memory(*least, job_, runner_, plan_,
                        fmt::format("a micro-batch of {}", (*micro)->key().samples));
  }

  /// The plan must fit.
  Feasible<Outcome> run() {
    const std::vector<std::int64_t> sizes = pinned_.micro_batch
                                                ? std::vector{*pinned_.micro_batch}
                                                : micro_batch_sizes(ceil_div(batch_, replicas_));
    const workload::ContextMethod method = job_.workload.context_method;
    for (const bool is_ring : {true, false}) {
      if (plan_.context == 1
              ? !is_ring
              : method == (is_ring ? workload::ContextMethod::AllGather : workload::ContextMethod::Ring))
        continue;
      try_sizes(sizes, is_ring);
    }
    if (!best_) return why_.value_or(slower(plan_));

    return outcome_of(job_, runner_, plan_, search_.model_, *best_);
  }

 private:
  std::optional<Infeasible> check_batch() const {
    const std::int64_t size = pinned_.micro_batch.value_or(1);
    const std::int64_t least = replicas_ * size;
    if (batch_ >= least && (!pinned_.divides_batch || batch_ % least == 0)) return std::nullopt;
    const std::string need = replicas_ > 1 ? fmt::format("{}, whose {} data-parallel replicas each need ",
                                                         describe(plan_), with_commas(replicas_))
                                           : "";
    if (batch_ > least)
      return Infeasible{
          Obstacle::Plan,
          fmt::format(
              "a batch of {} does not divide for {}micro-batches of {}; the nearest that do are {} and {}",
              with_commas(batch_), need, with_commas(size), with_commas(batch_ - batch_ % least),
              with_commas(round_up(batch_, least)))};
    return Infeasible{
        Obstacle::Plan,
        fmt::format("a batch of {} is too small for {}a micro-batch of {}; give a 'batch' of {} or more",
                    with_commas(batch_), need, with_commas(size), with_commas(least))};
  }

  std::vector<std::int64_t> interleavings() const {
    const std::int64_t most = plan_.pipeline == 1 || !job_.model.transformer
                                  ? 1
                                  : workload::most_pipeline_chunks(job_) / plan_.pipeline;
    if (pinned_.interleave)
      return plan_.pipeline == 1                                      ? std::vector<std::int64_t>{1}
             : *pinned_.interleave <= most || !job_.model.transformer ? std::vector{*pinned_.interleave}
                                                                      : std::vector<std::int64_t>{};
    std::vector<std::int64_t> all;
    for (std::int64_t runs = 1; runs < most; runs += runs < dense_runs ? 1 : runs / 4) all.push_back(runs);
    all.push_back(most);
    return all;
  }

  /// Visits the step of each schedule, with its settings.
  template <class Visit>
  void for_each_step(const MicroBatch& micro, Visit visit) const {
    using enum workload::PipelineSchedule;
    const Stages even = balance_stages(job_.model, plan_.pipeline, micro.graph());
    const ModelState usual(job_, runner_, plan_, micro, even, 1);
    for (const std::int64_t runs :
         pinned_.schedule == DualPipe ? std::vector<std::int64_t>{} : interleavings()) {
      const Stages stages = interleaved(even, job_.model, runs);
      const ModelState state =
          stages.last == even.last ? usual : ModelState(job_, runner_, plan_, micro, stages, 1);
      const StepSettings settings{.interleave = runs};
      visit(Step(job_, runner_, plan_, micro, stages, state, settings), state, settings);
    }
    const bool may_fold = pinned_.schedule == Auto
                              ? trainer_.has_dualpipe && !pinned_.interleave && job_.model.transformer
                              : pinned_.schedule == DualPipe;
    if (!may_fold || plan_.pipeline % 2 != 0) return;
    const ModelState twice(job_, runner_, plan_, micro, even, 2);
    const StepSettings settings{.is_dualpipe = true};
    if (const Step step(job_, runner_, plan_, micro, even, twice, settings);
        step.passes() >= 2 * plan_.pipeline)
      visit(step, twice, settings);
  }

  bool may_offload(workload::Offload what) const {
    using enum workload::Offload;
    return pinned_.offload == Auto
               ? trainer_.offloads && runner_.machine().chip.network.scale_out().bandwidth.value > 0
               : pinned_.offload == Both || pinned_.offload == what;
  }

  std::vector<bool> optimiser_places(const ModelState& state, ZeroStage sharding) const {
    if (!may_offload(workload::Offload::Optimiser) || state.optimiser(sharding) > pinned_.host_memory)
      return {false};
    return pinned_.offload == workload::Offload::Auto ? std::vector{false, true} : std::vector{true};
  }

  std::vector<ZeroStage> shardings(const ModelState& state) const {
    if (pinned_.sharding != ZeroStage::Auto) return {pinned_.sharding};
    if (!state.has_replicas()) return {ZeroStage::Optimiser};
    return {ZeroStage::Optimiser, ZeroStage::None, ZeroStage::Gradients, ZeroStage::Weights};
  }

  bool searches_recomputation() const {
    return pinned_.recompute == Recompute::Least && job_.model.transformer;
  }

  std::vector<Recompute> levels() const {
    if (searches_recomputation() && trainer_.recomputes_mlp) return {Recompute::Mlp};
    if (searches_recomputation())
      return {Recompute::None, Recompute::Selective, Recompute::Light, Recompute::Mlp};
    return {pinned_.recompute == Recompute::Least || pinned_.recompute == Recompute::Full
                ? Recompute::None
                : pinned_.recompute};
  }

  /// The fewest and the most layers of a stage that may be recomputed whole.
  std::pair<std::int64_t, std::int64_t> whole_layers(const Step& step) const {
    if (pinned_.recompute == Recompute::Full) return {step.layers(), step.layers()};
    const std::int64_t least = std::min(pinned_.recomputed_layers.value_or(0), step.layers());
    return {least, searches_recomputation() && !pinned_.recomputed_layers ? step.layers() : least};
  }

  Bytes offloadable(const Step& step, const StepSettings& settings) const {
    return may_offload(workload::Offload::Activations) ? step.offloadable(settings) : Bytes{};
  }

  MemoryUse least_memory(const Step& step, const ModelState& state, StepSettings settings) const {
    settings.recompute = levels().back();
    settings.whole_layers = whole_layers(step).second;
    std::optional<MemoryUse> least;
    for (const ZeroStage sharding : shardings(state))
      for (const bool offloads : optimiser_places(state, sharding)) {
        settings.sharding = sharding;
        settings.offloads_optimiser = offloads;
        MemoryUse use = step.memory(settings);
        use.activations = use.activations - offloadable(step, settings);
        if (!least || use.total() < least->total()) least = use;
      }
    return least.value_or(MemoryUse{});
  }

  Seconds to_beat() const {
    return best_ ? std::min(search_.record_, best_->time.total() / least_gain) : search_.record_;
  }

  void try_sizes(const std::vector<std::int64_t>& sizes, bool is_ring) {
    Seconds fastest{HUGE_VAL};
    int useless = 0;
    for (const std::int64_t size : sizes) {
      const Feasible<std::shared_ptr<MicroBatch>> micro = search_.micro_batch(plan_, size, is_ring);
      if (!micro) return;
      own_best_ = Seconds{HUGE_VAL};
      may_win_ = false;
      micro_ = *micro;
      for_each_step(**micro, [&](const Step& step, const ModelState& state, const StepSettings& settings) {
        try_step(step, state, settings);
      });
      // A larger micro-batch needs more memory and leaves a longer bubble.
      if (!may_win_) return;
      const bool divides = ceil_div(batch_, replicas_) % size == 0;
      useless = own_best_ * least_gain < fastest ? 0 : useless + (divides ? 1 : 0);
      if (useless == most_useless_sizes) return;
      fastest = std::min(fastest, own_best_);
    }
  }

  void try_step(const Step& step, const ModelState& state, StepSettings settings) {
    const double spare = step.passes() * micro_->key().samples * replicas_ / batch_;
    if (least_memory(step, state, settings).total() > usable_ ||
        step.least_time(micro_->least_time() / spare) > to_beat())
      return;
    if (auto why = micro_->execute()) {
      why_ = std::move(why);
      return;
    }
    may_win_ = true;
    Seconds send;
    if (plan_.pipeline > 1 && micro_->stream().value > 0) {
      const Feasible<TimedOperator> sent = runner_.time(
          "", {engine::CollectiveOp::Send, plan_.pipeline, micro_->stream(), plan_.chips() / plan_.pipeline});
      if (!sent) return refuse(sent.why());
      send = sent->each.times[0];
    }
    for (const ZeroStage sharding : shardings(state)) {
      settings.sharding = sharding;
      const Feasible<ModelState::Exchange> exchange = state.exchange(sharding);
      if (!exchange) return refuse(exchange.why());
      const Feasible<const TimedOperator*> update =
          search_.update(state.updated(sharding), micro_->numerics());
      if (!update) return refuse(update.why());
      const Trial trial{step, state, *exchange, send, *update};
      for (const bool hides : exchange_overlaps(step, settings)) {
        settings.hides_exchange = hides;
        for (const bool offloads : optimiser_places(state, sharding)) {
          settings.offloads_optimiser = offloads;
          if (try_recomputations(trial, settings)) break;
        }
      }
    }
  }

  /// In one direction, a stage has a forward and a backward pass at hand only if it interleaves.
  std::vector<bool> exchange_overlaps(const Step& step, const StepSettings& settings) const {
    const bool can = plan_.groups() > 1 && step.passes() > 1 &&
                     (plan_.pipeline == 1 || settings.interleave > 1 || settings.is_dualpipe);
    if (!can || pinned_.expert_overlap == Choice::Off) return {false};
    if (pinned_.expert_overlap == Choice::On || settings.is_dualpipe) return {true};
    return trainer_.overlaps_experts ? std::vector{false, true} : std::vector{false};
  }

  struct Trial {
    const Step& step;
    const ModelState& state;
    const ModelState::Exchange& exchange;
    Seconds send;
    const TimedOperator* update;
  };

  /// Returns whether all that it tried fitted, so that no more need be saved.
  bool try_recomputations(const Trial& trial, StepSettings settings) {
    const Step& step = trial.step;
    const auto [least, most] = whole_layers(step);
    const bool offloads = may_offload(workload::Offload::Activations);
    const auto fits_freely = [&](std::int64_t layers) {
      settings.whole_layers = layers;
      return step.memory(settings).total() - (offloads ? step.offloaded_freely(settings) : Bytes{}) <=
             usable_;
    };
    const std::vector<Recompute> all = levels();
    for (const Recompute level : all) {
      settings.recompute = level;
      if (level == Recompute::Selective && all.size() > 1 && pinned_.fused_attention) continue;
      const bool is_enough = fits_freely(least);
      weigh(trial, settings);
      if (is_enough) return level == all.front();
      if (least == most) continue;
      settings.whole_layers = first_where(least + 1, most, fits_freely);
      weigh(trial, settings);
    }
    return false;
  }

  /// Offloads the activations that do not fit, and keeps the step if it is the best.
  void weigh(const Trial& trial, const StepSettings& settings) {
    const Step& step = trial.step;
    MemoryUse memory = step.memory(settings);
    const Bytes offloaded = std::max(Bytes{}, memory.total() - usable_);
    if (offloaded > offloadable(step, settings)) return;
    memory.activations = memory.activations - offloaded;
    const double calls =
        trial.state.updated(settings.sharding) / (trial.update->op.size("m") * trial.update->op.size("n"));
    const Seconds update =
        trial.update->each.time_at(micro_->time(settings.hides_exchange).period) * std::max(1.0, calls);
    const StepTime time = step.time(settings, offloaded, trial.exchange, trial.send, update);
    own_best_ = std::min(own_best_, time.total());
    if (best_ && time.total() * least_gain >= best_->time.total()) return;
    best_ = {micro_,
             settings,
             step.layers(),
             step.passes(),
             memory,
             offloaded,
             settings.offloads_optimiser ? trial.state.optimiser(settings.sharding) : Bytes{},
             time,
             trial.update};
  }

  void refuse(const Infeasible& why) { why_ = why; }

  TrainingSearch& search_;
  const workload::Job& job_;
  const workload::Training& pinned_;
  const GraphRunner& runner_;
  const engine::Trainer& trainer_;
  workload::Mesh plan_;
  std::int64_t batch_;
  std::int64_t replicas_;
  Bytes usable_;

  /// The micro-batch that is being tried, its fastest step, and whether it fits and could beat the best.
  std::shared_ptr<MicroBatch> micro_;
  Seconds own_best_;
  bool may_win_ = false;
  std::optional<TimedStep> best_;
  std::optional<Infeasible> why_;
};

TrainingSearch::TrainingSearch(const workload::Job& job, const GraphRunner& runner)
    : job_(job), runner_(runner) {
  const Feasible<std::shared_ptr<MicroBatch>> whole = micro_batch({}, 1, true);
  if (whole) model_ = {(*whole)->graph().macs(), static_cast<double>((*whole)->graph().parameters())};
}

Feasible<std::shared_ptr<MicroBatch>> TrainingSearch::micro_batch(workload::Mesh plan, std::int64_t samples,
                                                                  bool passes_in_ring) {
  plan.pipeline = plan.data = 1;
  const MicroBatch::Key key{plan, samples, passes_in_ring};
  if (const auto known = micro_batches_.find(key); known != micro_batches_.end()) return known->second;
  Feasible<std::shared_ptr<MicroBatch>> built = MicroBatch::build(job_, runner_, key);
  if (built) micro_batches_.emplace(key, *built);
  return built;
}

Feasible<const TimedOperator*> TrainingSearch::update(double parameters, const workload::Numerics& numerics) {
  const std::uint64_t size = std::bit_floor(static_cast<std::uint64_t>(parameters));
  if (const auto known = updates_.find(size); known != updates_.end()) return &known->second;
  workload::OperatorGraph graph;
  graph.add(workload::optimiser_step(size));
  Feasible<std::vector<TimedOperator>> timed = runner_.time(std::move(graph), numerics, Keep::Nothing);
  if (!timed) return timed.why();
  return &updates_.emplace(size, std::move(timed->front())).first->second;
}

bool TrainingSearch::splits_too_far(const workload::Mesh& plan) const {
  return std::ranges::any_of(best_by_split_, [&](const auto& entry) {
    const auto& [split, time] = entry;
    const Split own{plan.tensor, plan.context};
    return split != own && split != record_split_ && time > record_ * clearly_slower &&
           record_split_.first <= split.first && split.first <= own.first &&
           record_split_.second <= split.second && split.second <= own.second;
  });
}

Feasible<Outcome> TrainingSearch::run(const workload::Mesh& plan) {
  if (splits_too_far(plan)) return slower(plan);
  OnePlan one(*this, plan);
  if (auto why = one.check_fits()) return *why;
  Feasible<Outcome> outcome = one.run();
  if (!job_.workload.pins.chips) return outcome;
  const Split split{plan.tensor, plan.context};
  const Seconds time = outcome ? outcome->time : Seconds{HUGE_VAL};
  Seconds& best = best_by_split_.try_emplace(split, time).first->second;
  best = std::min(best, time);
  if (time < record_) std::tie(record_, record_split_) = std::pair{time, split};
  return outcome;
}

std::optional<Infeasible> TrainingSearch::check_fits(const workload::Mesh& plan) {
  return OnePlan(*this, plan).check_fits();
}

}  // namespace tcosim::system
