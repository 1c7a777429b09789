#pragma once

#include "tcosim/app/cli/cli.hpp"
#include "tcosim/app/files/result_folder.hpp"

namespace tcosim::app {

struct SlurmOrder {
  /// The study's name or path, as the user typed it.
  std::string study;
  std::size_t shards = 1;
  /// The total over all shards.
  std::size_t designs = 0;
  /// Threads per shard; 0 for all the cores that Slurm gives it.
  int jobs = 0;
  std::vector<std::string> sbatch_options;
};

/// Runs a study's shards as array jobs, and returns when all are stored. A failed shard is resubmitted once;
/// if it fails again, this throws after the others have ended. It always cancels its jobs before throwing.
/// SIGHUP, SIGINT, SIGQUIT, SIGPIPE and SIGTERM cancel them too, and then end the process.
void run_on_slurm(const SlurmOrder& order, const ResultFolder& folder, const Console& console);

}  // namespace tcosim::app
