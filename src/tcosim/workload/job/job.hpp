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

/// A workload with the files that it names read, and its defaults filled in.
struct Job {
  Workload workload;
  Model model;
  std::optional<Model> draft;
  RequestTrace trace;
  /// If set, the trace gives only the shape of the load. It is sped up to this many requests each second
  /// and shared by a fleet's replicas, and the result is the most that one of them can carry.
  std::optional<double> fleet_rate;
  std::shared_ptr<const engine::Software> software;
  /// The chips of separate pools; none for the design itself.
  std::optional<hardware::ChipDescription> prefill_chip;
  std::optional<hardware::ChipDescription> decode_chip;
  std::optional<ElementType> dtype;
  std::optional<ElementType> kv_dtype;
  std::optional<WeightFormat> weights;
  /// The defaults that it took, and what of it is doubtful.
  std::vector<std::string> assumptions;

  /// Tokens in a sample, outside serving; 1 for a model whose samples are not sequences.
  std::int64_t sequence() const { return workload.sequence.value_or(1); }
  /// The type of products with weights, on a chip that has it.
  ElementType product_type() const { return dtype.value_or(model.products.value_or(model.dtype)); }
  bool runs_libraries(const hardware::Chip& chip) const {
    return software && engine::SuitedSoftware(software.get(), chip).runs_matmuls();
  }
  /// For the model or its draft.
  Numerics numerics(const Model& of, const hardware::Architecture& chip) const;
};

/// Keys that no workload has are the model's named axes. Jobs that are loaded with the same `traces` share
/// the requests of a trace.
Job load_job(const Settings& settings, const Location& where, TraceCache* traces = nullptr);

struct Lengths {
  double prompt_tokens;
  double output_tokens;
};

/// Requests each second, as given or as in its trace; none if it has no such rate.
std::optional<double> offered_rate(const Job& job);

/// The means of the requests that it serves.
Lengths lengths_of(const Job& job);

/// One sample's pass through a transformer, outside serving.
Pass sample_pass(const Job& job, std::int64_t samples);

}  // namespace tcosim::workload
