#pragma once

#include "tcosim/silicon/silicon.hpp"
#include "tcosim/system/lane.hpp"

namespace tcosim {

/// A kind of chip, ready to run jobs of one software.
struct Site {
  Site(const KernelLibrary& library, ChipDescription design, const Job& job)
      : description(std::move(design)),
        silicon(description),
        runner(library, silicon.machine, job.software.get()) {}

  ChipDescription description;
  Silicon silicon;
  GraphRunner runner;
};

struct Pool {
  Role role;
  std::shared_ptr<Site> site;
  Outcome outcome;
};

/// The chips that do a job: one pool, or one for prompts and one for answers. The last pool's outcome has the
/// work and the latencies of the whole.
struct Deployment {
  std::vector<Pool> pools;

  const Outcome& outcome() const { return pools.back().outcome; }
  std::int64_t chips() const;
};

/// The best plan for a job on a design. The job and the library must outlive it. Throws `Infeasible`.
Deployment deploy(const Job& job, const ChipDescription& design, const KernelLibrary& library);

/// Jobs that take turns on one chip; each deployment names that same chip.
std::vector<Deployment> deploy_in_turns(std::span<const Job> jobs, const ChipDescription& design,
                                        const KernelLibrary& library);

}  // namespace tcosim
