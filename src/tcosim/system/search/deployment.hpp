#pragma once

#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/system/serving/replica.hpp"

namespace tcosim::system {

/// A kind of chip, ready to run jobs of one software.
struct Device {
  Device(const engine::KernelLibrary& library, hardware::ChipDescription design, const workload::Job& job)
      : description(std::move(design)),
        silicon(description),
        runner(library, silicon.machine, job.software.get()) {}

  /// Turns into another chip, and keeps what its runner has learnt that holds there too. This ends the life
  /// of its deployments.
  void become(const hardware::ChipDescription& design, const hardware::Silicon& resolved,
              std::size_t kept_bytes) {
    description = design;
    silicon = resolved;
    runner.retarget(kept_bytes);
  }

  hardware::ChipDescription description;
  hardware::Silicon silicon;
  GraphRunner runner;
};

/// A job's one kind of chip, or else that for prompts and that for answers.
using Devices = std::vector<std::shared_ptr<Device>>;

/// A chip that states `maturity.share` runs at that share. The job and the library must outlive them.
Devices devices_for(const workload::Job& job, const hardware::ChipDescription& design,
                    const engine::KernelLibrary& library);

struct Pool {
  Role role;
  std::shared_ptr<Device> device;
  Outcome outcome;
};

/// The chips that do a job: one pool, or one for prompts and one for answers. The last pool's outcome has the
/// work and the latencies of the whole.
struct Deployment {
  std::vector<Pool> pools;

  const Outcome& outcome() const { return pools.back().outcome; }
  std::int64_t chips() const;
};

/// The best plan for a job, which must outlive it. Throws `Infeasible`.
Deployment deploy(const workload::Job& job, const Devices& devices);

inline Deployment deploy(const workload::Job& job, const hardware::ChipDescription& design,
                         const engine::KernelLibrary& library) {
  return deploy(job, devices_for(job, design, library));
}

/// Jobs that take turns on one chip, each with sites of that chip.
std::vector<Deployment> deploy_in_turns(std::span<const workload::Job> jobs,
                                        std::span<const Devices> devices);

}  // namespace tcosim::system
