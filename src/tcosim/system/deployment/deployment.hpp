#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/system/serving/replica.hpp"

// The `system` group runs a whole job on many chips, and finds the parallelism plan with the highest
// throughput per chip within the job's SLO.
//
//   workload::Job job = workload::load_job(settings, where);
//   Deployment best = deploy(job, hardware::load_chip({"h100-sxm5"})).or_throw();
//   double per_chip = best.outcome().perf / best.chips();  // Tokens or samples per second.
//
//   memory/      which tensors stay on chip between operators
//   network/     the time of collectives
//   timeline/    one step on one chip: cached kernel times, overlap and pipeline stages
//   serving/     LLM serving: a closed-form steady state, and the request scheduler
//   inference/   batched inference, and models that share a chip
//   training/    a training step, with pipelining, recomputation and ZeRO/FSDP
//   search/      the search over parallelism plans
//   deployment/  pools of chips, their sizing for traffic, and reruns on the detailed engine

namespace tcosim::system {

/// A kind of chip, ready to run jobs with one job's software. That job must outlive it.
struct Device {
  Device(hardware::ChipDescription design, hardware::Silicon resolved, const workload::Job& job,
         double software_share, const Workspace& workspace)
      : description(std::move(design)),
        silicon(std::move(resolved)),
        runner(silicon.machine, {job.software.get(), description.chip}, workspace, software_share) {}
  Device(hardware::ChipDescription design, hardware::Silicon resolved, GraphRunner own)
      : description(std::move(design)), silicon(std::move(resolved)), runner(std::move(own)) {}

  hardware::ChipDescription description;
  hardware::Silicon silicon;
  GraphRunner runner;
};

/// A job's one kind of chip, or in disaggregated serving, the prefill pool's and then the decode pool's.
using Devices = std::vector<std::shared_ptr<const Device>>;

/// The chips of a job's pools, in the order of `Devices`; null for the design that is being evaluated.
std::vector<const hardware::ChipDescription*> pool_chips(const workload::Job& job);

/// Builds the devices of a job's pools. Outside a ranking, software maturity slows only a chip that states
/// `maturity.share`.
Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const Workspace& workspace = {});

struct Pool {
  Role role;
  std::shared_ptr<const Device> device;
  Outcome outcome;
};

/// The chips that run a job: one pool, or a prefill pool and a decode pool. The last pool's outcome has the
/// throughput and the latencies of the whole.
struct Deployment {
  std::vector<Pool> pools;

  const Outcome& outcome() const { return pools.back().outcome; }
  std::int64_t chips() const;
};

/// Finds the best deployment of a job. The job must outlive the result.
Feasible<Deployment> deploy(const workload::Job& job, const Devices& devices);

inline Feasible<Deployment> deploy(const workload::Job& job, const hardware::ChipDescription& design) {
  return deploy(job, devices_for(job, design));
}

/// Deploys jobs that are time-multiplexed on one chip. `devices` has that chip for each job.
Feasible<std::vector<Deployment>> deploy_in_turns(std::span<const workload::Job> jobs,
                                                  std::span<const Devices> devices);

}  // namespace tcosim::system
