#include <algorithm>

#include <fmt/format.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

void add_errors(Row& row, const std::string& prefix, const study::Errors& errors) {
  row.insert(row.end(), {{prefix + "mean_error", errors.mean},
                         {prefix + "bias", errors.bias},
                         {prefix + "p90_error", errors.p90},
                         {prefix + "rank_correlation"}});
  if (errors.rank_correlation) row.back().value = *errors.rank_correlation;
}

std::vector<std::string> error_cells(const study::GroupKey& key, const study::Errors& errors) {
  return {std::string(name_of(key.work)),
          key.source,
          subject_of(key),
          dtype_of(key),
          with_commas(errors.rows),
          fmt::format("{:.1f}%", 100 * errors.mean),
          fmt::format("{:+.1f}%", 100 * errors.bias),
          fmt::format("{:.0f}%", 100 * errors.p90),
          errors.rank_correlation ? fmt::format("{:.3f}", *errors.rank_correlation) : "-"};
}

std::string place(const study::Validation::Miss& miss) {
  return fmt::format("{}:{}", miss.where.file, miss.where.line);
}

}  // namespace

Report predict_report(const study::KernelTable& table, std::span<study::MeasurementSet::Case* const> cases,
                      Format format) {
  const Csv& csv = table.csv;
  Report report{.kind = "predict", .lists = {{"rows"}}};
  // Existing columns are reused: old predictions are overwritten, and the table's own notes are kept.
  std::vector<std::string> headings = csv.header.cells;
  const auto column_for = [&](const std::string& heading) {
    if (csv.find(heading) >= 0) return static_cast<std::size_t>(csv.find(heading));
    headings.push_back(heading);
    return headings.size() - 1;
  };
  const bool serves = !table.calls.front().keys.empty();
  using Value = double (*)(const study::Prediction&);
  std::vector<std::pair<std::size_t, Value>> predicted;
  const auto predict = [&](const char* heading, Value value) {
    predicted.emplace_back(column_for(heading), value);
  };
  if (table.calls.front().work == hardware::WorkKind::Training) {
    predict("predicted_step_s", [](const study::Prediction& each) { return each.time.value; });
  } else if (serves) {
    predict("predicted_tpot_ms", [](const study::Prediction& each) { return each.time.value / 1e-3; });
    predict("predicted_power_w", [](const study::Prediction& each) { return each.power.value; });
    predict("predicted_ttft_ms", [](const study::Prediction& each) { return each.ttft.value / 1e-3; });
    predict("predicted_tokens_per_s", [](const study::Prediction& each) { return each.tokens_per_second; });
  } else {
    predict("predicted_us", [](const study::Prediction& each) { return each.time.value / 1e-6; });
  }
  const std::size_t trust_column = column_for("trust");
  const std::size_t note_column = column_for("note");
  std::vector<std::string> titles;
  std::ranges::transform(headings, std::back_inserter(titles), printable);
  TextTable text(titles);
  Row row;
  for (const std::string& heading : headings) row.push_back({heading, heading});
  if (format == Format::Csv) add_csv_line(row, report.csv);
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const study::Prediction& prediction = cases[i]->prediction;
    cells = csv.rows[i].cells;
    cells.resize(headings.size());
    std::string& note = cells[note_column];
    if (note.find(prediction.note) == std::string::npos) note += (note.empty() ? "" : "; ") + prediction.note;
    cells[trust_column] = prediction.note.empty() ? label_of(prediction.trust) : "";
    for (std::size_t column = 0; column < cells.size(); ++column) row[column].value = cells[column];
    for (const auto& [column, value_of] : predicted) {
      const double value = value_of(prediction);
      row[column] = prediction.note.empty() ? Field{headings[column], value} : Field{headings[column]};
      if (format == Format::Table) cells[column] = prediction.note.empty() ? readable(value) : "";
    }
    switch (format) {
      case Format::Table: text.add(cells); break;
      case Format::Csv: add_csv_line(row, report.csv); break;
      case Format::Json: report.lists[0].rows.push_back(row);
    }
  }
  report.text = text.str();
  if (const auto failed =
          std::ranges::count_if(cases, [](const study::MeasurementSet::Case* each) { return !each->runs(); });
      failed > 0)
    report.notes.push_back(fmt::format("{} of {} rows cannot run; the column 'note' says why.",
                                       with_commas(failed), with_commas(cases.size())));
  return report;
}

Report validate_report(const study::Validation& validation) {
  Report report{.kind = "validate", .lists = {{"groups"}, {"worst"}, {"unpredicted"}}, .csv_lists = 1};
  const bool has_ttft =
      std::ranges::any_of(validation.groups, [](const auto& group) { return group.ttft_error.has_value(); });
  std::vector<std::string> headings{
      "work",         "source", "chip",        "dtype",        ">rows",
      ">mean\nerror", ">bias",  ">p90\nerror", ">rank\ncorr.", ">roofline's\nmean error",
      "fitted to"};
  if (has_ttft) headings.insert(headings.end() - 1, ">TTFT median\nerror");
  TextTable groups(headings);
  TextTable rooflines(
      {"work", "source", "chip", "dtype", ">rows", ">mean\nerror", ">bias", ">p90\nerror", ">rank\ncorr."});
  for (const study::Validation::Group& group : validation.groups) {
    const study::GroupKey& key = group.key;
    Row& row = report.lists[0].rows.emplace_back(group_fields(key));
    row.push_back(count_field("rows", group.errors.rows));
    add_errors(row, "", group.errors);
    add_errors(row, "roofline_", group.roofline);
    row.push_back({"median_error", group.errors.median});
    if (group.ttft_error) row.push_back({"ttft_median_error", *group.ttft_error});
    std::ranges::copy(trust_fields(group.trust), std::back_inserter(row));
    rooflines.add(error_cells(key, group.roofline));
    std::vector<std::string> cells = error_cells(key, group.errors);
    cells.push_back(fmt::format("{:.1f}%", 100 * group.roofline.mean));
    if (has_ttft)
      cells.push_back(
          group.ttft_error.has_value() ? fmt::format("{:.0f}%", 100 * group.ttft_error.value_or(0)) : "-");
    cells.push_back(timing_basis(group.trust));
    groups.add(std::move(cells));
  }

  TextTable worst({"furthest off", ">measured", ">predicted", "call"});
  for (const study::Validation::Miss& miss : validation.worst) {
    const auto [ending, unit] = study::column_of(miss.work);
    report.lists[1].rows.push_back({{"row", place(miss)},
                                    {"call", miss.call},
                                    {"measured_" + ending, miss.measured / unit},
                                    {"predicted_" + ending, miss.predicted / unit}});
    const std::string_view base = miss.work == hardware::WorkKind::Power ? "W" : "s";
    worst.add({place(miss), format_quantity(miss.measured, base), format_quantity(miss.predicted, base),
               miss.call});
  }
  for (const study::Validation::Miss& miss : validation.unpredicted)
    report.lists[2].rows.push_back({{"row", place(miss)}, {"call", miss.call}, {"note", miss.note}});
  if (validation.groups.empty()) {
    report.text = "No row can run.\n";
  } else {
    report.text = groups.fitted() +
                  paragraph(
                      "A positive bias means that predictions are too high. 'rank corr.' is 1 if they put "
                      "the rows in the "
                      "measured order. A roofline, for comparison, uses only peak FLOP/s and bandwidth. "
                      "'fitted to' names "
                      "the chip whose measurements set the timing constants.") +
                  "\n" + worst.fitted();
    report.verbose_text = report.text + "\nThe roofline's errors in full:\n" + rooflines.fitted();
  }
  if (!validation.unpredicted.empty())
    report.notes.push_back(fmt::format("{} of the rows cannot run, and are not scored. The first is {}: {}",
                                       with_commas(validation.unpredicted.size()),
                                       place(validation.unpredicted.front()),
                                       validation.unpredicted.front().note));
  return report;
}

}  // namespace tcosim::app
