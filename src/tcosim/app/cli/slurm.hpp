#pragma once

#include "tcosim/app/cli/cli.hpp"
#include "tcosim/app/files/result_folder.hpp"

namespace tcosim::app {

struct SlurmOrder {
  /// As the user named it.
  std::string study;
  std::size_t shards = 1;
  /// In all shards together.
  std::size_t designs = 0;
  /// Threads of each shard; 0 for the cores that Slurm gives it.
  int jobs = 0;
  std::vector<std::string> sbatch_options;
};

/// Runs a study's shards as array jobs, and returns when all are stored. A shard that fails is submitted
/// once more; if it fails again, this throws when the others have ended. Whenever it throws, it cancels its
/// jobs first. SIGHUP, SIGINT, SIGQUIT, SIGPIPE and SIGTERM cancel them too, and then end the process.
void run_on_slurm(const SlurmOrder& order, const ResultFolder& folder, const Console& console);

}  // namespace tcosim::app
