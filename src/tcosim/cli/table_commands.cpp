// The commands that read tables of kernels.

#include "tcosim/cli/commands.hpp"
#include "tcosim/cli/fitted_files.hpp"
#include "tcosim/cli/output_file.hpp"
#include "tcosim/report/error_plot.hpp"
#include "tcosim/report/reports.hpp"

namespace tcosim {
namespace {

std::vector<KernelTable> measured_tables(const Options& options) {
  std::vector<KernelTable> tables;
  for (const std::string& path : options.tables) read_measured(tables.emplace_back(read_kernel_table(path)));
  return tables;
}

}  // namespace

Answer predict_command(const Options& options, const Console& /*console*/) {
  const KernelTable table = read_kernel_table(options.subject);
  Bench bench({&table, 1});
  const std::vector<Bench::Case*> cases = bench.all();
  Bench::choose(cases);
  return {predict_report(table, cases), Done, Format::Csv};
}

Answer validate_command(const Options& options, const Console& /*console*/) {
  const std::vector<KernelTable> tables = measured_tables(options);
  if (!options.plot.empty()) check_replaceable(options.plot, error_plot_mark, "--plot");
  const std::optional<ChipDescription> chip =
      options.chip.empty() ? std::nullopt : std::optional(load_chip({options.chip, {"--chip"}}));
  const Validation validation = validate(tables, chip ? &*chip : nullptr);
  if (!options.plot.empty()) replace_file(options.plot, error_plot(validation));
  return {validate_report(validation), validation.groups.empty() ? DoesNotFit : Done};
}

Answer calibrate_command(const Options& options, const Console& /*console*/) {
  if (options.chip.empty() && !options.in_place)
    throw InputError({}, "calibrate needs --chip, the chip to start from",
                     "or --in-place, to refit the values that files mark as fitted");
  const std::vector<KernelTable> tables = measured_tables(options);
  if (options.in_place) {
    const Calibration calibration = calibrate_marked(
        tables, [](const std::vector<Constant>& constants) { with_fitted_values(constants); });
    for (const auto& [path, text] : with_fitted_values(calibration.constants)) replace_file(path, text);
    return {calibrate_report(calibration)};
  }
  const ChipDescription chip = load_chip({options.chip, {"--chip"}});
  const std::string base = base_from(options.chip, options.out);
  if (!options.out.empty()) check_replaceable(options.out, fitted_chip_mark, "--out");
  const Calibration calibration = calibrate_chip(tables, chip);
  const std::string yaml = fitted_chip_file(calibration, base);
  Report report = calibrate_report(calibration);
  report.fields.push_back({"chip_file", yaml});
  if (options.out.empty()) {
    report.text = yaml;
    report.is_file = true;
  } else {
    replace_file(options.out, yaml);
  }
  return {report};
}

}  // namespace tcosim
