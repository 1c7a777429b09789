#include "tcosim/app/text/report.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/json.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/support/base/control_characters.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::app {
namespace {

/// Pretty-prints a value for nesting in a document. `line_start` is a newline and the indent.
std::string indented(const Json& value, std::string_view line_start) {
  return replace_all(escape_controls(value.dump(2, ' ', false, Json::error_handler_t::replace)), "\n",
                     line_start);
}

void write_json(const Report& report, std::ostream& out) {
  Json head = {{"tcosim", report.kind}, {"version", output_version}};
  head.update(json_of(report.fields));
  out << "{\n";
  for (const auto& [name, value] : head.items())
    if (std::ranges::count(report.lists, name, &Report::List::name) == 0)
      out << "  " << Json(name).dump() << ": " << indented(value, "\n  ") << ",\n";
  for (const Report::List& list : report.lists) {
    out << "  " << Json(list.name).dump() << ": [";
    bool is_empty = true;
    list.for_each([&](const Row& row) {
      out << (std::exchange(is_empty, false) ? "\n    " : ",\n    ") << indented(json_of(row), "\n    ");
    });
    out << (is_empty ? "],\n" : "\n  ],\n");
  }
  out << "  \"notes\": " << indented(report.notes_for(Detail::Verbose), "\n  ") << "\n}\n";
}

bool needs_quotes(std::string_view text) {
  // Spreadsheets may also split a line at tabs and semicolons, and a formula could follow one.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == ',' || letter == '"' || letter == '\n' || letter == '\t' ||
        (letter == ';' && is_formula(text.substr(at + 1))))
      return true;
  }
  return false;
}

std::string csv_text(std::string_view value) {
  std::string text = without_controls(value, TextUse::Data);
  if (is_formula(text)) text.insert(0, "'");
  if (!needs_quotes(text)) return text;
  std::string cell = "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_cell(const Field& field) {
  return std::visit(
      []<class Value>(const Value& value) -> std::string {
        if constexpr (std::is_same_v<Value, std::monostate>) {
          return "";
        } else if constexpr (std::is_same_v<Value, std::string>) {
          return csv_text(value);
        } else if constexpr (std::is_same_v<Value, Row>) {
          std::vector<std::string> parts;
          parts.reserve(value.size());
          for (const Field& part : value) parts.push_back(part.name + "=" + csv_cell(part));
          return csv_text(fmt::format("{}", fmt::join(parts, ",")));
        } else {
          return fmt::format("{}", value);
        }
      },
      field.value);
}

void for_each_main_row(const Report& report, const RowSink& take) {
  for (std::size_t list = 0; list < report.csv_lists; ++list) report.lists[list].for_each(take);
  if (report.csv_lists > 0) return;
  Row row = report.fields;
  std::ranges::copy(report.csv_fields, std::back_inserter(row));
  take(row);
}

void write_csv(const Report& report, std::ostream& out) {
  std::vector<std::string> columns;
  const auto column_of = [&](const Field& field) -> std::size_t {
    return std::ranges::find(columns, field.name) - columns.begin();
  };
  for_each_main_row(report, [&](const Row& row) {
    for (const Field& field : row)
      if (column_of(field) == columns.size()) columns.push_back(field.name);
  });
  Row line;
  for (const std::string& column : columns) line.push_back({.value = column});
  std::string text;
  const auto write_line = [&] {
    text.clear();
    add_csv_line(line, text);
    out << text;
  };
  write_line();
  for_each_main_row(report, [&](const Row& row) {
    std::ranges::fill(line, Field{});
    for (const Field& field : row) line[column_of(field)].value = field.value;
    write_line();
  });
}

void write_text(const Report& report, Detail detail, std::ostream& out) {
  const bool has_more_text = !report.verbose_text.empty();
  const std::string& text = detail == Detail::Verbose && has_more_text ? report.verbose_text : report.text;
  out << without_controls(text, TextUse::Lines);
  if (report.is_file) return;
  std::string ending;
  for (const std::string& note : report.notes_for(detail)) ending += paragraph("Note: " + note, 6);
  if (detail == Detail::Brief && (has_more_text || !report.general_notes.empty()))
    ending += fmt::format("--verbose adds {}.\n",
                          has_more_text ? "more rows, columns and notes" : "the general caveats");
  ending += without_controls(report.closing, TextUse::Lines);
  out << (text.empty() || ending.empty() ? "" : "\n") << ending;
}

}  // namespace

Field count_field(std::string name, double count) {
  if (count < 0x1p62) return {std::move(name), static_cast<std::int64_t>(std::llround(count))};
  return {std::move(name), count};
}

void Report::List::for_each(const RowSink& take) const {
  for (const Row& row : rows) take(row);
  for (const auto& source : sources) source(take);
}

void Report::add_general_note(const std::string& note) {
  notes.push_back(note);
  general_notes.insert(note);
}

std::vector<std::string> Report::notes_for(Detail detail) const {
  std::set<std::string> passed = detail == Detail::Brief ? general_notes : std::set<std::string>{};
  std::vector<std::string> shown;
  for (const std::string& note : notes)
    if (passed.insert(note).second) shown.push_back(note);
  return shown;
}

Report file_report(std::string kind, const std::string& text) {
  return {.kind = std::move(kind), .fields = {{"text", text}}, .text = text, .is_file = true};
}

std::vector<Row> main_rows(const Report& report) {
  std::vector<Row> rows;
  for_each_main_row(report, [&](const Row& row) { rows.push_back(row); });
  return rows;
}

void add_csv_line(const Row& row, std::string& text) {
  for (const Field& field : row) {
    if (&field != row.data()) text += ',';
    text += csv_cell(field);
  }
  text += '\n';
}

void write(const Report& report, Format format, std::ostream& out, Detail detail) {
  if (format == Format::Json) return write_json(report, out);
  if (format == Format::Table) return write_text(report, detail, out);
  if (report.csv.empty()) return write_csv(report, out);
  out << report.csv;
}

std::string render(const Report& report, Format format) {
  std::ostringstream text;
  write(report, format, text);
  return std::move(text).str();
}

bool is_json_report(std::string_view text, std::string_view kind) {
  return text.starts_with(fmt::format("{{\n  \"tcosim\": \"{}\",\n  \"version\": {},", kind, output_version));
}

}  // namespace tcosim::app
