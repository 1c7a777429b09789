#include "tcosim/system/serving/cache_budget.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::system {
namespace {

constexpr std::int64_t least_default_chunk = 512;

}  // namespace

CacheBudget::CacheBudget(const workload::Job& job, const GraphRunner& runner, const workload::Mesh& plan,
                         Role role, std::vector<const PassTimes*> models, double lanes)
    : server_(runner.server()),
      role_(role),
      models_(std::move(models)),
      lanes_(lanes),
      usable_(usable_memory(job, runner)),
      reserve_(server_.reserve + (plan.chips() > plan.data ? server_.reserve_for_collectives : Bytes{})),
      each_token_(models_[0]->activations(false)),
      each_request_(models_[0]->activations(true) *
                    (job.draft ? job.workload.serving().draft.tokens + 1 : 1)),
      request_tokens_(role == Role::Decode ? 0 : workload::longest_request(job).prompt_tokens),
      shared_tokens_(
          role == Role::Decode || !server_.caches_prefixes ? 0 : job.workload.serving().shared_prefix_tokens),
      chunk_tokens_(job.workload.serving().chunk_tokens.value_or(server_.chunk_tokens)),
      weights_(all_weights()),
      far_(runner.machine(), weights_, usable_ - activations(job.workload.pinned_load().value_or(1)),
           plan.pipeline) {
  const workload::Serving& serving = job.workload.serving();

  if (job.draft && role != Role::Prefill) snapshots_ = models_[0]->cache(0) * serving.draft.tokens;
  constexpr double far = workload::context_limit;
  each_shared_token_ = (of_request(2 * far) - of_request(far)) / far;
  while (
      !serving.chunk_tokens && chunk_tokens_ > least_default_chunk && server_.reserve_each_token.value > 0 &&
      server_.reserve_each_token * (2 * chunk_tokens_) > usable_ - weights_.all + far_.weights() - reserve_)
    chunk_tokens_ /= 2;
}

WeightsByUse CacheBudget::all_weights() const {
  WeightsByUse all = models_[0]->weights();
  for (const PassTimes* draft : std::span(models_).subspan(1)) all.all += draft->weights().all;
  return all;
}

Bytes CacheBudget::of_request(double tokens) const {
  for (const auto& [asked, bytes] : recent_)
    if (asked == tokens) return bytes;
  const std::int64_t paged = round_up(static_cast<std::int64_t>(std::ceil(tokens)), server_.block_tokens);
  Bytes bytes = snapshots_;
  for (const PassTimes* model : models_) bytes += model->cache(paged);
  recent_ = {{{tokens, bytes * lanes_}, recent_[0]}};
  return recent_[0].second;
}

Bytes CacheBudget::activations(double requests) const {
  const double reserved = role_ == Role::Decode ? requests : chunk_tokens_;
  return reserve_ + each_request_ * requests +
         std::max(server_.reserve_each_token * reserved,
                  each_token_ * std::min<double>(chunk_tokens_, requests * request_tokens_));
}

Bytes CacheBudget::near_room(double requests) const {
  return (usable_ - weights_.all + far_.weights() - activations(requests)) * server_.cache_share;
}

Bytes CacheBudget::far_cache(double requests, double tokens) const {
  const Bytes cache = of_request(tokens) * requests - of_prefix(shared_tokens_) * std::max(0.0, requests - 1);
  return (use(cache, requests).far - far_.weights()) / lanes_;
}

MemoryUse CacheBudget::use(Bytes cache, double requests) const {
  // One more byte goes to far memory, so that rounding cannot leave the first memory overfull.
  const Bytes spilled =
      std::clamp(cache - near_room(requests) + Bytes{1}, Bytes{}, std::min(cache, far_.cache_room()));
  return {weights_.all, cache, activations(requests) + (cache - spilled) * (1 / server_.cache_share - 1),
          far_.weights() + spilled};
}

MemoryUse CacheBudget::steady_use(double requests, double prompt_tokens, double output_tokens) const {
  const Bytes first = of_request(prompt_tokens);
  const Bytes last = role_ == Role::Prefill ? first : of_request(prompt_tokens + output_tokens);
  const EnumArray<engine::Admission, double> set_aside{{0, least_answer_share, 1}};
  const Bytes mean = last - (last - first) * ((1 - set_aside[server_.admission]) / 2);
  const Bytes own =
      mean - of_prefix(std::floor(shared_tokens_ / server_.block_tokens) * server_.block_tokens);
  // One request is about to end, and holds the shared prefix.
  return use(last + own * std::max(0.0, requests - 1), requests);
}

}  // namespace tcosim::system
