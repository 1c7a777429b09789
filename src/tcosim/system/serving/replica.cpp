#include "tcosim/system/serving/replica.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::system {
namespace {

/// A decode iteration reads all the weights, which takes about as long as prefilling this many tokens. This
/// and the usual batch only guide how layers are split over pipeline stages.
constexpr double tokens_for_weights = 256;
constexpr std::int64_t usual_batch = 64;

/// The share of a request's time on the chips that is decode.
double decode_share(const workload::Job& job, const workload::Mesh& plan, Role role) {
  if (role != Role::Both) return role == Role::Decode ? 1 : 0;
  const auto [prompt, output] = workload::mean_lengths(job);
  const std::optional<std::int64_t> pinned = job.workload.pinned_load();
  const double decode =
      (output - 1) * std::max(1.0, tokens_for_weights /
                                       (pinned ? ceil_div(*pinned, plan.batches_in_flight()) : usual_batch));
  return decode / (decode + prompt * (1 - job.workload.serving().prefix_hit_rate) + 1);
}

}  // namespace

Replica::Replica(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner, Role role)
    : job_(job),
      plan_(plan),
      runner_(runner),
      role_(role),
      chunk_tokens_(job.workload.serving().chunk_tokens.value_or(runner.server().chunk_tokens)),
      model_(job, job.model, plan, runner, decode_share(job, plan, role)),
      weights_(model_.weights()),
      each_token_(model_.activations(false)),
      each_prediction_(model_.activations(true)) {
  if (!job.draft) return;
  // The draft model is too small for pipeline or expert parallelism. It runs on the last stage, beside the
  // output head.
  weights_ += draft_.emplace(job, *job.draft, workload::Mesh{plan.tensor}, runner, 1).weights();
  verified_ = job.workload.serving().draft.tokens + 1;
  for (std::int64_t accepted = 1; accepted < verified_; ++accepted)
    accepted_ += std::pow(job.workload.serving().draft.acceptance, accepted);
}

double Replica::uncached(double prompt_tokens) const {
  return role_ == Role::Decode
             ? 0
             : std::max(1.0, std::round(prompt_tokens * (1 - job_.workload.serving().prefix_hit_rate)));
}

std::array<std::pair<Iteration, double>, 2> Replica::draft_passes(const Iteration& iteration) const {
  Iteration first = iteration;
  first.verified = 1;
  return {
      {{first, 1}, {{iteration.decodes, iteration.context}, iteration.decodes > 0 ? verified_ - 2.0 : 0}}};
}

double Replica::in_flight(double occupancy) const {
  // A small pinned batch leaves some replicas always idle.
  if (const std::optional<std::int64_t> clients = job_.workload.pinned_load())
    return std::min(plan_.pipeline, ceil_div(*clients, plan_.data * plan_.groups()));
  return 1 + (plan_.pipeline - 1) * occupancy;
}

Seconds Replica::host_time(const Iteration& iteration, const engine::Load& device) const {
  const engine::Server& host = server();
  const Seconds launching = iteration.prefills > 0 ? host.each_eager_launch * device.launches : Seconds{};
  return host.each_step + host.each_request * (iteration.decodes + iteration.prefills) +
         std::max(Seconds{}, launching - device.times[0]);
}

Feasible<std::vector<TimedOperator>> Replica::operators(Iteration iteration) const {
  iteration.verified = verified_;
  Feasible<std::vector<TimedOperator>> all = model_.operators(iteration);
  if (!all) return all;
  const char* prefix = "draft.";
  for (const auto& [pass, times] : draft_passes(iteration)) {
    if (!draft_ || times == 0) continue;
    Feasible<std::vector<TimedOperator>> drafting = draft_->operators(pass);
    if (!drafting) return drafting;
    for (TimedOperator& timed : *drafting) {
      timed.op.name.insert(0, prefix);
      timed.op.steps = std::llround(times);
      timed.op.part = workload::Part::Head;
      all->push_back(std::move(timed));
    }
    prefix = "draft.later.";
  }
  PassLoad pass;
  pass.add(*all);
  all->push_back(pipeline_wait(pass.wait(model_.stages(), in_flight(iteration.occupancy))));
  all->push_back(
      waiting("host", Resource::Host,
              engine::Load::waiting(host_time(iteration, step_of(*all)), engine::Bottleneck::Host)));
  return all;
}

Feasible<engine::Load> Replica::estimate(const Iteration& iteration, Detail detail) {
  Feasible<PassLoad> whole = model_.estimate(iteration, detail, clocks_);
  if (!whole) return whole.why();
  for (const auto& [pass, times] : draft_passes(iteration)) {
    if (!draft_ || times <= 0) continue;
    const Feasible<PassLoad> drafting = draft_->estimate(pass, detail, clocks_);
    if (!drafting) return drafting.why();
    whole->head.add(drafting->total(), times);
  }
  Timeline step;
  step.run(Resource::Compute, whole->total());
  if (plan_.pipeline > 1)
    step.run(Resource::Link, whole->wait(model_.stages(), in_flight(iteration.occupancy)));
  step.run(Resource::Host,
           engine::Load::waiting(host_time(iteration, step.elapsed()), engine::Bottleneck::Host));
  return step.finish();
}

Feasible<engine::Load> Replica::load_of(const Iteration& iteration, Detail detail) {
  if (detail == Detail::Exact) {
    const Feasible<std::vector<TimedOperator>> all = operators(iteration);
    if (!all) return all.why();
    return step_of(*all);
  }
  Feasible<engine::Load> load = estimate(iteration, detail);
  if (!load || clocks_ == Clocks::All || engine::is_within_cap(*load, machine())) return load;
  clocks_ = Clocks::All;
  return estimate(iteration, detail);
}

Replica::Step Replica::step(Iteration iteration, Detail detail) {
  if (!failure_) {
    iteration.verified = verified_;
    const Feasible<engine::Load> load = load_of(iteration, detail);
    const Feasible<engine::OperatingPoint> point = load ? runner_.operating_point(*load) : load.why();
    if (point) return {*load, *point};
    failure_ = point.why();
  }
  return {.point = {.time = Seconds{1}}};
}

Bytes Replica::reserved_for(std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  const std::int64_t tokens = prompt_tokens + (role_ == Role::Prefill ? 0 : output_tokens);
  // A chip holds its layers' KV cache for the requests of all the pipeline's replicas.
  return (model_.cache(tokens) + (draft_ ? draft_->cache(tokens) : Bytes{})) * in_flight(1);
}

MemoryUse Replica::memory(double requests, std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  return {weights_, reserved_for(prompt_tokens, output_tokens) * requests,
          each_token_ * std::min<double>(chunk_tokens_, requests * uncached(prompt_tokens)) +
              each_prediction_ * (requests * verified_)};
}

std::int64_t Replica::capacity(std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  const Bytes usable = usable_memory(job_, machine().chip);
  const std::int64_t most = most_requests();
  std::int64_t fits = 0;
  for (std::int64_t step = workload::batch_limit; step > 0; step /= 2)
    if (fits + step <= most && memory(fits + step, prompt_tokens, output_tokens).total() <= usable)
      fits += step;
  return fits;
}

}  // namespace tcosim::system
