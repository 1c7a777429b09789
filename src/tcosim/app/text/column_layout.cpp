#include "tcosim/app/text/column_layout.hpp"

#include <algorithm>
#include <span>

#include "tcosim/app/text/text_table.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::app {
namespace {

/// A wider column wraps its cells sooner than push another into the next table.
constexpr std::size_t widest_unwrapped = 34;

using Columns = std::vector<const Column*>;

Columns joined(std::initializer_list<std::span<const Column>> groups) {
  Columns all;
  for (const std::span<const Column> group : groups)
    for (const Column& column : group) all.push_back(&column);
  return all;
}

/// Leaves out the rows that have only their `names` cells.
TextTable table_of(const Columns& columns, std::size_t names) {
  std::vector<std::string> headings;
  for (const Column* column : columns) headings.push_back(column->heading);
  TextTable table(std::move(headings));
  for (std::size_t row = 0; row < columns[0]->cells.size(); ++row) {
    std::vector<std::string> cells;
    for (const Column* column : columns) cells.push_back(column->cells[row]);
    if (!std::ranges::all_of(std::span(cells).subspan(names), &std::string::empty))
      table.add(std::move(cells));
  }
  return table;
}

}  // namespace

void Legend::add(const Column& column) {
  if (column.meaning.empty()) return;
  const std::string name =
      replace_all(column.heading.substr(column.heading.starts_with('>') ? 1 : 0), "\n", " ");
  const auto same = std::ranges::find(entries_, name, [](const auto& entry) { return entry.first; });
  if (same == entries_.end()) {
    entries_.emplace_back(name, column.meaning);
  } else if (std::ranges::count(entries_, std::pair{name, column.meaning}) == 0) {
    entries_.emplace(same + 1, name, column.meaning);
  }
}

std::string Legend::str() const {
  if (entries_.empty()) return "";
  TextTable table({"", "", ""});
  for (const auto& [name, meaning] : entries_) table.add({"", name, meaning});
  return "\nColumns:\n" + table.fitted();
}

std::string ColumnSet::str(Legend& legend) const {
  const auto fits = [&](const Columns& columns) {
    return table_of(columns, names.size()).width(widest_unwrapped) <= terminal_width;
  };
  const bool are_keys_first = fits(joined({names, keys, main}));
  const Columns all = are_keys_first ? joined({keys, main, further}) : joined({main, keys, further});
  // Unless all fit in one table, the first ends with the main columns.
  const bool is_one_table = fits(joined({names, keys, main, further}));
  const std::size_t first_break =
      is_one_table ? all.size() : main.size() + (are_keys_first ? keys.size() : 0);

  for (const Column& column : names) legend.add(column);
  std::vector<Columns> tables;
  for (std::size_t i = 0; i < all.size(); ++i) {
    legend.add(*all[i]);
    if (i > 0 && i != first_break) {
      tables.back().push_back(all[i]);
      if (fits(tables.back())) continue;
      tables.back().pop_back();
    }
    tables.emplace_back(joined({names})).push_back(all[i]);
  }
  std::string text;
  for (const Columns& columns : tables) text += "\n" + table_of(columns, names.size()).fitted();
  return text;
}

}  // namespace tcosim::app
