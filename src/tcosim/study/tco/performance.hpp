#pragma once

#include <span>

#include "tcosim/hardware/chip/trust.hpp"
#include "tcosim/system/deployment/deployment.hpp"

namespace tcosim::study {

/// Groups of bounds whose times a model gets wrong together.
enum class Limiter : std::uint8_t { Arithmetic, Memory, Rest };
constexpr auto names_of(Limiter /*unused*/) { return name_list("arithmetic", "memory", "latency and links"); }

/// What a deployment does, and all of it that its cost depends on. No money is in it, so it can be priced
/// again and again.
struct Performance {
  struct Chips {
    /// A job's own chip for this pool; null for the design.
    const hardware::ChipDescription* other = nullptr;
    system::Role role = system::Role::Both;
    /// None for jobs that take turns on one chip.
    std::optional<workload::Mesh> plan;
    double count = 0;
    /// Of each.
    Watts mean_power;
    Watts peak_power;
    Watts idle_power;
    EnumArray<Limiter, double> time_shares;
    /// Whether it does the kind of work that was measured on some chips.
    bool is_covered = false;
    bool runs_libraries = false;
    hardware::Trust trust;
  };

  /// Tokens or samples each second, with the software of the first day.
  double perf = 0;
  /// Its part in a mix.
  double weight = 1;
  std::vector<Chips> pools;
  /// How many times its weights would fit into the chips of its plan.
  double headroom = 0;

  engine::Bottleneck bottleneck = engine::Bottleneck::Latency;
  /// Empty for jobs that take turns.
  std::string plan;
  double batch = 0;
  system::Latency ttft;
  system::Latency tpot;
  system::Latency latency;
  /// The mean time for a whole answer, a sample or a training step.
  Seconds response;

  /// The design's pool, or the last if it has none.
  const Chips& own() const;
};

/// "prefill on 2 chips (tensor 2) of h100-sxm5; decode on ...", or for one pool, only its plan.
std::string describe_plan(const Performance& performance, const hardware::ChipDescription& design);

/// Leaves `trust` and `plan`, which name chips, to the caller.
Performance performance_of(const workload::Job& job, const system::Deployment& deployment);

/// Jobs that take turns on one chip, as one whose `perf` is the multiple of their weights that is served.
/// Each part's chip shrinks to its share of the time.
Performance join_turns(std::span<const system::Deployment> deployments, std::span<Performance> parts);

/// How far measurements stand behind a pool's times.
hardware::Trust trust_in(const workload::Job& job, const system::Pool& pool);
hardware::Trust trust_in(const workload::Job& job, const hardware::ChipDescription& chip, bool is_covered);

}  // namespace tcosim::study
