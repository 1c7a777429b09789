#pragma once

#include <optional>
#include <span>
#include <string>

#include "tcosim/engine/libraries/rule.hpp"
#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/units.hpp"

// A serving engine's scheduling policy, memory reserves, graphs, fusions and host time, as data.

namespace tcosim::engine {

/// What must fit in the KV cache, beside the running requests, before another is admitted.
enum class Admission : std::uint8_t {
  Prompt,      ///< Its prompt, as in vLLM. Requests are preempted when their answers fill the cache.
  Estimate,    ///< Also a share of all answers to come, which falls until one is preempted, as in SGLang.
  WholeAnswer  ///< Also all answers to come, as in TensorRT-LLM. None is ever preempted.
};
constexpr auto names_of(Admission /*unused*/) { return name_list("prompt", "estimate", "whole_answer"); }

enum class RankRouting : std::uint8_t { LeastLoaded, RoundRobin };
constexpr auto names_of(RankRouting /*unused*/) { return name_list("least_loaded", "round_robin"); }

/// The parts of an engine's command line. Each is given only for a plan that needs it.
enum class LaunchPart : std::uint8_t {
  Command,
  Limits,
  Memory,
  Nodes,
  Pipeline,
  ContextParallel,
  AttentionDp,
  TensorInRanks,
  ExpertParallel,
  SlicedExperts,
  RedundantExperts,
  PerExpert,
  PerNode,
  HoldPrompts,
  TwoBatches,
  Fp8Cache,
  OwnDraft,
  DraftModel,
  PrefillPool,
  DecodePool,
  Options
};
constexpr auto names_of(LaunchPart /*unused*/) {
  return name_list("command", "limits", "memory", "nodes", "pipeline", "context_parallel", "attention_dp",
                   "tensor_in_ranks", "expert_parallel", "sliced_experts", "redundant_experts", "per_expert",
                   "per_node", "hold_prompts", "two_batches", "fp8_cache", "own_draft", "draft_model",
                   "prefill_pool", "decode_pool", "options");
}

/// The defaults are those of an ideal server, whose host takes no time. `server_keys` documents each member.
struct Server {
  std::int64_t chunk_tokens = 8192;
  std::int64_t most_requests = 1 << 14;
  bool mixes_phases = true;
  bool splits_prompts = true;
  Admission admission = Admission::Prompt;
  RankRouting routing = RankRouting::LeastLoaded;
  std::int64_t hold_prompts = 0;
  bool overlaps_batches = false;
  std::int64_t exchange_cores = 0;
  double exchange_on_cores = 0;
  std::optional<std::int64_t> balances_from;

  std::int64_t block_tokens = 1;
  bool caches_prefixes = true;
  double usable_memory = 0.92;
  Bytes reserve;
  Bytes reserve_each_token;
  Bytes reserve_for_collectives;
  double cache_share = 1;

  std::int64_t graph_requests = 1 << 14;
  std::int64_t graph_tokens = 0;
  std::int64_t graph_step = 1;
  std::int64_t graph_coarse_from = 1 << 20;
  std::int64_t graph_coarse_step = 1;

  bool attention_rotates = false;
  bool fuses_quantising = false;
  Bytes fused_all_reduce;
  bool narrows_inputs = false;
  std::int64_t side_stream_tokens = 0;
  Seconds launch_overlap;

  Seconds each_step;
  Seconds each_request;

  Seconds each_kernel;
  Seconds each_eager_launch;
  Seconds scheduling;
  Seconds scheduling_each_request;
  bool overlaps_scheduling = false;
  Seconds front_end;
  Seconds front_end_each_token;
  Seconds each_arrival;

  EnumArray<LaunchPart, std::string> launch;
};

Keys server_keys(Server& server);

using ServerRule = Entry<Server>;

}  // namespace tcosim::engine
