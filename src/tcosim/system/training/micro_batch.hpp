#pragma once

#include "tcosim/system/timeline/outcome.hpp"

namespace tcosim::system {

/// The activations that one micro-batch leaves on a chip for its backward pass, if one stage had all layers.
struct Activations {
  /// What the layers keep, by what they recompute. With `Full`, that is their inputs.
  EnumArray<workload::Recompute, Bytes> kept;
  /// What one layer has while it is recomputed, beyond that.
  EnumArray<workload::Recompute, Bytes> passing;
  Bytes head;
};

/// The times of one micro-batch on a chip that had all layers, at the clock that the power cap allows.
struct PassTime {
  /// Of the layers. Neither has the experts' dispatch and combine, which `exchange` has for both.
  Seconds forward;
  Seconds backward;
  Seconds exchange;
  Seconds head;
  /// What recomputation adds, if all layers do it.
  EnumArray<workload::Recompute, Seconds> again;
  /// The longest call, which no split into stages can shorten.
  Seconds longest_call;
  /// The time for which collectives, hidden or not, occupy the scale-up links and the network port.
  Seconds on_links;
  Seconds on_network;
  double period = 1;
  Watts power;
};

bool is_recomputed(const workload::Operator& op, workload::Recompute recompute);

/// A forward and a backward pass on one tensor-, expert- and context-parallel rank. It does not depend on the
/// stages or the replicas, so many plans share it. Its kernels are executed only once its time is asked for.
class MicroBatch {
 public:
  struct Key {
    /// With one stage and one replica.
    workload::Mesh plan;
    std::int64_t samples = 1;
    bool passes_in_ring = true;

    auto operator<=>(const Key&) const = default;
  };
  struct Operators {
    std::vector<TimedOperator> forward;
    std::vector<TimedOperator> backward;
  };

  /// The job and the runner must outlive it.
  static Feasible<std::shared_ptr<MicroBatch>> build(const workload::Job& job, const GraphRunner& runner,
                                                     const Key& key);
  MicroBatch(const workload::Job& job, const GraphRunner& runner, const Key& key,
             workload::OperatorGraph graph);

  const Key& key() const { return key_; }
  /// The forward pass, with its number formats.
  const workload::OperatorGraph& graph() const { return typed_; }
  const workload::Numerics& numerics() const { return numerics_; }
  const Activations& activations() const { return activations_; }
  /// What passes from one stage to the next.
  Bytes stream() const { return stream_; }
  /// A time that its passes cannot beat, found with no kernel: their multiply-adds at the chip's peak.
  Seconds least_time() const { return least_time_; }

  /// Executes the kernels, the first time. Returns why they cannot run, if they cannot.
  std::optional<Infeasible> execute();
  // These two need `execute` to have succeeded.
  const Operators& operators() const { return operators_; }
  /// With the experts' exchange hidden, the chip never rests, and so may run at a lower clock.
  const PassTime& time(bool hides_exchange) const { return times_[hides_exchange ? 1 : 0]; }

 private:
  void count_activations();
  Feasible<std::vector<TimedOperator>> timed(workload::OperatorGraph graph) const;
  Feasible<PassTime> time_at_cap(bool hides_exchange) const;
  std::optional<Infeasible> run_kernels();

  const workload::Job& job_;
  const GraphRunner& runner_;
  Key key_;
  workload::Numerics numerics_;
  workload::OperatorGraph graph_;
  workload::OperatorGraph typed_;
  Activations activations_;
  Bytes stream_;
  Seconds least_time_;

  bool is_executed_ = false;
  std::optional<Infeasible> failure_;
  Operators operators_;
  std::array<PassTime, 2> times_;
};

/// The most multiply-adds each second of the units that multiply a type on a chip.
double peak_macs_in(const hardware::Architecture& chip, ElementType type);

/// Whether tensor-parallel collectives run under their matmuls.
bool overlaps_tensor(const workload::Training& training, const GraphRunner& runner);

}  // namespace tcosim::system
