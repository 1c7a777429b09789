#pragma once

#include <string>
#include <vector>

#include "tcosim/app/cli/cli.hpp"
#include "tcosim/app/text/report.hpp"
#include "tcosim/study/single/single_chip.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::app {

enum ExitStatus : std::uint8_t { Done = 0, Failed = 1, BadInput = 2, DoesNotFit = 3 };

/// The flags of all commands, as typed.
struct Options {
  std::string subject;
  std::string format;
  std::string chip;
  std::string model;
  std::string task;
  std::string chips;
  std::string dtype;
  std::string grid;
  std::string max_registers;
  std::string emit;
  std::string engine;
  std::string datacenter;
  std::string software;
  std::string out;
  std::string plot;
  std::string speeds;
  std::string trace;
  std::string shuffles;
  std::string seed;
  std::string shard;
  std::string slurm;
  std::string design = "1";
  std::string variant;
  std::string versus;
  bool in_place = false;
  bool with_catalogue = false;
  int jobs = 0;
  bool force = false;
  bool verbose = false;
  std::vector<std::string> tables;
  std::vector<std::string> set;
  std::vector<std::string> arg;
  std::vector<std::string> schedule;
  std::vector<std::string> sbatch;
  /// The whole command line, without the program's name.
  std::vector<std::string> words;
};

struct CommandResult {
  Report report;
  ExitStatus status = Done;
  Format usual_format = Format::Table;
};

/// The flags that name a chip and a workload.
study::TypedInputs typed_inputs(const Options& options);

/// What `--format` asks for, or else the command's usual format.
Format chosen_format(const Options& options, Format usual);

CommandResult sweep_command(const Options& options, const Console& console);
CommandResult curve_command(const Options& options, const Console& console);
CommandResult what_if_command(const Options& options, const Console& console);
CommandResult report_command(const Options& options, const Console& console);
CommandResult export_command(const Options& options, const Console& console);
CommandResult run_command(const Options& options, const Console& console);
CommandResult kernel_command(const Options& options, const Console& console);
CommandResult cost_command(const Options& options, const Console& console);
CommandResult predict_command(const Options& options, const Console& console);
CommandResult validate_command(const Options& options, const Console& console);
CommandResult calibrate_command(const Options& options, const Console& console);
CommandResult inspect_command(const Options& options, const Console& console);
CommandResult list_command(const Options& options, const Console& console);
CommandResult init_command(const Options& options, const Console& console);
CommandResult schema_command(const Options& options, const Console& console);

/// The kinds that `init` and `schema` accept.
std::vector<std::string> starter_kinds();
std::vector<std::string> schema_kinds();

}  // namespace tcosim::app
