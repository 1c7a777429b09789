#include <algorithm>

#include <fmt/format.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/files/checksummed_format.hpp"
#include "tcosim/app/files/folder_sweep.hpp"
#include "tcosim/app/html/curve_plot.hpp"
#include "tcosim/app/text/reports.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t speed_limit = 64;

std::vector<double> chosen_speeds(const std::string& text) {
  if (text.empty()) return {study::usual_speeds.begin(), study::usual_speeds.end()};
  const std::vector<std::string> words = split(text, ',');
  if (words.size() > speed_limit)
    throw InputError({"--speeds"}, fmt::format("a curve has at most {} speeds", speed_limit));
  // The key that each speed stands for checks it.
  workload::Workload workload;
  const Keys keys = workload::workload_keys(workload);
  std::vector<double> speeds;
  for (const std::string& word : words) {
    keys.assign({{"slo.tokens_per_s", std::string(trim(word)), {"--speeds"}, {"--speeds"}}});
    speeds.push_back(workload.slo.tokens_per_s.value_or(1));
  }
  return speeds;
}

}  // namespace

CommandResult curve_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  const study::StudySet studies = FolderSweep{options.subject}.read_studies(guard);
  const std::vector<double> speeds = chosen_speeds(options.speeds);
  const auto format = ChecksummedFormat::markup(fmt::format("{}\n", curve_plot_mark));
  const OutputFile plot{options.plot, "--plot", format};
  if (!options.plot.empty()) guard.check(plot);
  const study::SpeedCurves curves = study::speed_curves(studies, speeds, options.jobs);
  if (!options.plot.empty()) guard.write(plot, format.with_checksum(curve_plot(curves)));
  const bool has_point = std::ranges::any_of(
      curves.stops, [](const auto& stop) { return !stop.second.ranking.feasible.empty(); });
  return {curve_report(curves), has_point ? Done : DoesNotFit};
}

}  // namespace tcosim::app
