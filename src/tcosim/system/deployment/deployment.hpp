#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/system/serving/replica.hpp"

// The `system` group runs a whole job on many chips, and finds the parallelism plan with the highest
// throughput per chip within the job's SLO.
//
//   workload::Job job = workload::load_job(settings, where);
//   Deployment best = deploy(job, hardware::load_chip({"h100-sxm5"})).or_throw();
//   double per_chip = best.perf_per_chip();  // Tokens or samples per second.
//
//   memory/      which tensors stay on chip between operators
//   network/     the time of collectives
//   timeline/    one step on one chip: cached kernel times, overlap and pipeline stages
//   serving/     LLM serving: a closed-form steady state, and the request scheduler
//   inference/   batched inference, and models that share a chip
//   training/    a training step, with pipelining, recomputation and ZeRO/FSDP
//   search/      the search over parallelism plans
//   deployment/  pools of chips, the replays that size them or bear out their load, and detailed reruns

namespace tcosim::system {

/// A kind of chip, ready to run jobs with one job's software. That job must outlive it.
struct Device {
  Device(hardware::ChipDescription design, hardware::Silicon resolved, const workload::Job& job,
         double kernel_quality, const Workspace& workspace)
      : description(std::move(design)),
        silicon(std::move(resolved)),
        runner(silicon.machine, {job.software.get(), description.chip}, workspace, kernel_quality) {}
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

/// The share of perfect code's speed that a software's own kernels stand for on a chip; none for real
/// libraries, which stand for the chip's mature software. Kernels get the chip's share over this as their
/// quality, up to 1.
std::optional<double> simulated_share(const engine::Software& software, const hardware::Chip& chip);

/// Builds the devices of a job's pools. Outside a ranking, a design that has yet to be built has mature
/// software, unless it states `maturity.share`.
Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const Workspace& workspace = {});

struct Pool {
  Role role;
  std::shared_ptr<const Device> device;
  /// The job as this pool runs it, with the format and the scheduler's settings that the search chose.
  std::shared_ptr<const workload::Job> job;
  Outcome outcome;
};

/// The chips that run a job: one pool, or a prefill pool and a decode pool. The last pool's outcome has the
/// throughput and the latencies of the whole.
struct Deployment {
  std::vector<Pool> pools;

  const Outcome& outcome() const { return pools.back().outcome; }
  std::int64_t chips() const;
  double perf_per_chip() const { return outcome().perf / chips(); }
};

/// How the load of serving is found, where it is searched: by the closed form alone, or as the most that a
/// replay then bears out. A sketch is the closed form between fewer executed shapes, with the software's own
/// settings of the scheduler.
enum class Scrutiny : std::uint8_t { Screened, Replayed, Sketched };

/// Finds the best deployment of a job: its number format, one pool or two, their plans, the scheduler's
/// settings and the load. Two devices make two pools. The job must outlive the result.
Feasible<Deployment> deploy(const workload::Job& job, const Devices& devices,
                            Scrutiny scrutiny = Scrutiny::Replayed);

inline Feasible<Deployment> deploy(const workload::Job& job, const hardware::ChipDescription& design) {
  return deploy(job, devices_for(job, design));
}

/// Deploys jobs that are time-multiplexed on one chip. `devices` has that chip for each job.
Feasible<std::vector<Deployment>> deploy_in_turns(std::span<const workload::Job> jobs,
                                                  std::span<const Devices> devices);

}  // namespace tcosim::system
