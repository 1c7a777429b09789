#include "tcosim/base/csv.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "tcosim/base/units.hpp"

namespace tcosim {
namespace {

constexpr int title_limit = 20;
constexpr std::size_t column_limit = 1000;
constexpr std::size_t cell_limit = 5'000'000;

class RowReader {
 public:
  RowReader(const SourceFile& file, char separator) : file_(file), rest_(file.text), separator_(separator) {}

  bool at_end() const { return rest_.empty(); }

  CsvRow next() {
    CsvRow row{line_};
    row.cells.reserve(last_width_);
    for (char end = separator_; end == separator_;) {
      if (row.cells.size() == column_limit)
        throw InputError({file_.name, row.line, 1}, fmt::format("a row has over {} cells", column_limit));
      row.cells.push_back(cell());
      end = at_end() ? '\n' : take();
    }
    last_width_ = row.cells.size();
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
  }

 private:
  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '\n') ++line_;
    return letter;
  }

  std::string cell() {
    while (rest_.starts_with(' ')) take();
    std::string text;
    if (rest_.starts_with('"')) {
      const Location start{file_.name, line_, 1};
      for (take(); !rest_.starts_with('"') || rest_.starts_with("\"\""); text += take()) {
        if (at_end())
          throw InputError(start, "a quote in this row is never closed",
                           "close it, or check that the file is whole");
        if (rest_.starts_with('"')) take();
      }
      take();
    }
    const auto plain =
        std::ranges::find_if(rest_, [&](char letter) { return letter == separator_ || letter == '\n'; });
    const std::string_view tail(rest_.begin(), plain);
    rest_.remove_prefix(tail.size());
    return std::string(trim(text.append(tail)));
  }

  const SourceFile& file_;
  std::string_view rest_;
  char separator_;
  int line_ = 1;
  std::size_t last_width_ = 0;
};

/// Reads up to the header, if this reader's separator shows one.
std::optional<CsvRow> find_header(RowReader& reader, std::string_view landmark) {
  for (int titles = 0; titles < title_limit && !reader.at_end();) {
    CsvRow row = reader.next();
    if (row.cells.size() > 1 &&
        std::ranges::any_of(row.cells, [&](const std::string& cell) { return lower_case(cell) == landmark; }))
      return row;
    if (!row.cells.empty()) ++titles;
  }
  return std::nullopt;
}

void read_rows(RowReader& reader, Csv& table) {
  const std::vector<std::string>& headings = table.header.cells;
  std::set<std::string> seen;
  for (int column = 0; column < std::ssize(headings); ++column)
    if (!seen.insert(lower_case(headings[column])).second)
      throw InputError(table.where(table.header, column),
                       fmt::format("the heading '{}' is given twice", headings[column]), "rename one");
  while (!reader.at_end()) {
    CsvRow row = reader.next();
    if (row.cells.empty()) continue;
    if (row.cells.size() > headings.size())
      throw InputError(
          table.where(row, static_cast<int>(headings.size())),
          fmt::format("this row has {} cells, but the header has {}", row.cells.size(), headings.size()),
          "put quotes around a cell that holds the separator");
    if (table.rows.size() * headings.size() > cell_limit)
      throw InputError(table.where(row, 0),
                       fmt::format("the table is over the limit of {} cells", with_commas(cell_limit)));
    row.cells.resize(headings.size());
    table.rows.push_back(std::move(row));
  }
}

/// As in 1,234 or 12,345,678.9.
bool groups_thousands(std::string_view text) {
  const std::vector<std::string> groups = split(text.substr(0, text.find('.')), ',');
  return groups.size() > 1 && groups[0].size() <= 3 && !groups[0].starts_with('0') &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](const std::string& group) { return group.size() == 3; });
}

}  // namespace

int Csv::find(std::string_view heading) const {
  const auto found = std::ranges::find(header.cells, heading, lower_case);
  return found == header.cells.end() ? -1 : static_cast<int>(found - header.cells.begin());
}

double Csv::number(const CsvRow& row, int column, bool is_count) const {
  std::string text = row.cells[column];
  const bool has_point = text.find('.') != std::string::npos;
  const auto commas = std::ranges::count(text, ',');
  if (groups_thousands(text)) {
    if (is_count || has_point || commas > 1) std::erase(text, ',');
  } else if (commas == 1 && !has_point) {
    std::ranges::replace(text, ',', '.');
  }
  try {
    // 4.096 is 4096 where a point groups thousands, and 4.000 must not pass for 4.
    if (is_count && has_point && commas == 0 && text.size() - text.find('.') == 4 && text.find('.') <= 3 &&
        text.find_first_of("eE") == std::string::npos)
      throw InputError({}, fmt::format("the point in '{}' could mark decimals or thousands", text),
                       "write the count without one");
    return parse_number(text, {});
  } catch (const InputError& error) {
    throw InputError(where(row, column), fmt::format("in the column '{}', {}", header.cells[column],
                                                     text.empty() ? "this cell is empty" : error.summary()));
  }
}

void for_each_row(const SourceFile& file, char separator, const std::function<bool(CsvRow&)>& visit) {
  for (RowReader reader(file, separator); !reader.at_end();)
    if (CsvRow row = reader.next(); !row.cells.empty() && !visit(row)) return;
}

Csv parse_csv(const SourceFile& file, std::string_view landmark) {
  for (const char separator : {',', ';', '\t'}) {
    RowReader reader(file, separator);
    std::optional<CsvRow> header = find_header(reader, landmark);
    if (!header) continue;
    Csv table{file.name, std::move(*header)};
    read_rows(reader, table);
    return table;
  }
  return {file.name, {1}};
}

}  // namespace tcosim
