#pragma once

#include <optional>

#include "tcosim/engine/libraries/software.hpp"
#include "tcosim/hardware/chip/description.hpp"
#include "tcosim/workload/graph/numerics.hpp"
#include "tcosim/workload/job/workload.hpp"
#include "tcosim/workload/layers/model.hpp"
#include "tcosim/workload/layers/pass.hpp"

namespace tcosim::workload {

class TraceCache;

/// A value of the key `dtype`: the input type of weight matmuls, and the stored format of their weights.
struct NumberFormat {
  std::string name;
  ElementType dtype;
  std::optional<WeightFormat> weights;
};

/// A loaded workload: the files that it names are read, and its defaults are filled in.
struct Job {
  Workload workload;
  Model model;
  std::optional<Model> draft;
  RequestTrace trace;
  /// If set, the trace gives only the traffic pattern. It is scaled to this many requests per second and
  /// shared among a fleet's replicas, and the result is the most that one replica can sustain.
  std::optional<double> fleet_rate;
  /// Never null.
  std::shared_ptr<const engine::Software> software;
  /// Disaggregated serving: the chip of each pool. Unset for a pool that uses the design under evaluation.
  std::optional<hardware::ChipDescription> prefill_chip;
  std::optional<hardware::ChipDescription> decode_chip;
  std::optional<ElementType> dtype;
  std::optional<ElementType> kv_dtype;
  std::optional<WeightFormat> weights;
  /// The formats from which each design takes its best. `dtype` and `weights` are those of the first.
  std::vector<NumberFormat> formats;
  /// Whether the workload says how tokens pick their experts, or how those are placed.
  bool states_routing = false;
  /// Notes for the user: the defaults that were assumed, and any caveats.
  std::vector<std::string> assumptions;

  /// Tokens in a sample, outside serving; 1 for a model whose samples are not sequences.
  std::int64_t sequence() const { return workload.sequence.value_or(1); }
  bool drafts_itself() const { return draft && draft->transformer->borrows_embeddings; }
  /// The input type of weight matmuls, on a chip that supports it.
  ElementType matmul_type() const { return dtype.value_or(model.matmul_dtype.value_or(model.dtype)); }
  /// Whether requests come at a rate, or as in a trace, however fast the chips are.
  bool has_given_load() const {
    return workload.kind() == TaskKind::Serve && !workload.pinned_load() &&
           (!trace.empty() || workload.serving().rate);
  }
  /// Whether the search finds the load of serving, by a closed form that a replay has yet to bear out.
  bool searches_load() const {
    return workload.kind() == TaskKind::Serve && !workload.pinned_load() && !has_given_load();
  }
  /// This job with only one of its `formats`.
  Job in_format(const NumberFormat& format) const;
  /// The number formats in which `of`, the model or its draft model, runs on a chip.
  Numerics numerics(const Model& of, const hardware::Architecture& chip) const;
};

/// Settings that are not workload keys give sizes to the model's named axes. Jobs loaded with the same
/// `traces` share one copy of each trace.
Job load_job(const Settings& settings, const Location& where, TraceCache* traces = nullptr);

struct Lengths {
  double prompt_tokens;
  double output_tokens;
};

/// The arrival rate in requests per second, from the key `rate` or else the trace; none if neither gives one.
std::optional<double> offered_rate(const Job& job);

/// The mean prompt and output lengths of the job's requests.
Lengths mean_lengths(const Job& job);

Request longest_request(const Job& job);

/// The pass of a batch of `samples` through a transformer, for the tasks `infer` and `train`.
Pass sample_pass(const Job& job, std::int64_t samples);

}  // namespace tcosim::workload
