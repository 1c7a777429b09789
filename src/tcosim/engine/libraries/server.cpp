#include "tcosim/engine/libraries/server.hpp"

#include <fmt/format.h>

namespace tcosim::engine {
namespace {

void add_policy_keys(Keys& keys, Server& server) {
  keys.add("chunk_tokens", server.chunk_tokens, "The most tokens in an iteration, on each rank.")
      .between(16, 1 << 20);
  keys.add("most_requests", server.most_requests, "The most requests in an iteration, on each rank.")
      .between(1, 1 << 14);
  keys.add("mixes_phases", server.mixes_phases,
           "Whether decodes go on in an iteration that has prefill. Otherwise they wait.");
  keys.add("splits_prompts", server.splits_prompts,
           "Whether a prompt is split to fill an iteration. Otherwise only one that would not fit alone "
           "beside the decodes is.");
  keys.add("admission", server.admission,
           "What must fit in the KV cache for a request to start: its prompt, also a share of the answers to "
           "come, or all of them. The first two preempt when the cache fills.");
  keys.add("routing", server.routing, "How requests are dealt to the ranks of data-parallel attention.");
  keys.add("hold_prompts", server.hold_prompts,
           "The most iterations for which those ranks hold prompts back until every rank has one.")
      .between(0, 10000);
  keys.add("overlaps_batches", server.overlaps_batches,
           "Whether it can split a batch, so that one half computes while the other's tokens are exchanged.");
  keys.add("exchange_cores", server.exchange_cores, "The cores that such an exchange holds during prefill.")
      .between(0, 1024);
  keys.add("exchange_on_cores", server.exchange_on_cores,
           "The share of a decode's exchange in which all the cores send and receive, so that nothing "
           "overlaps it.")
      .between(0, 1);
  keys.add("balances_from", server.balances_from,
           "The `expert_parallel` from which it balances the experts, with an eighth more as redundant ones, "
           "unless the workload has any key of routing.")
      .between(2, 4096);
}

void add_memory_keys(Keys& keys, Server& server) {
  keys.add("block_tokens", server.block_tokens, "Tokens in a page of the KV cache.").between(1, 4096);
  keys.add("caches_prefixes", server.caches_prefixes, "Whether prompts share the pages of a common prefix.");
  keys.add("usable_memory", server.usable_memory, "The default of the workload's key, in serving.")
      .between(0.01, 1);
  keys.add("reserve", server.reserve, "GiB",
           "What it holds of that for graphs and workspaces, beside activations.")
      .between(0, 0x1p40);
  keys.add("reserve_each_token", server.reserve_each_token, "MiB",
           "The least that it holds for the activations of each token of an iteration.")
      .between(0, 0x1p30);
  keys.add("reserve_for_collectives", server.reserve_for_collectives, "GiB",
           "What it also holds if a replica has several chips.")
      .between(0, 0x1p40);
  keys.add("cache_share", server.cache_share, "The KV cache's share of the memory that is then left.")
      .between(0.01, 1);
}

void add_graph_keys(Keys& keys, Server& server) {
  keys.add("graph_requests", server.graph_requests,
           "The largest batch of decodes that is replayed from one graph.")
      .between(0, 1 << 14);
  keys.add("graph_tokens", server.graph_tokens,
           "The most tokens of any other iteration that is replayed from piecewise graphs, with attention "
           "launched between them.")
      .between(0, 1 << 20);
  keys.add("graph_step", server.graph_step,
           "A graph's batch is padded to a power of two up to this, and then to a multiple of it.")
      .between(1, 4096);
  keys.add("graph_coarse_from", server.graph_coarse_from, "Batches above this are padded more coarsely.")
      .between(1, 1 << 20);
  keys.add("graph_coarse_step", server.graph_coarse_step, "They are padded to a multiple of this.")
      .between(1, 4096);
  keys.add("attention_rotates", server.attention_rotates,
           "Whether its attention routines include the rotary embedding.");
  keys.add("fuses_quantising", server.fuses_quantising,
           "Whether a norm or a gating kernel also quantises its result for the matmul that reads it.");
  keys.add("fused_all_reduce", server.fused_all_reduce, "MiB",
           "The largest all-reduce that also applies the norm that follows it.")
      .between(0, 0x1p40);
  keys.add("narrows_inputs", server.narrows_inputs,
           "Whether it quantises the inputs of a checkpoint's MX weights to fp8 where the matrix units take "
           "both, instead of decoding the weights.");
  keys.add("side_stream_tokens", server.side_stream_tokens,
           "The most tokens for which a shared expert runs on a second stream, beside the routed ones. It "
           "then adds only its DRAM traffic.")
      .between(0, 1 << 20);
  keys.add("launch_overlap", server.launch_overlap, "us",
           "How long before a kernel ends the next one starts, as with programmatic dependent launch. It "
           "saves at most half of a kernel's time.")
      .between(0, 1e-4);
}

void add_host_keys(Keys& keys, Server& server) {
  const auto add = [&](const char* path, Seconds& member, const char* meaning) -> Key& {
    return keys.add(path, member, "us", meaning).between(0, 10);
  };
  add("each_step", server.each_step, "The host's time that each iteration waits for.").fitted(1e-5, 2e-2);
  add("each_request", server.each_request, "What each request in it adds to that.").fitted(1e-7, 3e-4);
  add("each_kernel", server.each_kernel,
      "The gap that each kernel adds to the chip's launch, with the copies and casts that run between "
      "kernels.")
      .fitted(5e-8, 2e-5);
  add("each_eager_launch", server.each_eager_launch,
      "The host's time to launch a kernel, or a piece of a graph. The chip works meanwhile.")
      .fitted(3e-6, 3e-4);
  add("scheduling", server.scheduling, "The host's time to schedule an iteration and to handle its results.")
      .fitted(1e-4, 3e-2);
  add("scheduling_each_request", server.scheduling_each_request, "What each request in it adds to that.");
  keys.add("overlaps_scheduling", server.overlaps_scheduling,
           "Whether that runs one iteration ahead of the chip. A new request then waits one iteration more.");
  add("front_end", server.front_end, "What the HTTP server and the router add to a request's first token.")
      .fitted(1e-3, 0.3);
  add("front_end_each_token", server.front_end_each_token,
      "What tokenising adds to `each_arrival` for each token of a prompt.")
      .fitted(1e-7, 5e-5);
  add("each_arrival", server.each_arrival,
      "The least time between two requests that reach a rank's scheduler.")
      .fitted(5e-5, 2e-2);
}

constexpr EnumArray<LaunchPart, const char*> launch_meanings{
    {"The start of its command line. [files.md](files.md#software) has the names that these parts may use.",
     "The flags for the token budget, the requests and the memory.",
     "Added if the workload gives `usable_memory`.",
     "Added if a replica spans several hosts.",
     "Added for pipeline stages.",
     "Added for context parallelism.",
     "Added for data-parallel attention.",
     "Added if its ranks are tensor-parallel too.",
     "Added for expert parallelism.",
     "Added if each expert is also sliced over several chips.",
     "Added for redundant experts.",
     "Added if tokens are exchanged by the algorithm `per_expert`.",
     "Likewise, for `per_node`.",
     "Added if ranks hold prompts back.",
     "Added for two-batch overlap.",
     "Added for a KV cache in fp8.",
     "Added for multi-token prediction.",
     "Added for a separate draft model.",
     "Added in a prefill pool.",
     "Added in a decode pool.",
     "The flag that takes, as `{options}`, the parts that are entries of a YAML map and not flags."}};

}  // namespace

Keys server_keys(Server& server) {
  Keys keys;
  add_policy_keys(keys, server);
  add_memory_keys(keys, server);
  add_graph_keys(keys, server);
  add_host_keys(keys, server);
  for (const LaunchPart part : values_of<LaunchPart>())
    keys.add(fmt::format("launch.{}", name_of(part)), server.launch[part], launch_meanings[part]);
  return keys;
}

}  // namespace tcosim::engine
