#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tcosim/base/diagnostic.hpp"
#include "tcosim/base/text.hpp"

namespace tcosim {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;
};

/// Every row has as many cells as the header.
struct Csv {
  std::string file;
  CsvRow header;
  std::vector<CsvRow> rows;

  /// The column with this heading, in any letter case, or -1.
  int find(std::string_view heading) const;
  /// Its column counts cells, not characters.
  Location where(const CsvRow& row, int column) const { return {file, row.line, column + 1}; }
  /// Reads a number as a spreadsheet may have saved it. In a count a comma can only group thousands.
  double number(const CsvRow& row, int column, bool is_count) const;
};

/// Visits the rows that are not empty, less their empty last cells, until `visit` returns false.
void for_each_row(const SourceFile& file, char separator, const std::function<bool(CsvRow&)>& visit);

/// Reads a table whose cells are separated by commas, semicolons or tabs. Its header is the first row that
/// has the heading `landmark`; titles above that, and empty rows, are left out. With no such row, the header
/// is empty.
Csv parse_csv(const SourceFile& file, std::string_view landmark);

}  // namespace tcosim
