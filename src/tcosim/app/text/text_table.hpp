#pragma once

#include <string>
#include <vector>

namespace tcosim::app {

inline constexpr std::size_t terminal_width = 120;

/// Columns for a terminal. A heading that starts with '>' aligns its column to the right, and a newline in
/// one breaks it.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> headings);

  void add(std::vector<std::string> cells);
  /// One line for each row, however long. Leaves out the headings if all are empty.
  std::string str() const;
  /// As `str`, but wraps the cells of the widest columns to fit `terminal_width`.
  std::string fitted() const;
  /// The width of `str`, if no column were wider than `widest_column`.
  std::size_t width(std::size_t widest_column) const;

 private:
  std::vector<std::size_t> column_widths() const;
  std::string laid_out(const std::vector<std::size_t>& limits) const;

  std::vector<bool> to_the_right_;
  /// The lines of each heading.
  std::vector<std::vector<std::string>> headings_;
  std::vector<std::vector<std::string>> rows_;
};

/// Text broken into lines that suit a terminal, with a hanging indent.
std::string paragraph(std::string_view text, std::size_t indent = 0);

/// One paragraph for each sentence.
std::string paragraphs(const std::vector<std::string>& sentences);

/// A blank line, a title and a list; nothing if there are no items.
std::string bullets(std::string_view title, const std::vector<std::string>& items);

std::string capitalised(std::string text);

/// "a, b and c"
std::string listed(const std::vector<std::string>& items);

/// Three significant digits, and commas between thousands: 0.0123, 1.23, 1,234.
std::string readable(double value);

/// 0.123 as "12%". Only 0 and 1 themselves become "0%" and "100%".
std::string percent(double share);

/// Formats a ratio as "1.23x"; near 1, with enough digits to tell it from 1.
std::string times(double ratio);

/// A ratio as a difference: "3.1% higher", "40% lower", "2.50x as high" or "the same".
std::string higher_or_lower(double ratio);

/// "1 chip", "1,200 chips"
std::string counted(double count, std::string_view noun);

}  // namespace tcosim::app
