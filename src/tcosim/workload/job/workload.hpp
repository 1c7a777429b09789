#pragma once

#include <algorithm>
#include <optional>
#include <variant>

#include "tcosim/support/config/keys.hpp"
#include "tcosim/workload/layers/expert_load.hpp"
#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

inline constexpr std::int64_t batch_limit = 1 << 14;
inline constexpr std::int64_t chip_limit = 1 << 20;
/// As the name of a pool's chip, this means the design under evaluation.
inline constexpr std::string_view own_design = "design";
/// As the name of a prefill pool's chip, this means that there is no such pool.
inline constexpr std::string_view no_pool = "none";
/// And this, that there is one if that pays.
inline constexpr std::string_view any_pools = "auto";
/// What a workload runs on if it names no software.
inline constexpr std::string_view default_software = "mature";
/// Perfect code, and a host that takes no time.
inline constexpr std::string_view ideal_software = "ideal";
/// As a draft model, this means the model's own multi-token prediction layers.
inline constexpr std::string_view own_draft = "self";

enum class TaskKind : std::uint8_t { Serve, Infer, Train };
constexpr auto names_of(TaskKind /*unused*/) { return name_list("serve", "infer", "train"); }

enum class Recompute : std::uint8_t { Least, None, Selective, Light, Mlp, Full };
constexpr auto names_of(Recompute /*unused*/) {
  return name_list("least", "none", "selective", "light", "mlp", "full");
}

/// What data-parallel replicas shard among them, as in ZeRO and FSDP. Each stage also shards what those
/// before it do.
enum class ZeroStage : std::uint8_t { Auto, None, Optimiser, Gradients, Weights };
constexpr auto names_of(ZeroStage /*unused*/) {
  return name_list("auto", "none", "optimiser", "gradients", "weights");
}

enum class PipelineSchedule : std::uint8_t { Auto, OneForwardOneBackward, DualPipe };
constexpr auto names_of(PipelineSchedule /*unused*/) { return name_list("auto", "1f1b", "dualpipe"); }

enum class Offload : std::uint8_t { Auto, None, Activations, Optimiser, Both };
constexpr auto names_of(Offload /*unused*/) {
  return name_list("auto", "none", "activations", "optimiser", "both");
}

enum class ContextMethod : std::uint8_t { Auto, Ring, AllGather };
constexpr auto names_of(ContextMethod /*unused*/) { return name_list("auto", "ring", "all_gather"); }

/// The parts of a plan that the user has fixed. The search chooses the others.
struct PlanPins {
  std::optional<std::int64_t> chips;
  std::optional<std::int64_t> tensor;
  std::optional<std::int64_t> pipeline;
  std::optional<std::int64_t> expert;
  std::optional<std::int64_t> context;

  bool any() const { return chips || tensor || pipeline || expert || context; }
  /// The chips in the smallest replica that satisfies the pins. Every plan uses a multiple of this.
  std::int64_t min_chips() const {
    return std::max(tensor.value_or(1), expert.value_or(1)) * context.value_or(1) * pipeline.value_or(1);
  }
};

enum class Choice : std::uint8_t { Auto, On, Off };
constexpr auto names_of(Choice /*unused*/) { return name_list("auto", "on", "off"); }

enum class ArrivalKind : std::uint8_t { Poisson, Closed };
constexpr auto names_of(ArrivalKind /*unused*/) { return name_list("poisson", "closed"); }

/// Token-by-token generation, with prefill and decode.
struct Serving {
  std::int64_t prompt_tokens = 1024;
  std::string kv_dtype;
  double length_spread = 0;
  double prefix_hit_rate = 0;
  std::int64_t shared_prefix_tokens = 0;
  std::optional<std::int64_t> concurrency;
  std::optional<std::int64_t> max_concurrency;
  ArrivalKind arrivals = ArrivalKind::Poisson;
  double waves = 10;
  std::optional<double> sent_together;
  std::optional<std::int64_t> chunk_tokens;
  std::optional<std::int64_t> hold_prompts;
  Choice two_batch_overlap = Choice::Auto;
  std::string trace;
  TraceFormat trace_format;
  std::optional<double> rate;
  bool simulate = false;
  std::int64_t requests = 8000;
  std::int64_t seed = 1;
  struct Draft {
    Reference model;
    std::int64_t tokens = 4;
    double acceptance = 0.7;
  } draft;
  Reference prefill_chip;
  Reference decode_chip;
  PlanPins prefill_pins;
  /// Whether the search tries both one pool and two.
  bool searches_pools = false;
};

/// One forward pass for each batch of samples.
struct Inference {};

struct Training {
  std::optional<std::int64_t> micro_batch;
  std::optional<std::int64_t> interleave;
  PipelineSchedule schedule = PipelineSchedule::Auto;
  Recompute recompute = Recompute::Least;
  std::optional<std::int64_t> recomputed_layers;
  Choice tensor_overlap = Choice::Auto;
  Choice expert_overlap = Choice::Auto;
  Offload offload = Offload::Auto;
  Bytes host_memory{128 * 0x1p30};
  double optimiser_bytes = 12;
  std::optional<double> gradient_bytes;
  bool sequence_parallel = true;
  bool fused_attention = true;
  ZeroStage sharding = ZeroStage::Auto;
  std::optional<double> tokens;
  /// Whether the user gave the batch, and whether the micro-batch too, so that one must divide the other.
  bool states_batch = false;
  bool divides_batch = false;
};

/// The alternatives are in the order of `TaskKind`.
using Task = std::variant<Serving, Inference, Training>;

/// Latency targets (SLOs), which must hold at the percentile.
struct Slo {
  std::optional<Seconds> ttft;
  std::optional<Seconds> tpot;
  std::optional<Seconds> latency;
  /// As typed. Loading turns it into `tpot`.
  std::optional<double> tokens_per_s;
  double percentile = 99;

  double quantile() const { return percentile < 1 ? percentile : percentile / 100; }
};

/// The work that a design must run. `workload_keys` documents each member.
struct Workload {
  std::string name;
  double weight = 1;
  Reference model;
  Reference family;
  Media media;
  Task task;
  Reference software;

  std::string dtype;
  std::string weights;
  std::string formats;
  bool padded_weights = false;

  std::optional<std::int64_t> batch;
  PlanPins pins;
  ContextMethod context_method = ContextMethod::Auto;
  std::optional<std::int64_t> max_chips;
  std::optional<std::int64_t> max_expert_parallel;
  std::optional<double> usable_memory;
  /// The default skew gives the busiest of 32 ranks 2.56 times the mean of 1,024 rows, as TensorRT-LLM's
  /// authors measured on DeepSeek-R1.
  Routing routing{.skew = 1.35};

  std::optional<std::int64_t> sequence;
  std::int64_t output_tokens = 256;
  Slo slo;

  TaskKind kind() const { return static_cast<TaskKind>(task.index()); }
  // Each accessor is valid only for a workload of that task.
  const Serving& serving() const { return std::get<Serving>(task); }
  const Training& training() const { return std::get<Training>(task); }

  /// The closed-loop load (`batch` or `concurrency`), if the user has fixed it.
  std::optional<std::int64_t> pinned_load() const {
    return batch || kind() != TaskKind::Serve ? batch : serving().concurrency;
  }
  /// Whether the load to find is a number of clients, and not a rate of arrivals.
  bool searches_closed_loop() const {
    return !pinned_load() && (serving().arrivals == ArrivalKind::Closed || (!slo.ttft && !slo.tpot));
  }
  /// Whether prefill and decode have separate pools of chips.
  bool is_disaggregated() const {
    return kind() == TaskKind::Serve && (!serving().prefill_chip.name.empty() ||
                                         !serving().decode_chip.name.empty() || serving().prefill_pins.any());
  }
};

/// Binds the YAML keys to `workload`. A key of one task is scoped to that task, and binds to a spare object
/// if the workload has another. Assigning a different `task` invalidates the returned keys.
Keys workload_keys(Workload& workload);

}  // namespace tcosim::workload
