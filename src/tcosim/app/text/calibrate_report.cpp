#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

Field mean_field(std::string name, const std::optional<study::Errors>& errors) {
  return errors ? Field{std::move(name), errors->mean} : Field{std::move(name)};
}

std::string mean_text(const std::optional<study::Errors>& errors) {
  return errors ? fmt::format("{:.1f}%", 100 * errors->mean) : "-";
}

std::string commented(const std::string& text) {
  std::string lines;
  for (const std::string& line : split(trim(text), '\n'))
    lines += fmt::format("#{}{}\n", line.empty() ? "" : " ", line);
  return lines;
}

std::string scores_table(const study::Calibration& calibration) {
  TextTable table({"work", "source", "chip", "dtype", ">rows", ">left out", ">their error: before", ">after",
                   ">all rows, at the end"});
  for (const auto& [key, before, left_out, errors] : calibration.groups)
    table.add({std::string(name_of(key.work)), key.source, subject_of(key), dtype_of(key),
               with_commas(errors.rows), with_commas(left_out.value_or(study::Errors{}).rows),
               mean_text(before), mean_text(left_out), mean_text(errors)});
  return table.str();
}

std::string fitted_line(const study::Constant& constant) {
  return fmt::format("{}: {{fitted: {}, range: [{}, {}]}}{}\n", constant.setting.path,
                     constant.spell(constant.value), constant.spell(constant.low),
                     constant.spell(constant.high), constant.is_on_bound() ? "  # on its bound" : "");
}

}  // namespace

Report calibrate_report(const study::Calibration& calibration) {
  Report report{.kind = "calibrate", .lists = {{"constants"}, {"groups"}}, .csv_lists = 1};
  TextTable table({"constant", "in", ">before", ">fitted", "range", ""});
  for (const study::Constant& each : calibration.constants) {
    const Location& where = each.setting.where;
    const std::string place = where.file.empty() ? "" : fmt::format("{}:{}", where.file, where.line);
    report.lists[0].rows.push_back({{"key", each.setting.path},
                                    {"file", place},
                                    {"before", each.spell(each.before)},
                                    {"value", each.spell(each.value)},
                                    {"low", each.spell(each.low)},
                                    {"high", each.spell(each.high)},
                                    {"on_bound", each.is_on_bound()}});
    table.add({each.setting.path, place, each.spell(each.before), each.spell(each.value),
               fmt::format("{} to {}", each.spell(each.low), each.spell(each.high)),
               each.is_on_bound() ? "on its bound" : ""});
  }
  for (const auto& [key, before, left_out, errors] : calibration.groups) {
    Row& row = report.lists[1].rows.emplace_back(group_fields(key));
    row.insert(row.end(), {count_field("rows", errors.rows),
                           count_field("rows_left_out", left_out.value_or(study::Errors{}).rows),
                           mean_field("left_out_error_before", before),
                           mean_field("left_out_error", left_out),
                           {"mean_error", errors.mean}});
  }
  report.text = table.str() + "\n" + scores_table(calibration);
  report.notes.emplace_back(
      "A quarter of the shapes were held out of a first fit, to score it on rows that it had not seen. The "
      "final values use all rows.");
  if (const auto bounded = std::ranges::count_if(calibration.constants, &study::Constant::is_on_bound);
      bounded > 0)
    report.notes.push_back(
        fmt::format("{} of the constants ended at a limit of their range, which suggests an effect that the "
                    "model, the software or the set-up leaves out.",
                    bounded));
  if (std::ranges::any_of(calibration.groups, [](const study::Calibration::Group& group) {
        return group.left_out && group.left_out->mean > group.before->mean * 1.1;
      }))
    report.notes.emplace_back(
        "Some rows that were left out got worse: the constants from before may serve better.");
  if (calibration.unpredicted > 0)
    report.notes.push_back(fmt::format("{} of the rows cannot run, and were not used. The first: {}",
                                       with_commas(calibration.unpredicted), calibration.fault));
  return report;
}

std::string fitted_software_file(const study::Calibration& calibration, const std::string& include,
                                 const std::string& needs) {
  std::string yaml = fmt::format(
      "{}\n{}version: 1\n{}{}:\n  - needs: {}\n", fitted_software_mark, commented(scores_table(calibration)),
      include, calibration.groups.front().key.work == hardware::WorkKind::Training ? "trainer" : "server",
      needs);
  for (const study::Constant& each : calibration.constants) yaml += "    " + fitted_line(each);
  return yaml;
}

std::string fitted_chip_file(const study::Calibration& calibration, const std::string& base) {
  std::string yaml =
      fmt::format("{}\n{}version: 1\n{}", fitted_chip_mark, commented(scores_table(calibration)), base);
  for (const study::Constant& each : calibration.constants) yaml += fitted_line(each);
  std::map<hardware::WorkKind, std::set<std::string>> types;
  for (const study::Calibration::Group& group : calibration.groups)
    types[group.key.work].insert(group.key.work == hardware::WorkKind::Collective ? "any"
                                                                                  : dtype_of(group.key));
  for (const auto& [work, names] : types)
    yaml += fmt::format("calibrated.{}: {}\n", name_of(work), fmt::join(names, " "));
  return yaml;
}

}  // namespace tcosim::app
