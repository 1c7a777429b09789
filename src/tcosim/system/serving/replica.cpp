#include "tcosim/system/serving/replica.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/system/serving/host.hpp"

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

/// Two-batch overlap reads the weights twice, so it is tried only for an exchange of at least this share of a
/// pass.
constexpr double least_hidden_share = 0.1;

double lanes_in_use(const workload::Job& job, const workload::Mesh& plan) {
  const std::optional<std::int64_t> clients = job.workload.pinned_load();
  return clients ? std::min(plan.pipeline, ceil_div(*clients, plan.data)) : plan.pipeline;
}

/// A draft model runs on the last stage, beside the output head. Unless it is a layer of the model itself, it
/// is too small for expert parallelism.
std::unique_ptr<PassTimes> draft_times(const workload::Job& job, const workload::Mesh& plan,
                                       const GraphRunner& runner) {
  if (!job.draft) return nullptr;
  return std::make_unique<PassTimes>(
      job, *job.draft,
      workload::Mesh{plan.tensor, job.drafts_itself() ? plan.expert : 1, 1, 1,
                     job.draft->transformer->splits_sequences() ? plan.context : 1},
      runner, 1);
}

}  // namespace

Replica::Replica(const workload::Job& job, const workload::Mesh& plan, const GraphRunner& runner, Role role)
    : job_(job),
      plan_(plan),
      runner_(runner),
      role_(role),
      lanes_(lanes_in_use(job, plan)),
      model_(job, job.model, plan, runner, decode_share(job, plan, role)),
      draft_(draft_times(job, plan, runner)),
      memory_(job, runner, plan, role,
              draft_ ? std::vector<const PassTimes*>{&model_, draft_.get()}
                     : std::vector<const PassTimes*>{&model_},
              lanes_) {
  if (!draft_) return;
  verified_ = job.workload.serving().draft.tokens + 1;
  for (std::int64_t accepted = 1; accepted < verified_; ++accepted)
    accepted_ += std::pow(job.workload.serving().draft.acceptance, accepted);
}

std::int64_t Replica::hold_prompts() const {
  if (plan_.groups() == 1 || role_ != Role::Both) return 0;
  return job_.workload.serving().hold_prompts.value_or(server().hold_prompts);
}

double Replica::uncached(double prompt_tokens) const {
  if (role_ == Role::Decode) return 0;
  const workload::Serving& serving = job_.workload.serving();
  const double shared = !server().caches_prefixes        ? 0
                        : job_.trace.blocks() != nullptr ? job_.trace.blocks()->mean_shared_tokens()
                                                         : serving.shared_prefix_tokens;
  return std::max(1.0, std::round(prompt_tokens - std::max(shared, prompt_tokens * serving.prefix_hit_rate)));
}

Iteration Replica::padded(Iteration iteration) const {
  iteration.verified = verified_;
  iteration.padding = graph_padding(server(), iteration);
  // Each chunk of a prompt bears its share of the request's images.
  if (const std::int64_t images = job_.model.transformer->images; images > 0 && iteration.prefills > 0)
    iteration.images = images * iteration.prefills * iteration.new_tokens /
                       uncached(workload::mean_lengths(job_).prompt_tokens);
  return iteration;
}

std::array<std::pair<Iteration, double>, 2> Replica::draft_passes(const Iteration& iteration) const {
  Iteration first = iteration;
  first.verified = 1;
  first.padding = first.images = 0;
  return {
      {{first, 1}, {{iteration.decodes, iteration.context}, iteration.decodes > 0 ? verified_ - 2.0 : 0}}};
}

double Replica::in_flight(double occupancy) const {
  return std::min(lanes_, 1 + (plan_.pipeline - 1) * occupancy);
}

engine::Load Replica::far_fetch(const Iteration& iteration, const engine::Load& layers) const {
  const double requests = iteration.decodes + iteration.prefills;
  const double tokens =
      (iteration.decodes * iteration.context + iteration.prefills * iteration.prefill_context) / requests;
  return memory_.far().fetch(
      {.experts = experts_in_use(job_.model, iteration.tokens() * iteration.balance * plan_.groups()),
       .cache = (requests > 0 ? memory_.far_cache(requests, tokens) : Bytes{}) + iteration.recalled / lanes_,
       .layers = static_cast<double>(job_.model.transformer->layers())},
      layers);
}

engine::Load Replica::host(const Iteration& iteration, const engine::Load& device) const {
  const auto wait_after = [&](Seconds time) {
    return host_wait(server(), iteration, {time, device.launches, job_.model.transformer->layers()});
  };
  engine::Load wait = engine::Load::waiting(wait_after(device.times[0]), engine::Bottleneck::Host);
  wait.least = std::max(Seconds{}, wait_after(Seconds{}) - device.least);
  return wait;
}

engine::Load Replica::exposed(const engine::Load& exchange, const engine::Load& compute,
                              const Iteration& iteration) const {
  Timeline both;
  both.start(Resource::Link, exchange);
  both.run(Resource::Compute, compute);
  // Prefill's exchange holds some cores throughout, and decode's holds all of them except while the data
  // flies.
  const auto cores = static_cast<double>(machine().chip.compute.cores);
  const double held = std::min<double>(server().exchange_cores, cores / 2);
  both.run(Resource::Compute, iteration.prefills > 0 ? compute.as_wait(held / (cores - held))
                                                     : exchange.as_wait(server().exchange_on_cores));
  engine::Load more = both.finish();
  more.add(compute, -1);
  return more;
}

Feasible<Replica::ModelPass> Replica::model_pass(const Iteration& iteration, Detail detail) {
  Feasible<SplitPass> whole = model_.estimate(iteration, detail, clocks_);
  if (!whole) return whole.why();
  if (plan_.groups() == 1) return ModelPass{whole->compute, false};
  whole->compute.layers.add(whole->exchange);
  const Seconds serial = whole->compute.total().times[0];
  const workload::Choice choice = job_.workload.serving().two_batch_overlap;
  const bool may_pay = choice == workload::Choice::Auto && server().overlaps_batches &&
                       whole->exchange.times[0] > serial * least_hidden_share;
  if (iteration.tokens() < 2 || (choice != workload::Choice::On && !may_pay))
    return ModelPass{whole->compute, false};

  const Feasible<SplitPass> half = model_.estimate(iteration.half(), detail, clocks_);
  if (!half) return half.why();
  PassLoad halves;
  halves.layers.add(half->compute.layers, 2);
  halves.layers.add(exposed(half->exchange, half->compute.layers, iteration), 2);
  halves.head.add(half->compute.head, 2);
  if (may_pay && halves.total().times[0] >= serial) return ModelPass{whole->compute, false};
  return ModelPass{halves, true};
}

bool Replica::overlaps(Iteration iteration) {
  if (plan_.groups() == 1) return false;
  const Feasible<ModelPass> pass = model_pass(padded(iteration), Detail::Interpolated);
  return pass && pass->is_overlapped;
}

Feasible<std::vector<TimedOperator>> Replica::model_operators(const Iteration& iteration, Clocks clocks) {
  if (!overlaps(iteration)) return model_.operators(iteration, clocks);
  Feasible<std::vector<TimedOperator>> all = model_.operators(iteration.half(), clocks);
  if (!all) return all;
  engine::Load exchange;
  engine::Load compute;
  for (TimedOperator& timed : *all) {
    timed.op.steps *= 2;
    if (timed.op.part != workload::Part::Head)
      (timed.op.part == workload::Part::Exchange ? exchange : compute).add(timed.each, timed.op.calls());
  }
  std::erase_if(*all, [](const TimedOperator& timed) { return timed.op.part == workload::Part::Exchange; });
  all->push_back(waiting("exposed_exchange", Resource::Link, exposed(exchange, compute, iteration)));
  return all;
}

Feasible<std::vector<TimedOperator>> Replica::operators(Iteration iteration, Clocks clocks) {
  iteration = padded(iteration);
  Feasible<std::vector<TimedOperator>> all = model_operators(iteration, clocks);
  if (!all) return all;
  const char* prefix = "draft.";
  for (const auto& [pass, times] : draft_passes(iteration)) {
    if (!draft_ || times == 0) continue;
    Feasible<std::vector<TimedOperator>> drafting = draft_->operators(pass, clocks);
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
  if (machine().chip.memory.has_far_memory())
    pass.layers.add(
        all->emplace_back(waiting("far_memory", Resource::Dma, far_fetch(iteration, pass.layers))).each);
  all->push_back(pipeline_wait(pass.wait(model_.stages(), in_flight(iteration.occupancy))));
  all->push_back(waiting("host", Resource::Host, host(iteration, step_of(*all))));
  return all;
}

Feasible<engine::Load> Replica::estimate(const Iteration& iteration, Detail detail) {
  Feasible<ModelPass> own = model_pass(iteration, detail);
  if (!own) return own.why();
  PassLoad& whole = own->load;
  if (machine().chip.memory.has_far_memory()) whole.layers.add(far_fetch(iteration, whole.layers));
  for (const auto& [pass, times] : draft_passes(iteration)) {
    if (!draft_ || times <= 0) continue;
    const Feasible<SplitPass> drafting = draft_->estimate(pass, detail, clocks_);
    if (!drafting) return drafting.why();
    whole.head.add(drafting->compute.total(), times);
    whole.head.add(drafting->exchange, times);
  }
  engine::Load step = whole.total();
  if (plan_.pipeline > 1) step.add(whole.wait(model_.stages(), in_flight(iteration.occupancy)));
  step.add(host(iteration, step));
  return step;
}

Feasible<engine::Load> Replica::load_of(const Iteration& iteration, Detail detail) {
  const auto at_clocks = [&]() -> Feasible<engine::Load> {
    if (detail != Detail::Exact) return estimate(iteration, detail);
    const Feasible<std::vector<TimedOperator>> all = operators(iteration, clocks_);
    if (!all) return all.why();
    return step_of(*all);
  };
  Feasible<engine::Load> load = at_clocks();
  if (!load || clocks_ == Clocks::All || engine::is_within_cap(*load, machine())) return load;
  clocks_ = Clocks::All;
  return at_clocks();
}

Replica::Step Replica::step(Iteration iteration, Detail detail) {
  if (!failure_) {
    const Feasible<engine::Load> load = load_of(padded(iteration), detail);
    const Feasible<engine::OperatingPoint> point = load ? runner_.operating_point(*load) : load.why();
    if (point) return {*load, *point};
    failure_ = point.why();
  }
  return {.point = {.time = Seconds{1}}};
}

std::optional<Infeasible> Replica::check_fits(const workload::Request& request) const {
  return check_memory(
      memory_.steady_use(1, request.prompt_tokens, request.output_tokens), job_, runner_, plan_,
      fmt::format("a request of {} tokens", with_commas(request.prompt_tokens + request.output_tokens)));
}

std::int64_t Replica::capacity(double prompt_tokens, double output_tokens) const {
  const std::int64_t most = most_requests();
  std::int64_t fits = 0;
  for (std::int64_t step = workload::batch_limit; step > 0; step /= 2)
    if (fits + step <= most && memory_.fits(memory_.steady_use(fits + step, prompt_tokens, output_tokens)))
      fits += step;
  return fits;
}

}  // namespace tcosim::system
