#include "tcosim/system/serving/replica.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::system {
namespace {

/// A decode iteration reads all the weights, which takes about as long as prefill does for so many tokens.
/// With the usual batch, these two only guide how layers are dealt to stages.
constexpr double tokens_for_weights = 256;
constexpr std::int64_t usual_batch = 64;

/// The share of a request's time on the chips that is decode.
double decode_share(const workload::Job& job, const workload::Parallelism& plan, Role role) {
  if (role != Role::Both) return role == Role::Decode ? 1 : 0;
  const auto [prompt, output] = workload::lengths_of(job);
  const std::int64_t pinned =
      ceil_div(std::max(job.workload.batch, job.workload.concurrency), plan.replicas());
  const double decode =
      (output - 1) * std::max(1.0, tokens_for_weights / (pinned > 0 ? pinned : usual_batch));
  return decode / (decode + prompt * (1 - job.workload.prefix_hit_rate) + 1);
}

}  // namespace

Replica::Replica(const workload::Job& job, const workload::Parallelism& plan, GraphRunner& runner, Role role)
    : job_(job),
      plan_(plan),
      runner_(runner),
      role_(role),
      chunk_tokens_(job.workload.chunk_tokens > 0 ? job.workload.chunk_tokens : runner.server().chunk_tokens),
      model_(job, job.model, plan, runner, decode_share(job, plan, role)),
      weights_(model_.weights()),
      each_token_(model_.activations(false)),
      each_prediction_(model_.activations(true)) {
  if (!job.draft) return;
  // The draft's layers are too few to be worth a pipeline, or its experts a group of their own. It runs on
  // the last stage, beside the head.
  weights_ += draft_.emplace(job, *job.draft, workload::Parallelism{plan.tensor}, runner, 1).weights();
  verified_ = job.workload.draft.tokens + 1;
  for (std::int64_t accepted = 1; accepted < verified_; ++accepted)
    accepted_ += std::pow(job.workload.draft.acceptance, accepted);
}

double Replica::uncached(double prompt_tokens) const {
  return role_ == Role::Decode
             ? 0
             : std::max(1.0, std::round(prompt_tokens * (1 - job_.workload.prefix_hit_rate)));
}

std::array<std::pair<Iteration, double>, 2> Replica::draft_passes(const Iteration& iteration) const {
  Iteration first = iteration;
  first.verified = 1;
  return {
      {{first, 1}, {{iteration.decodes, iteration.context}, iteration.decodes > 0 ? verified_ - 2.0 : 0}}};
}

double Replica::in_flight(double occupancy) const {
  // A small batch leaves some lanes empty for good.
  const std::int64_t clients = std::max(job_.workload.batch, job_.workload.concurrency);
  if (clients > 0) return std::min(plan_.pipeline, ceil_div(clients, plan_.data * plan_.groups()));
  return 1 + (plan_.pipeline - 1) * occupancy;
}

Seconds Replica::host_time(const Iteration& iteration, const engine::Load& device) const {
  const engine::Server& host = server();
  const Seconds launching = iteration.prefills > 0 ? host.each_eager_launch * device.launches : Seconds{};
  return host.each_step + host.each_request * (iteration.decodes + iteration.prefills) +
         std::max(Seconds{}, launching - device.times[0]);
}

std::vector<TimedOperator> Replica::operators(Iteration iteration) {
  iteration.verified = verified_;
  std::vector<TimedOperator> all = model_.operators(iteration);
  const char* prefix = "draft.";
  for (const auto& [pass, times] : draft_passes(iteration)) {
    if (!draft_ || times == 0) continue;
    for (TimedOperator& timed : draft_->operators(pass)) {
      timed.op.name.insert(0, prefix);
      timed.op.steps = std::llround(times);
      timed.op.part = workload::Part::Head;
      all.push_back(std::move(timed));
    }
    prefix = "draft.later.";
  }
  PassLoad pass;
  pass.add(all);
  all.push_back(pipeline_wait(pass.wait(model_.stages(), in_flight(iteration.occupancy))));
  all.push_back(waiting("host", host_time(iteration, total_of(all)), engine::Bottleneck::Host));
  return all;
}

engine::Load Replica::estimate(const Iteration& iteration, Detail detail) {
  PassLoad whole = model_.estimate(iteration, detail, clocks_);
  for (const auto& [pass, times] : draft_passes(iteration))
    if (draft_ && times > 0) whole.head.add(draft_->estimate(pass, detail, clocks_).total(), times);
  engine::Load load = whole.total();
  if (plan_.pipeline > 1) load.add(whole.wait(model_.stages(), in_flight(iteration.occupancy)));
  load.add(engine::Load::waiting(host_time(iteration, load), engine::Bottleneck::Host));
  return load;
}

Replica::Step Replica::step(Iteration iteration, Detail detail) {
  iteration.verified = verified_;
  engine::Load load = detail == Detail::Exact ? total_of(operators(iteration)) : estimate(iteration, detail);
  if (detail != Detail::Exact && clocks_ == Clocks::Own && !engine::is_within_cap(load, machine())) {
    clocks_ = Clocks::All;
    load = estimate(iteration, detail);
  }
  return {load, engine::operating_point_of(load, machine())};
}

Bytes Replica::reserved_for(std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  const std::int64_t tokens = prompt_tokens + (role_ == Role::Prefill ? 0 : output_tokens);
  // A chip holds its layers' KV cache for the requests of all the pipeline's lanes.
  return (model_.cache(tokens) + (draft_ ? draft_->cache(tokens) : Bytes{})) * in_flight(1);
}

MemoryUse Replica::memory(double requests, std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  return {weights_, reserved_for(prompt_tokens, output_tokens) * requests,
          each_token_ * std::min<double>(chunk_tokens_, requests * uncached(prompt_tokens)) +
              each_prediction_ * (requests * verified_)};
}

std::int64_t Replica::capacity(std::int64_t prompt_tokens, std::int64_t output_tokens) const {
  const Bytes usable = machine().chip.dram.size * job_.workload.usable_memory;
  const std::int64_t most =
      std::min(server().most_requests, std::max<std::int64_t>(1, chunk_tokens_ / verified_));
  std::int64_t fits = 0;
  for (std::int64_t step = workload::batch_limit; step > 0; step /= 2)
    if (fits + step <= most && memory(fits + step, prompt_tokens, output_tokens).total() <= usable)
      fits += step;
  return fits;
}

}  // namespace tcosim::system
