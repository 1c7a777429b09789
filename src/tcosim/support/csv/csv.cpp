#include "tcosim/support/csv/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>
#include <set>

#include <csv.h>
#include <fmt/format.h>

#include "tcosim/support/base/thousands.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::inline support {
namespace {

constexpr int title_limit = 20;
/// Counts comments and empty lines too.
constexpr int lines_above_header_limit = 1000;
constexpr int header_line_limit = 20;
constexpr std::size_t column_limit = 1000;
constexpr std::size_t cell_limit = 5'000'000;
/// Limits a multi-line row, so that a quote that is never closed cannot pull a large file into memory.
constexpr std::size_t row_byte_limit = 4 << 20;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// The row that starts the text, if it can be split at this separator.
std::optional<CsvHeader> first_row(std::string_view text, int line, char separator) {
  CsvSplitter splitter("", separator);
  try {
    for (int last = line; last < line + header_line_limit && !text.empty(); ++last) {
      if (const CsvRow* row = splitter.read(take_line(text), last)) return CsvHeader{*row, separator, last};
      if (!splitter.is_inside_quotes()) break;
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void refuse_repeated_headings(const Csv& table) {
  const std::vector<std::string>& headings = table.header.cells;
  std::set<std::string> seen;
  for (int column = 0; column < std::ssize(headings); ++column)
    if (!headings[column].empty() && !seen.insert(column_name(headings[column])).second)
      throw InputError(table.where(table.header, column),
                       fmt::format("the heading '{}' is given twice", headings[column]), "rename one");
}

/// A cell's number with a point for decimals and no mark for thousands, as far as its marks are unambiguous.
std::string without_local_marks(std::string text, bool is_count) {
  const std::size_t comma = text.find(',');
  const auto commas = std::ranges::count(text, ',');
  const auto points = std::ranges::count(text, '.');
  // The same text with commas and points swapped, to test for the continental format.
  std::string exchanged = text;
  for (char& letter : exchanged) letter = letter == '.' ? ',' : letter == ',' ? '.' : letter;
  if (commas_group_thousands(text))
    return is_count || points > 0 || commas > 1 ? replace_all(text, ",", "") : text;
  if (commas_group_thousands(exchanged) && (commas == 1 || points > 1))
    return replace_all(exchanged, ",", "");
  if (commas == 1 && points == 0) text[comma] = '.';
  for (const std::string_view space : {" ", "'", "\u2019", "\u202F", "\u2009"})
    if (text.find(',') == std::string::npos && commas_group_thousands(replace_all(text, space, ",")))
      return replace_all(text, space, "");
  return text;
}

bool has_decimal_comma(std::string_view cell) {
  return std::ranges::count(cell, ',') == 1 && cell.find('.') == std::string_view::npos;
}

/// Whether the first rows of a column have a number such as 0,125 or 8,25, which tells how to read 1,503.
bool shows_decimal_commas(const std::vector<CsvRow>& rows, int column) {
  return std::ranges::any_of(rows | std::views::take(100), [&](const CsvRow& row) {
    return column < std::ssize(row.cells) && has_decimal_comma(row.cells[column]) &&
           is_digit(row.cells[column][0]) && !commas_group_thousands(row.cells[column]);
  });
}

/// A comment row starts with `#`. A data row that starts with an id such as #17 is not a comment.
bool is_comment(const CsvRow& row) {
  const std::string& first = row.cells.front();
  return first.starts_with('#') && !is_spreadsheet_error(first) &&
         (!is_digit(first[1]) || row.cells.size() == 1);
}

/// Whether a row has the label of a total, and nothing else in the column `key` that every other row fills.
bool is_total(const CsvRow& row, int key) {
  const auto label = std::ranges::find_if_not(row.cells, &std::string::empty);
  const bool lacks_key = key >= std::ssize(row.cells) || row.cells[key].empty() || &row.cells[key] == &*label;
  return lacks_key && (labels_a_total(*label) || names_a_statistic(*label));
}

std::string label_of(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return lower_case(trim(cell));
}

}  // namespace

struct CsvSplitter::State {
  std::string file;
  csv_parser parser{};
  /// Reused for every row, to avoid allocating its cells.
  CsvRow row;
  std::size_t cells = 0;
  std::size_t bytes = 0;
  bool is_complete = true;

  static void add_cell(void* text, std::size_t size, void* self) {
    State& state = *static_cast<State*>(self);
    if (state.cells > column_limit) return;
    if (state.cells == state.row.cells.size()) state.row.cells.emplace_back();
    state.row.cells[state.cells++] = trim({static_cast<const char*>(text), size});
  }
  static void end_row(int /*line_end*/, void* self) { static_cast<State*>(self)->is_complete = true; }

  void parse(std::string_view text) {
    if (csv_parse(&parser, text.data(), text.size(), add_cell, end_row, this) < text.size()) refuse_quote();
  }

  [[noreturn]] void refuse_quote() const {
    throw InputError(
        {file, row.line, 1}, "a quote in this row is never closed at the end of a cell",
        "close it, or check that the file is whole. A quote inside a quoted cell is written twice");
  }
};

CsvSplitter::CsvSplitter(std::string file, char separator) : state_(std::make_unique<State>()) {
  state_->file = std::move(file);
  csv_init(&state_->parser, 0);
  csv_set_delim(&state_->parser, separator);
  csv_set_blk_size(&state_->parser, 1 << 16);
}

CsvSplitter::~CsvSplitter() { csv_free(&state_->parser); }

CsvRow* CsvSplitter::read(std::string_view line, int number) {
  State& state = *state_;
  // Stray quotes are harmless within a line. Across lines they would swallow rows, so there they are refused.
  csv_set_opts(&state.parser, state.is_complete ? CSV_REPALL_NL : CSV_REPALL_NL | CSV_STRICT);
  if (state.is_complete) {
    state.row.line = number;
    state.cells = state.bytes = 0;
  } else if (state.bytes > row_byte_limit) {
    state.refuse_quote();
  }
  state.bytes += line.size() + 1;
  state.is_complete = false;
  state.parse(line);
  state.parse("\n");
  if (state.cells > column_limit)
    throw InputError({state.file, state.row.line, 1}, fmt::format("a row has over {} cells", column_limit));
  if (!state.is_complete) return nullptr;
  while (state.cells > 0 && state.row.cells[state.cells - 1].empty()) --state.cells;
  state.row.cells.resize(state.cells);
  return state.cells > 0 ? &state.row : nullptr;
}

bool CsvSplitter::is_inside_quotes() const { return !state_->is_complete; }

void CsvSplitter::finish() const {
  if (is_inside_quotes()) state_->refuse_quote();
}

int Csv::find(std::string_view name) const {
  const auto found = std::ranges::find(header.cells, name, column_name);
  return found == header.cells.end() ? -1 : static_cast<int>(found - header.cells.begin());
}

double Csv::number(const CsvRow& row, int column, bool is_count) const {
  const std::string& cell = row.cells[column];
  // Nearly every cell is a plain number, and a trace has millions.
  double value = 0;
  const auto [end, failure] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (failure == std::errc{} && *end == '\0' && std::isfinite(value) &&
      !(is_count && point_may_group_thousands(cell)))
    return value;
  try {
    if (cell.empty()) throw InputError({}, "this cell is empty");
    if (is_spreadsheet_error(cell))
      throw InputError({}, fmt::format("'{}' is a spreadsheet's error, not a number", cell),
                       "mend the cell, or remove the row");
    if (is_count) refuse_ambiguous_point(cell, {});
    if (!is_count && has_decimal_comma(cell) && shows_decimal_commas(rows, column))
      return parse_number(without_local_marks(replace_all(cell, ",", "."), false), {});
    return parse_number(without_local_marks(cell, is_count), {});
  } catch (const InputError& error) {
    throw InputError(where(row, column),
                     fmt::format("in the column '{}', {}", header.cells[column], error.summary()));
  }
}

void Csv::fit_to_header(CsvRow& row) const {
  const std::size_t width = header.cells.size();
  if (row.cells.size() > width)
    throw InputError(where(row, static_cast<int>(width)),
                     fmt::format("this row has {} cells, but the header has {}", row.cells.size(), width),
                     "put quotes around a cell that holds the separator");
  row.cells.resize(width);
}

std::string column_name(std::string_view heading) {
  std::string name = lower_case(heading);
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return name;
}

bool is_spreadsheet_error(std::string_view cell) {
  if (!cell.starts_with('#')) return false;
  // Spreadsheets translate these names, but keep them in capitals: #REF!, #DIV/0!, #NAME?, #BEZUG!.
  const bool is_named = cell.size() > 3 && (cell.ends_with('!') || cell.ends_with('?')) &&
                        cell.find_first_of(" abcdefghijklmnopqrstuvwxyz") == std::string_view::npos;
  return is_named || cell == "#N/A" || cell == "#NV";
}

bool labels_a_total(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>({"total", "totals", "subtotal", "sub-total"});
  const std::vector<std::string> label = split(label_of(cell), ' ');
  return std::ranges::count(words, label.front()) > 0 || std::ranges::count(words, label.back()) > 0;
}

bool names_a_statistic(std::string_view cell) {
  constexpr auto words =
      std::to_array<std::string_view>({"sum", "overall", "all", "average", "avg", "mean", "median", "min",
                                       "minimum", "max", "maximum", "count"});
  return std::ranges::count(words, label_of(cell)) > 0;
}

void for_each_row(const SourceFile& file, char separator, const std::function<void(CsvRow&)>& visit,
                  int skipped_lines) {
  CsvSplitter splitter(file.name, separator);
  std::string_view rest = file.text;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (number <= skipped_lines) continue;
    if (CsvRow* row = splitter.read(line, number)) visit(*row);
  }
  splitter.finish();
}

std::optional<CsvHeader> find_header(std::string_view text,
                                     const std::function<bool(const CsvRow&)>& is_header) {
  int titles = 0;
  for (int line = 1; line <= lines_above_header_limit && titles <= title_limit && !text.empty(); ++line) {
    for (const char separator : {',', ';', '\t', '|'})
      if (auto header = first_row(text, line, separator); header && is_header(header->row)) return header;
    const std::string_view title = take_line(text);
    if (title.find_first_not_of(",; \t") != std::string_view::npos && !title.starts_with('#')) ++titles;
  }
  return std::nullopt;
}

Csv parse_csv(const SourceFile& file, std::string_view landmark) {
  const std::optional<CsvHeader> header = find_header(file.text, [&](const CsvRow& row) {
    return row.cells.size() > 1 && std::ranges::count(row.cells, landmark, column_name) > 0;
  });
  if (!header) return {file.name, {1}};
  Csv table{file.name, header->row};
  refuse_repeated_headings(table);
  const auto add = [&, key = table.find(landmark)](CsvRow& row) {
    if (row.cells == table.header.cells) return;
    if (is_comment(row) || is_total(row, key)) return table.left_out.push_back(row.line);
    table.fit_to_header(row);
    if (table.rows.size() * row.cells.size() > cell_limit)
      throw InputError(table.where(row, 0),
                       fmt::format("the table is over the limit of {} cells", with_commas(cell_limit)));
    table.rows.push_back(row);
  };
  for_each_row(file, header->separator, add, header->last_line);
  return table;
}

}  // namespace tcosim::inline support
