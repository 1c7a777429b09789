#pragma once

#include <span>

#include "tcosim/arch/trust.hpp"
#include "tcosim/cost/datacenter.hpp"
#include "tcosim/system/deployment.hpp"

namespace tcosim {

/// What one deployment does, and what all its chips cost.
struct Score {
  double perf = 0;
  double chips = 0;
  Dollars capex;
  Dollars yearly_opex;
  Dollars tco;
  Watts system_tdp;

  /// Of one chip of the design.
  bool is_bought = false;
  Area die_area;
  Watts tdp;
  Watts mean_power;
  Trust trust;

  /// Empty for a mix.
  std::string plan;
  double batch = 0;
  Bound bound = Bound::Latency;
  Latency ttft;
  Latency tpot;
  Latency latency;

  double perf_per_tco() const { return perf / tco.value; }
  double perf_per_capex() const { return perf / capex.value; }
};

/// Throws if a chip cannot be built, or is neither bought nor built.
Score score_of(const Job& job, const Deployment& deployment, const Datacenter& datacenter);

/// Each job on deployments of its own, in the fractions that meet demands in the ratio of their weights, and
/// that add up to one deployment. `perf` is the multiple of the weights that is served.
Score mix_of(std::span<const Job> jobs, std::span<const Score> scores);
/// The same for jobs that take turns on one chip. Each score's costs shrink to its share of the time.
Score turns_of(std::span<const Job> jobs, std::span<const Deployment> deployments, std::span<Score> scores);

/// How far measurements stand behind a pool's times.
Trust trust_in(const Job& job, const Pool& pool);

/// "tokens/s" or "samples/s"
std::string perf_unit(const Job& job);

}  // namespace tcosim
