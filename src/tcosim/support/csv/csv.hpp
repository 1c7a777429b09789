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
  /// The lines of the comments and totals below the header, which are not among the rows.
  std::vector<int> left_out;

  /// The column whose heading has this `column_name`, or -1.
  int find(std::string_view name) const;
  /// Its column counts cells, not characters.
  Location where(const CsvRow& row, int column) const { return {file, row.line, column + 1}; }
  /// Reads a number as a spreadsheet may have saved it. In a count a comma can only group thousands.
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
/// Whether it is a word such as "Sum" or "Average", which may mark such a row or be an ordinary name.
bool names_a_statistic(std::string_view cell);

/// Splits lines into rows of cells, with libcsv.
class CsvSplitter {
 public:
  CsvSplitter(std::string file, char separator);
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter();

  /// Takes the next line, without its line end. Returns the row that it completes, less its empty last
  /// cells, or null if that row is empty or a quoted cell goes on. The row is valid until the next call.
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
  /// A quoted heading may go on below `row.line`.
  int last_line;
};

/// The first row that `is_header` accepts when it is split at commas, semicolons, tabs or bars. Comments and
/// up to 20 titles may stand above it.
std::optional<CsvHeader> find_header(std::string_view text,
                                     const std::function<bool(const CsvRow&)>& is_header);

/// Reads a table whose header is the first row with the column `landmark`. Titles above it, empty rows,
/// repeats of the header, comments and totals are left out. With no such row, the header is empty.
Csv parse_csv(const SourceFile& file, std::string_view landmark);

}  // namespace tcosim::inline support
