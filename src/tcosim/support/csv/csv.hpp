#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;
};

/// Every row has as many cells as the header.
struct Csv {
  std::string file;
  CsvRow header;
  std::vector<CsvRow> rows;
  /// Line numbers of the comment and total rows below the header, which `rows` omits.
  std::vector<int> left_out;

  /// The column whose heading has this `column_name`, or -1.
  int find(std::string_view name) const;
  /// A cell's location for messages. Its column counts cells, not characters.
  Location where(const CsvRow& row, int column) const { return {file, row.line, column + 1}; }
  /// Parses a number in any common locale's format. If `is_count`, a comma is always a thousands separator.
  double number(const CsvRow& row, int column, bool is_count) const;
  /// Gives a row as many cells as the header. Throws if it has more.
  void fit_to_header(CsvRow& row) const;
};

/// A heading in lower case, with underscores for spaces and hyphens.
std::string column_name(std::string_view heading);

/// Whether a cell holds what a spreadsheet shows in place of a value, such as #REF! or #N/A.
bool is_spreadsheet_error(std::string_view cell);

/// Whether a cell marks its row as the total of other rows, as "Total" or "Subtotal:" do.
bool labels_a_total(std::string_view cell);
/// Whether a cell is a word such as "Sum" or "Average", which may mark a total or be an ordinary name.
bool names_a_statistic(std::string_view cell);

/// Splits lines into rows of cells, with libcsv.
class CsvSplitter {
 public:
  CsvSplitter(std::string file, char separator);
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter();

  /// Takes the next line, without its line end. Returns the row that it completes, less trailing empty cells,
  /// or null if that row is empty or a quoted cell continues. The row is valid until the next call.
  CsvRow* read(std::string_view line, int number);
  bool is_inside_quotes() const;
  /// Throws if the lines ended inside quotes.
  void finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Visits the rows that `CsvSplitter` finds after the first `skipped_lines`.
void for_each_row(const SourceFile& file, char separator, const std::function<void(CsvRow&)>& visit,
                  int skipped_lines = 0);

struct CsvHeader {
  CsvRow row;
  char separator;
  /// The header's last line, which is past `row.line` if a quoted heading spans lines.
  int last_line;
};

/// The first row that `is_header` accepts when it is split at commas, semicolons, tabs or bars. Comments and
/// up to 20 title lines may come before it.
std::optional<CsvHeader> find_header(std::string_view text,
                                     const std::function<bool(const CsvRow&)>& is_header);

/// Reads a table whose header is the first row with the column `landmark`. Titles above it, empty rows,
/// repeats of the header, comments and totals are left out. With no such row, the header is empty.
Csv parse_csv(const SourceFile& file, std::string_view landmark);

}  // namespace tcosim::inline support
