// The commands that read tables of kernels.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/cli/engine_flags.hpp"
#include "tcosim/app/cli/fitted_files.hpp"
#include "tcosim/app/files/checksummed_format.hpp"
#include "tcosim/app/files/output_file.hpp"
#include "tcosim/app/text/error_plot.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/study/store/file_content.hpp"
#include "tcosim/support/base/control_characters.hpp"

namespace tcosim::app {
namespace {

/// The columns that --arg adds to a table. A benchmark's JSON also gets its chip from --chip.
Settings columns_for(const Options& options, const std::filesystem::path& table) {
  Settings columns = parse_assignments(options.arg, "--arg");
  if (!options.chip.empty() && lower_case(table.extension().string()).starts_with(".json") &&
      find_setting(columns, "chip") == nullptr)
    columns.push_back({"chip", options.chip, {"--chip"}});
  // A table's paths are relative to its folder, and those on the command line are not.
  for (Setting& column : columns)
    for (const auto& [key, kind] : {std::pair{"model", CatalogueKind::Model},
                                    {"software", CatalogueKind::Software},
                                    {"source", CatalogueKind::Setup},
                                    {"chip", CatalogueKind::Chip}})
      if (column.path == key && !in_catalogue(kind, column.text) && std::filesystem::exists(column.text))
        column.text = std::filesystem::absolute(column.text).string();
  return columns;
}

std::vector<study::KernelTable> measured_tables(const Options& options, const InputPath& inputs = {}) {
  std::vector<study::KernelTable> tables;
  for (const std::string& path : options.tables)
    study::read_measured(
        tables.emplace_back(study::read_kernel_table(inputs / path, columns_for(options, path))));
  return tables;
}

/// Notes the rows and columns that were ignored, since a misspelt column would silently change the result.
Report noting_unread(Report report, std::span<const study::KernelTable> tables) {
  for (const study::KernelTable& table : tables) {
    if (const std::vector<int>& lines = table.csv.left_out; !lines.empty())
      report.notes.push_back(fmt::format("Left out of {}: {} row{} of comments or totals ({}line {}).",
                                         table.csv.file, lines.size(), lines.size() > 1 ? "s" : "",
                                         lines.size() > 1 ? "the first is " : "", lines.front()));
    if (!table.unread.empty())
      report.notes.push_back(
          fmt::format("In {}, these columns mean nothing to its kind of table, and are not read: {}.",
                      table.csv.file, fmt::join(table.unread, ", ")));
  }
  return report;
}

CommandResult calibrate_in_place(const Options& options, const Console& console) {
  const std::vector<study::KernelTable> tables = measured_tables(options);
  // Forced, because `--in-place` asks for the user's files to be edited. Only their fitted values change.
  const OverwriteGuard guard(/*is_forced=*/true, console);
  const study::Calibration calibration = study::calibrate_marked(
      tables, options.with_catalogue, [&](const std::vector<study::Constant>& constants) {
        for (const auto& [path, text] : with_fitted_values(constants)) guard.check({path});
      });
  for (const auto& [path, text] : with_fitted_values(calibration.constants)) replace_file(path, text);
  return {noting_unread(calibrate_report(calibration), tables)};
}

/// Prints a fitted file, or writes it to --out.
CommandResult deliver(Report report, const std::string& yaml, const OutputFile& out,
                      const OverwriteGuard& guard) {
  if (out.path.empty()) {
    report.text = yaml;
    report.is_file = true;
  } else {
    guard.write(out, yaml);
  }
  return {report};
}

/// The `needs` that select chips of this one's family.
std::string family_of(hardware::Chip chip) {
  const Keys keys = hardware::chip_keys(chip);
  const auto value = [&](const char* key) { return yaml_scalar(keys.find({key}).value()); };
  return fmt::format("{{core.style: {}, core.isa: {}}}", value("core.style"), value("core.isa"));
}

CommandResult calibrate_software(const Options& options, std::span<const study::KernelTable> tables,
                                 const hardware::ChipDescription& chip, const OverwriteGuard& guard) {
  const auto format = ChecksummedFormat::yaml(fmt::format("{}\n", fitted_software_mark));
  const OutputFile out{options.out, "--out", format};
  if (!options.out.empty()) guard.check(out);
  const study::Calibration calibration = study::calibrate_chip(tables, chip);
  const std::string yaml = format.with_checksum(escape_controls(fitted_software_file(
      calibration, include_by_name(calibration.software.value_or(Reference{}), options.out),
      family_of(chip.chip))));
  Report report = noting_unread(calibrate_report(calibration), tables);
  report.notes.emplace_back(
      "Rows of serving or training fit the software's host times, and not the chip. Name the result as "
      "'software'.");
  report.fields.push_back({"software_file", yaml});
  return deliver(std::move(report), yaml, out, guard);
}

}  // namespace

CommandResult predict_command(const Options& options, const Console& /*console*/) {
  const study::KernelTable table =
      study::read_kernel_table(options.subject, columns_for(options, options.subject));
  study::MeasurementSet measurements({&table, 1});
  const std::vector<study::MeasurementSet::Case*> cases = measurements.all();
  if (wants_detail(options)) measurements.use_detailed_engine();
  study::MeasurementSet::choose(cases);
  return {noting_unread(predict_report(table, cases, chosen_format(options, Format::Csv)), {&table, 1}), Done,
          Format::Csv};
}

CommandResult validate_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  const std::vector<study::KernelTable> tables = measured_tables(options, guard.inputs());
  const std::optional<hardware::ChipDescription> chip =
      options.chip.empty() ? std::nullopt
                           : std::optional(hardware::load_chip({options.chip, {"--chip"}, guard.inputs()}));
  const auto format = ChecksummedFormat::markup(fmt::format("{}\n", error_plot_mark));
  const OutputFile plot{options.plot, "--plot", format};
  if (!options.plot.empty()) guard.check(plot);
  const study::Validation validation =
      study::validate(tables, chip ? &*chip : nullptr, wants_detail(options));
  if (!options.plot.empty()) guard.write(plot, format.with_checksum(error_plot(validation)));
  return {noting_unread(validate_report(validation), tables), validation.groups.empty() ? DoesNotFit : Done};
}

CommandResult calibrate_command(const Options& options, const Console& console) {
  if (options.chip.empty() && !options.in_place)
    throw InputError({}, "calibrate needs --chip, the chip to start from",
                     "or --in-place, to refit the values that files mark as fitted");
  if (options.in_place) return calibrate_in_place(options, console);
  const OverwriteGuard guard(options.force, console);
  const auto format = ChecksummedFormat::yaml(fmt::format("{}\n", fitted_chip_mark));
  const OutputFile out{options.out, "--out", [&](const std::filesystem::path& path) {
                         const Provenance provenance = format(path);
                         return provenance == Provenance::Unverifiable &&
                                        !has_only_fitted_lines(study::content_of(path, 1 << 20).value_or(""))
                                    ? Provenance::Edited
                                    : provenance;
                       }};
  const hardware::ChipDescription chip = hardware::load_chip({options.chip, {"--chip"}, guard.inputs()});
  // Only the chip's own files have been read so far.
  const bool replaces_base = guard.is_input(options.out);
  if (replaces_base && !options.force)
    throw InputError(
        {options.out},
        "this is the chip that the fit starts from, or one of its bases, and it would be overwritten",
        "give --out another path, or add --force");
  const std::vector<study::KernelTable> tables = measured_tables(options, guard.inputs());
  if (const hardware::WorkKind work = tables.front().calls.front().work;
      work == hardware::WorkKind::Serving || work == hardware::WorkKind::Training)
    return calibrate_software(options, tables, chip, guard);
  if (!options.out.empty()) guard.check(out);
  const study::Calibration calibration = study::calibrate_chip(tables, chip);
  const std::string base = replaces_base ? base_in_full(chip) : base_by_name(options.chip, options.out);
  const std::string yaml = format.with_checksum(escape_controls(fitted_chip_file(calibration, base)));
  Report report = noting_unread(calibrate_report(calibration), tables);
  if (const std::string& measured = calibration.groups.front().key.chip;
      in_catalogue(CatalogueKind::Chip, measured) && std::ranges::count(chip.lineage, measured) == 0)
    report.notes.push_back(fmt::format("The rows say that they are of {}, but are taken to be of {}.",
                                       measured, chip.chip.name));
  report.fields.push_back({"chip_file", yaml});
  return deliver(std::move(report), yaml, out, guard);
}

}  // namespace tcosim::app
