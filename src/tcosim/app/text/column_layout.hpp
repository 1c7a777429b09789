#pragma once

#include <string>
#include <vector>

// Lays any number of columns out in tables that fit a terminal, and explains them.

namespace tcosim::app {

struct Column {
  /// As for `TextTable`.
  std::string heading;
  std::vector<std::string> cells;
  /// For the legend; empty if the heading says it all.
  std::string meaning;
};

/// What the columns of some tables mean, once each.
class Legend {
 public:
  void add(const Column& column);
  std::string str() const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

/// The columns of one set of rows, by how much each belongs in the first table.
struct ColumnSet {
  /// They name a row, and start every table.
  std::vector<Column> names;
  /// They tell rows of one name apart. They follow the names if all of them fit there, and else the `main`.
  std::vector<Column> keys;
  std::vector<Column> main;
  std::vector<Column> further;

  /// One table if it fits the terminal, and else several, one under another.
  std::string str(Legend& legend) const;
};

}  // namespace tcosim::app
