#pragma once

#include "tcosim/support/config/keys.hpp"
#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

inline constexpr std::int64_t batch_limit = 1 << 14;
inline constexpr std::int64_t chip_limit = 1 << 20;
/// In place of a pool's chip, the one that is being evaluated.
inline constexpr std::string_view own_design = "design";

enum class Task : std::uint8_t { Serve, Infer, Train };
constexpr auto names_of(Task /*unused*/) { return name_list("serve", "infer", "train"); }

enum class Recompute : std::uint8_t { Least, None, Selective, Full };
constexpr auto names_of(Recompute /*unused*/) { return name_list("least", "none", "selective", "full"); }

/// Each shards what those before it do, too.
enum class Sharding : std::uint8_t { None, Optimiser, Gradients, Weights };
constexpr auto names_of(Sharding /*unused*/) {
  return name_list("none", "optimiser", "gradients", "weights");
}

/// What is asked of a design. `workload_keys` says what each member means. Zero or empty means no pin, no
/// target, or the model's own choice.
struct Workload {
  std::string name;
  double weight = 1;
  Reference model;
  Task task = Task::Serve;
  Reference software;
  std::string dtype;
  std::string weights;
  bool padded_weights = false;
  std::int64_t batch = 0;
  std::int64_t chips = 0;
  std::int64_t tensor_parallel = 0;
  std::int64_t pipeline_parallel = 0;
  std::int64_t expert_parallel = 0;
  double usable_memory = 0.92;
  double experts_in_use = 1;
  std::int64_t sequence = 0;
  std::int64_t output_tokens = 256;
  struct Targets {
    Seconds ttft;
    Seconds tpot;
    Seconds latency;
    double percentile = 99;

    double quantile() const { return percentile < 1 ? percentile : percentile / 100; }
  } slo;

  std::int64_t prompt_tokens = 1024;
  std::string kv_dtype;
  double prefix_hit_rate = 0;
  std::int64_t concurrency = 0;
  std::int64_t chunk_tokens = 0;
  std::string trace;
  TraceFormat trace_format;
  double rate = 0;
  bool simulate = false;
  std::int64_t requests = 2000;
  std::int64_t seed = 1;
  struct Draft {
    Reference model;
    std::int64_t tokens = 4;
    double acceptance = 0.7;
  } draft;
  Reference prefill_chip;
  Reference decode_chip;

  std::int64_t micro_batch = 0;
  std::int64_t interleave = 1;
  Recompute recompute = Recompute::Least;
  bool sequence_parallel = true;
  bool fused_attention = true;
  Sharding sharding = Sharding::Optimiser;
  double tokens = 0;

  bool has_pools() const { return !prefill_chip.name.empty() || !decode_chip.name.empty(); }
};

/// A key that only one task takes has that task as its scope.
Keys workload_keys(Workload& workload);

}  // namespace tcosim::workload
