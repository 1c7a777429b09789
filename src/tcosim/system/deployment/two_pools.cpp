#include "tcosim/system/deployment/two_pools.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "tcosim/support/base/solve.hpp"
#include "tcosim/system/deployment/handover.hpp"
#include "tcosim/system/search/plan_search.hpp"
#include "tcosim/system/serving/serving.hpp"

namespace tcosim::system {
namespace {

constexpr std::int64_t most_decode_replicas = 32;
constexpr std::size_t best_pairings = 3;
/// Rounding two pools to whole replicas may lose this share of the throughput for each chip.
constexpr double rounding_loss = 0.01;

/// A prefill pool of any number of replicas. They share a queue, so under a TTFT target each does more than
/// it would alone.
class PrefillPools {
 public:
  PrefillPools(const Pool& alone, Detail detail)
      : alone_(alone), detail_(detail), by_size_{{1, alone.outcome}} {}

  const Pool& alone() const { return alone_; }

  /// One of `replicas` replicas, as a share of the outcome of a few.
  const Outcome& like(std::int64_t replicas) {
    // Rounding down to a power of two keeps the sizes to work out few.
    const auto size = static_cast<std::int64_t>(
        alone_.outcome.is_closed_loop ? 1 : std::bit_floor<std::uint64_t>(replicas));
    if (!by_size_.contains(size)) {
      workload::Mesh plan = alone_.outcome.plan;
      plan.data = size;
      const Feasible<Outcome> shared =
          serve_steadily(*alone_.job, plan, alone_.device->runner, Role::Prefill, {.detail = detail_});
      by_size_[size] = shared ? *shared : alone_.outcome;
    }
    return by_size_.at(size);
  }

  double perf(std::int64_t replicas) { return like(replicas).perf * replicas / like(replicas).plan.data; }

 private:
  const Pool& alone_;
  Detail detail_;
  std::map<std::int64_t, Outcome> by_size_;
};

/// So many replicas of each of two pools' plans.
struct Pairing {
  PrefillPools* prefill;
  const Pool* decode;
  std::int64_t prefills = 0;
  std::int64_t decodes = 0;
  std::int64_t chips = 0;
  double perf = 0;

  double worth() const { return perf / chips; }
};

class Balancer {
 public:
  Balancer(const workload::Job& job, PrefillPools& prefill, const Pool& decode)
      : job_(job),
        prefill_(prefill),
        decode_(decode),
        answers_(decode.outcome),
        prompts_(prefill.alone().outcome) {
    const workload::Lengths lengths = workload::mean_lengths(job);
    const Handover handover = handover_between(job, prefill.alone(), decode);
    each_port_ = lengths.output_tokens / handover.transfer(std::llround(lengths.prompt_tokens)).value;
    // Clients spend part of their time in prefill, and so send less often than the decode pool alone would
    // let them.
    const Seconds in_prefill =
        prompts_.time / std::max(1.0, prompts_.batch / prompts_.plan.batches_in_flight());
    decoding_share_ = answers_.time / (answers_.time + in_prefill);
  }

  /// The smallest of the pairings that lose little to rounding; none if the bounds allow none.
  std::optional<Pairing> best() {
    std::vector<Pairing> all;
    const bool is_fixed = job_.workload.pins.chips || job_.workload.pinned_load();
    for (std::int64_t decodes = 1; decodes <= (is_fixed ? 1 : most_decode_replicas); ++decodes) {
      const std::int64_t room =
          (job_.workload.max_chips.value_or(workload::chip_limit) - decodes * answers_.plan.chips()) /
          prompts_.plan.chips();
      if (room < 1) break;
      const std::int64_t needed =
          prefill_.alone().job->workload.pins.chips ? 1 : needed_for(decode_perf(decodes), room);
      all.push_back(pairing(needed, decodes));
      if (needed > 1 && !job_.workload.pinned_load()) all.push_back(pairing(needed - 1, decodes));
    }
    if (all.empty()) return std::nullopt;
    const double least = std::ranges::max(all, {}, &Pairing::worth).worth() * (1 - rounding_loss);
    return std::ranges::min(all, {},
                            [&](const Pairing& each) { return std::pair{each.worth() < least, each.chips}; });
  }

 private:
  double decode_perf(std::int64_t decodes) const {
    const std::optional<std::int64_t> most = job_.workload.serving().max_concurrency;
    const double copies =
        most ? std::min<double>(decodes, *most * decoding_share_ / answers_.batch) : decodes;
    return std::min(answers_.perf * copies * (job_.workload.serving().concurrency ? decoding_share_ : 1),
                    each_port_ * answers_.plan.batches_in_flight() * decodes);
  }

  double prefill_perf(std::int64_t prefills) {
    return std::min(prefills == 1 ? prompts_.perf : prefill_.perf(prefills),
                    each_port_ * prompts_.plan.batches_in_flight() * prefills);
  }

  /// The fewest replicas that deliver `perf`, up to `most`.
  std::int64_t needed_for(double perf, std::int64_t most) {
    const auto alone = static_cast<std::int64_t>(std::min<double>(std::ceil(perf / prefill_perf(1)), most));
    return first_where(1, std::max<std::int64_t>(1, alone),
                       [&](std::int64_t count) { return prefill_perf(count) >= perf; });
  }

  Pairing pairing(std::int64_t prefills, std::int64_t decodes) {
    return {&prefill_,
            &decode_,
            prefills,
            decodes,
            prefills * prompts_.plan.chips() + decodes * answers_.plan.chips(),
            std::min(prefill_perf(prefills), decode_perf(decodes))};
  }

  const workload::Job& job_;
  PrefillPools& prefill_;
  const Pool& decode_;
  const Outcome& answers_;
  const Outcome& prompts_;
  /// The output tokens each second whose prompts' caches one rank can send or receive.
  double each_port_;
  double decoding_share_;
};

Seconds mean_handover(const workload::Job& job, const Pool& prefill, const Pool& decode) {
  const Handover handover = handover_between(job, prefill, decode);
  return handover.latency + handover.transfer(std::llround(workload::mean_lengths(job).prompt_tokens));
}

/// Gives the decode pool's outcome the latencies of the whole.
Deployment joined(const workload::Job& job, Pool prefill, Pool decode) {
  const Latency& ttft = prefill.outcome.ttft;
  const Seconds handover = mean_handover(job, prefill, decode);
  decode.outcome.ttft = {ttft.mean + handover, ttft.tail + handover, ttft.p99 + handover};
  decode.outcome.is_closed_loop &= prefill.outcome.is_closed_loop;
  return {{std::move(prefill), std::move(decode)}};
}

Deployment deployment_of(const workload::Job& job, const Pairing& pairing) {
  Pool prefill = pairing.prefill->alone();
  if (pairing.prefills > 1) {
    prefill.outcome = pairing.prefill->like(pairing.prefills);
    prefill.outcome.multiply(static_cast<double>(pairing.prefills) / prefill.outcome.plan.data);
  }
  Pool decode = *pairing.decode;
  Outcome& answers = decode.outcome;
  answers.multiply(pairing.decodes);
  if (!job.workload.pinned_load()) answers.batch *= pairing.perf / answers.perf;
  answers.perf = pairing.perf;
  answers.requests_per_second = pairing.perf / workload::mean_lengths(job).output_tokens;
  return joined(job, std::move(prefill), std::move(decode));
}

/// Sending the KV cache uses up part of the TTFT target. Until the prefill pool has a plan, it is taken to
/// have that of `decode`.
Feasible<SharedJob> prefill_job(const workload::Job& job, const std::shared_ptr<const Device>& device,
                                const Pool& decode) {
  const auto own = std::make_shared<workload::Job>(job);
  workload::Workload& workload = own->workload;
  auto& serving = std::get<workload::Serving>(workload.task);
  workload.pins = serving.prefill_pins;
  if (!workload.pins.chips || workload.batch) workload.batch = serving.concurrency = std::nullopt;
  std::optional<Seconds>& target = workload.slo.ttft;
  const Seconds expected = mean_handover(job, {Role::Prefill, device, own, decode.outcome}, decode);
  if (auto missed = check_target(expected, target, device->runner.machine().chip, decode.outcome.plan,
                                 "to hand a prompt's cache over"))
    return *missed;
  if (target) target = *target - expected;
  return SharedJob{own};
}

/// The job for a pool that must leave the other at least `taken` of `max_chips`.
SharedJob leaving(const SharedJob& job, std::int64_t taken) {
  const std::optional<std::int64_t> most = job->workload.max_chips;
  if (!most) return job;
  const auto own = std::make_shared<workload::Job>(*job);
  own->workload.max_chips = *most - taken;
  return own;
}

std::int64_t fewest_chips(const std::vector<Pool>& pools) {
  std::int64_t fewest = workload::chip_limit;
  for (const Pool& pool : pools) fewest = std::min(fewest, pool.outcome.plan.chips());
  return fewest;
}

}  // namespace

Feasible<std::vector<Deployment>> shortlist_two_pools(const SharedJob& job, const Devices& devices,
                                                      Detail detail) {
  const workload::Workload& workload = job->workload;
  const workload::PlanPins& prefill_pins = workload.serving().prefill_pins;
  const bool is_bounded =
      workload.max_chips || workload.serving().max_concurrency || workload.pins.chips || prefill_pins.chips;
  const Feasible<std::vector<Pool>> decodes =
      shortlist_pools(leaving(job, prefill_pins.chips.value_or(prefill_pins.min_chips())), devices.back(),
                      Role::Decode, detail, is_bounded);
  if (!decodes) return decodes.why();
  const Feasible<SharedJob> for_prefill = prefill_job(*job, devices.front(), decodes->front());
  if (!for_prefill) return for_prefill.why();
  const Feasible<std::vector<Pool>> prefills = shortlist_pools(
      leaving(*for_prefill, fewest_chips(*decodes)), devices.front(), Role::Prefill, detail, is_bounded);
  if (!prefills) return prefills.why();
  std::vector<Deployment> deployments;
  // Under a given rate, replays size each pool by itself, so every plan need appear only once.
  if (workload::offered_rate(*job)) {
    for (std::size_t i = 0; i < std::max(prefills->size(), decodes->size()); ++i)
      deployments.push_back(joined(*job, (*prefills)[std::min(i, prefills->size() - 1)],
                                   (*decodes)[std::min(i, decodes->size() - 1)]));
    return deployments;
  }

  std::vector<PrefillPools> feeders;
  feeders.reserve(prefills->size());
  for (const Pool& prefill : *prefills) feeders.emplace_back(prefill, detail);
  std::vector<Pairing> pairings;
  for (PrefillPools& prefill : feeders)
    for (const Pool& decode : *decodes)
      if (const std::optional<Pairing> pairing = Balancer(*job, prefill, decode).best())
        pairings.push_back(*pairing);
  if (pairings.empty())
    return Infeasible{Obstacle::Target,
                      fmt::format("two pools need {} chips, over 'max_chips'",
                                  with_commas(fewest_chips(*prefills) + fewest_chips(*decodes)))};
  std::ranges::stable_sort(pairings, std::greater{}, &Pairing::worth);
  const auto small = smallest_of_the_best(pairings, &Pairing::chips, &Pairing::worth);
  for (const Pairing& pairing : pairings)
    if (deployments.size() < best_pairings || &pairing == &*small)
      deployments.push_back(deployment_of(*job, pairing));
  return deployments;
}

}  // namespace tcosim::system
