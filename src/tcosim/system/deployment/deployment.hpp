#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/system/serving/replica.hpp"

namespace tcosim::system {

/// A kind of chip, ready to run jobs of one software. The job must outlive it.
struct Device {
  Device(hardware::ChipDescription design, hardware::Silicon resolved, const workload::Job& job,
         double software_share, const Workspace& workspace)
      : description(std::move(design)),
        silicon(std::move(resolved)),
        runner(silicon.machine, {job.software.get(), description.chip}, workspace, software_share) {}

  hardware::ChipDescription description;
  hardware::Silicon silicon;
  GraphRunner runner;
};

/// A job's one kind of chip, or else that of its prefill pool and that of its decode pool.
using Devices = std::vector<std::shared_ptr<const Device>>;

/// The chips of a job's pools, in the order of `Devices`; null for the design that is being evaluated.
std::vector<const hardware::ChipDescription*> pool_chips(const workload::Job& job);

/// With no ranking to apply a maturity, only a chip that states `maturity.share` runs slower than its
/// kernels.
Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const Workspace& workspace = {});

struct Pool {
  Role role;
  std::shared_ptr<const Device> device;
  Outcome outcome;
};

/// The chips that do a job: one pool, or one for prompts and one for answers. The last pool's outcome has the
/// work and the latencies of the whole.
struct Deployment {
  std::vector<Pool> pools;

  const Outcome& outcome() const { return pools.back().outcome; }
  std::int64_t chips() const;
};

/// The best plan for a job, which must outlive it.
Feasible<Deployment> deploy(const workload::Job& job, const Devices& devices);

inline Feasible<Deployment> deploy(const workload::Job& job, const hardware::ChipDescription& design) {
  return deploy(job, devices_for(job, design));
}

/// Jobs that take turns on one chip, each with sites of that chip.
Feasible<std::vector<Deployment>> deploy_in_turns(std::span<const workload::Job> jobs,
                                                  std::span<const Devices> devices);

}  // namespace tcosim::system
