#pragma once

#include <span>

#include "tcosim/hardware/chip/trust.hpp"
#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::study {

/// Groups of bottlenecks. The timing model's error is assumed to be the same within a group.
enum class BottleneckGroup : std::uint8_t { Arithmetic, Memory, Rest };
constexpr auto names_of(BottleneckGroup /*unused*/) {
  return name_list("arithmetic", "memory", "latency and links");
}

/// A deployment's simulated performance, with all else about it that its cost depends on. It holds no prices,
/// so it can be priced repeatedly without simulating again.
struct Performance {
  struct Chips {
    /// The chip that the job names for this pool; null if the pool uses the design under study.
    const hardware::ChipDescription* other = nullptr;
    system::Role role = system::Role::Both;
    /// None for jobs that time-share one chip.
    std::optional<workload::Mesh> plan;
    double count = 0;
    /// All three are per chip.
    Watts mean_power;
    Watts peak_power;
    Watts static_power;
    EnumArray<BottleneckGroup, double> time_shares;
    /// Whether the pool runs the kind of serving that has been measured on real chips.
    bool is_covered = false;
    /// As `system::simulated_share`.
    std::optional<double> simulated_share;
    /// The share of its time that kernels take, and so that depends on their quality.
    double kernel_share = 1;
    /// As in `system::Outcome`.
    double least_share = 0;
    double launches_per_second = 0;
    std::int64_t chunk_tokens = 0;
    hardware::Trust trust;

    /// A step's time with kernels so many times as fast, over its simulated time.
    double step_time(double kernel_speed) const;
  };

  /// A simulation with the design's kernels at `speed` times their quality, which gave each chip `gain` times
  /// the throughput. Under a latency target that is more than in proportion, since the batch changes too.
  struct OtherSpeed {
    double speed;
    double gain;
  };

  /// Tokens or samples per second, with the chip's first-day software.
  double perf = 0;
  /// The job's weight in a workload mix.
  double weight = 1;
  std::vector<Chips> pools;
  /// Usable memory over the size of the weights (in training, of the weights and their state).
  double headroom = 0;

  engine::Bottleneck bottleneck = engine::Bottleneck::Latency;
  /// The plan in words; empty for jobs that time-share a chip.
  std::string plan;
  double batch = 0;
  system::Latency ttft;
  system::Latency tpot;
  system::Latency latency;
  /// The mean time for a whole request, a sample or a training step.
  Seconds response;
  /// The worst ratio of a latency to its target; 0 if there is none.
  double strain = 0;
  bool is_replayed = false;
  /// The input type of its weight matmuls, and which of the job's `formats` it took, if there are any.
  ElementType dtype = ElementType::Bf16;
  std::size_t format = 0;
  /// In training: the chips of the whole run, which fail together, and the size of its checkpoint.
  double run_chips = 0;
  Bytes checkpoint;

  // The store keeps neither the text of `plan` nor what follows.
  std::vector<OtherSpeed> other_speeds;
  bool has_experts = false;
  /// How far the work is from what was measured, in doublings.
  double novelty = 0;

  /// The pool that uses the design under study, or the last pool if none does.
  const Chips& own() const;
  double perf_per_chip() const;
};

/// "prefill on 2 chips (tensor 2) of h100-sxm5; decode on ...", or only the plan if there is one pool.
std::string describe_plan(const Performance& performance, const hardware::ChipDescription& design);

/// Adds the chip-seconds that a pool spends on `weight` units of work, by what limits them.
void add_chip_time(const system::Outcome& pool, double weight,
                   EnumArray<engine::Bottleneck, double>& chip_time);

/// Leaves `trust` and the text of `plan` for the caller to fill in, since they name chips.
Performance performance_of(const workload::Job& job, const system::Deployment& deployment);

/// Leaves a run of training the throughput and the chips of one data-parallel replica, so that a fleet can be
/// sized in those. Its plan and its batch stay those of the whole.
void take_one_replica(Performance& run);

/// Merges jobs that time-share one chip into one result, whose `perf` is the multiple of their mix weights
/// that is served. Also sets each part's chip count to its share of the time.
Performance merge_time_shared(std::span<const system::Deployment> deployments, std::span<Performance> parts);

/// How well measurements support a pool's simulated times.
hardware::Trust trust_in(const system::Pool& pool);
hardware::Trust trust_in(const hardware::ChipDescription& chip, bool is_covered, ElementType dtype);

/// How far a job is from the deployments whose throughput was measured: the doublings by which its lengths
/// lie outside theirs, and one more for each feature that none of them had.
double novelty_of(const workload::Job& job);

}  // namespace tcosim::study
