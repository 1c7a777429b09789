#include "tcosim/report/report.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tcosim/base/text.hpp"
#include "tcosim/report/text_table.hpp"

namespace tcosim {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Row& row) {
  Json object = Json::object();
  for (const Field& field : row) {
    object[field.name] = std::visit(
        []<class Value>(const Value& value) -> Json {
          if constexpr (std::is_same_v<Value, std::monostate>) {
            return nullptr;
          } else if constexpr (std::is_same_v<Value, Row>) {
            return to_json(value);
          } else {
            return value;
          }
        },
        field.value);
  }
  return object;
}

std::string render_json(const Report& report) {
  Json document = {{"tcosim", report.kind}, {"version", output_version}};
  document.update(to_json(report.fields));
  for (const Report::List& list : report.lists) {
    Json& rows = document[list.name] = Json::array();
    for (const Row& row : list.rows) rows.push_back(to_json(row));
  }
  document["notes"] = report.notes;
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string quoted(std::string text) {
  // A spreadsheet would run a cell that starts like a formula, unless it is a plain number.
  const bool starts_formula =
      !text.empty() && std::string_view("=+-@\t\r").find(text[0]) != std::string::npos;
  if (starts_formula && text.find_first_not_of("0123456789.", 1) != std::string::npos) text.insert(0, "'");
  if (std::ranges::none_of(text, [](char letter) {
        return letter == ',' || letter == '"' || letter == '\n' || letter == '\r';
      }))
    return text;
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
          return quoted(value);
        } else if constexpr (std::is_same_v<Value, Row>) {
          std::vector<std::string> parts;
          parts.reserve(value.size());
          for (const Field& part : value) parts.push_back(part.name + "=" + csv_cell(part));
          return quoted(fmt::format("{}", fmt::join(parts, ",")));
        } else {
          return fmt::format("{}", value);
        }
      },
      field.value);
}

std::string render_csv(const Report& report) {
  const std::vector<Row> rows = main_rows(report);
  std::vector<std::string> columns;
  const auto column_of = [&](const Field& field) -> std::size_t {
    return std::ranges::find(columns, field.name) - columns.begin();
  };
  for (const Row& row : rows)
    for (const Field& field : row)
      if (column_of(field) == columns.size()) columns.push_back(field.name);
  Row line;
  for (const std::string& column : columns) line.push_back({.value = column});
  std::string text;
  add_csv_line(line, text);
  for (const Row& row : rows) {
    std::ranges::fill(line, Field{});
    for (const Field& field : row) line[column_of(field)].value = field.value;
    add_csv_line(line, text);
  }
  return text;
}

}  // namespace

Field count_field(std::string name, double count) {
  if (count < 0x1p62) return {std::move(name), static_cast<std::int64_t>(std::llround(count))};
  return {std::move(name), count};
}

std::vector<Row> main_rows(const Report& report) {
  std::vector<Row> rows;
  if (report.csv_lists == 0)
    std::ranges::copy(report.csv_fields, std::back_inserter(rows.emplace_back(report.fields)));
  for (std::size_t list = 0; list < report.csv_lists; ++list)
    std::ranges::copy(report.lists[list].rows, std::back_inserter(rows));
  return rows;
}

void add_csv_line(const Row& row, std::string& text) {
  for (const Field& field : row) {
    if (&field != row.data()) text += ',';
    text += csv_cell(field);
  }
  text += '\n';
}

std::string render(const Report& report, Format format) {
  if (format == Format::Json) return render_json(report);
  if (format == Format::Csv) return report.csv.empty() ? render_csv(report) : report.csv;
  if (report.is_file) return report.text;
  std::string text = report.text + (report.notes.empty() ? "" : "\n");
  for (const std::string& note : report.notes) text += paragraph("Note: " + note, 6);
  return text;
}

bool is_json_report(std::string_view text, std::string_view kind) {
  return text.starts_with(fmt::format("{{\n  \"tcosim\": \"{}\",\n  \"version\": {},", kind, output_version));
}

}  // namespace tcosim
