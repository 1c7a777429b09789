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
    bool runs_libraries = false;
    hardware::Trust trust;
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

  /// The pool that uses the design under study, or the last pool if none does.
  const Chips& own() const;
};

/// "prefill on 2 chips (tensor 2) of h100-sxm5; decode on ...", or only the plan if there is one pool.
std::string describe_plan(const Performance& performance, const hardware::ChipDescription& design);

/// Leaves `trust` and the text of `plan` for the caller to fill in, since they name chips.
Performance performance_of(const workload::Job& job, const system::Deployment& deployment);

/// Merges jobs that time-share one chip into one result, whose `perf` is the multiple of their mix weights
/// that is served. Also sets each part's chip count to its share of the time.
Performance merge_time_shared(std::span<const system::Deployment> deployments, std::span<Performance> parts);

/// How well measurements support a pool's simulated times.
hardware::Trust trust_in(const workload::Job& job, const system::Pool& pool);
hardware::Trust trust_in(const workload::Job& job, const hardware::ChipDescription& chip, bool is_covered);

}  // namespace tcosim::study
