#include "tcosim/system/training/step_outcome.hpp"

#include <algorithm>

namespace tcosim::system {
namespace {

using workload::Recompute;

/// A checkpoint has the weights in 16 bits, beside the optimiser's state.
constexpr double saved_weight_bytes = 2;

workload::Training chosen_settings(workload::Training training, const GraphRunner& runner,
                                   const workload::Mesh& plan, const TimedStep& step) {
  using workload::Choice;
  using enum workload::Offload;
  const StepSettings& settings = step.settings;
  const bool is_full = settings.whole_layers == step.layers;
  const bool moves_activations = step.offloaded_activations.value > 0;
  training.micro_batch = step.micro->key().samples;
  training.divides_batch = false;
  training.interleave = settings.interleave;
  training.schedule = settings.is_dualpipe ? workload::PipelineSchedule::DualPipe
                                           : workload::PipelineSchedule::OneForwardOneBackward;
  training.recompute = is_full ? Recompute::Full : settings.recompute;
  training.recomputed_layers = settings.whole_layers;
  training.tensor_overlap = plan.tensor > 1 && overlaps_tensor(training, runner) ? Choice::On : Choice::Off;
  training.expert_overlap = settings.hides_exchange ? Choice::On : Choice::Off;
  training.offload = settings.offloads_optimiser ? (moves_activations ? Both : Optimiser)
                     : moves_activations         ? Activations
                                                 : None;
  training.sharding = settings.sharding;
  return training;
}

/// Visits each operator of a step on the mean chip, with a prefix for its name and the times that it runs.
template <class Visit>
void for_each_operator(const TimedStep& step, const TimedOperator& update, std::int64_t stages, Visit visit) {
  const double passes = step.passes / stages;
  const double whole = static_cast<double>(step.settings.whole_layers) / step.layers;
  const auto add_pass = [&](const std::vector<TimedOperator>& operators, const char* prefix) {
    for (const TimedOperator& timed : operators)
      visit(timed, prefix,
            passes * (timed.op.part == workload::Part::Exchange ? step.time.exposed_exchange : 1));
  };
  add_pass(step.micro->operators().forward, "forward.");
  for (const TimedOperator& timed : step.micro->operators().forward)
    if (const double share = is_recomputed(timed.op, step.settings.recompute) ? 1
                             : is_recomputed(timed.op, Recompute::Full)       ? whole
                                                                              : 0;
        share > 0)
      visit(timed, "recompute.", passes * share);
  add_pass(step.micro->operators().backward, "backward.");

  using enum engine::Bottleneck;
  const StepTime& time = step.time;
  for (const auto& [name, resource, wait, bottleneck] :
       {std::tuple{"pipeline_wait", Resource::Link, time.waiting, Latency},
        {"next_stage", Resource::Link, time.sends, Links},
        {"pipeline_bubble", Resource::Compute, time.bubble, Latency},
        {"exchange_gradients", Resource::Link, time.gradients, Links},
        {"offload", Resource::Dma, time.offloading, Links},
        {"host", Resource::Host, time.host, Host}})
    if (wait.value > 0) visit(waiting(name, resource, engine::Load::waiting(wait, bottleneck)), "", 1.0);
  visit(update, "", time.update / update.each.time_at(step.micro->time(step.settings.hides_exchange).period));
}

}  // namespace

Outcome outcome_of(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
                   const WholeModel& model, const TimedStep& step) {
  const PassTime& pass = step.micro->time(step.settings.hides_exchange);
  engine::Load all;
  for_each_operator(step, *step.update, plan.pipeline,
                    [&](const TimedOperator& timed, const char*, double times) {
                      all.add(timed.each, times * timed.op.calls());
                    });
  const Seconds time = step.time.total();
  const auto batch = static_cast<double>(job.workload.batch.value_or(1));
  const workload::Transformer* shape = job.model.transformer.get();
  const double units = shape != nullptr && !shape->image ? job.sequence() : 1;
  const double peak = peak_macs_in(runner.machine().chip, step.micro->numerics().matmul_dtype);
  return {
      .plan = plan,
      .batch = batch,
      .perf = batch * units / time.value,
      .time = time,
      .memory = step.memory,
      .mean_power = mean_power(runner.machine(), pass.power, (step.time.passes + step.time.update) / time),
      .peak_power = all.peak,
      .bottlenecks = all.bottlenecks,
      .launches_per_second = all.launches / time.value,
      .explain =
          [step, update = *step.update, stages = plan.pipeline, period = pass.period] {
            std::vector<OperatorRun> runs;
            for_each_operator(step, update, stages,
                              [&](const TimedOperator& timed, const char* prefix, double times) {
                                add_runs(runs, {timed}, prefix, times, period);
                              });
            return runs;
          },
      .training = chosen_settings(job.workload.training(), runner, plan, step),
      .context_method = step.micro->key().passes_in_ring ? workload::ContextMethod::Ring
                                                         : workload::ContextMethod::AllGather,
      .offloaded = step.offloaded_activations + step.offloaded_optimiser,
      .checkpoint = Bytes{model.parameters * (saved_weight_bytes + job.workload.training().optimiser_bytes)},
      .utilisation = 3 * model.macs_each_sample * batch / (peak * plan.chips() * time.value)};
}

}  // namespace tcosim::system
