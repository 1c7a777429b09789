#pragma once

#include <string>
#include <vector>

namespace tcosim::app {

/// Columns for a terminal. A heading that starts with '>' aligns its column to the right.
class TextTable {
 public:
  explicit TextTable(std::vector<std::string> headings);

  void add(std::vector<std::string> cells);
  /// Leaves out the headings if all are empty.
  std::string str() const;

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

/// Text broken into lines that suit a terminal, with a hanging indent.
std::string paragraph(std::string_view text, std::size_t indent = 0);

/// One paragraph for each sentence.
std::string paragraphs(const std::vector<std::string>& sentences);

std::string capitalised(std::string text);

/// Three significant digits, and commas between thousands: 0.0123, 1.23, 1,234.
std::string readable(double value);

/// 0.123 as "12%". Only 0 and 1 themselves become "0%" and "100%".
std::string percent(double share);

/// "1 chip", "1,200 chips"
std::string counted(double count, std::string_view noun);

}  // namespace tcosim::app
