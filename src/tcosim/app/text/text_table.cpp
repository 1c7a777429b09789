#include "tcosim/app/text/text_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t line_width = 110;
constexpr std::size_t unit_width = 6;

/// The length of UTF-8 text in characters, not bytes.
std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

}  // namespace

TextTable::TextTable(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    if (to_the_right_.back()) heading.erase(0, 1);
  }
  if (!std::ranges::all_of(headings, &std::string::empty)) add(std::move(headings));
}

void TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  cells.resize(to_the_right_.size());
  rows_.push_back(std::move(cells));
}

std::string TextTable::str() const {
  std::vector<std::size_t> widths(to_the_right_.size());
  for (const auto& row : rows_)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      line += (to_the_right_[i] ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string paragraph(std::string_view text, std::size_t indent) {
  std::string lines;
  std::size_t column = 0;
  for (const std::string& word : split(printable(text), ' ')) {
    // Wrap early before a number, so that its unit fits on the same line.
    const bool is_number = !word.empty() && std::isdigit(static_cast<unsigned char>(word.back())) != 0;
    if (column > indent && column + 1 + width_of(word) + (is_number ? unit_width : 0) > line_width) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > 0) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width_of(word);
  }
  return lines + '\n';
}

std::string paragraphs(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text += paragraph(sentence, 2);
  return text;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string readable(double value) {
  if (value == 0 || std::abs(value) >= 99.95) return with_commas(value);
  return fmt::format("{:.{}f}", value,
                     2 - static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005))));
}

std::string percent(double share) {
  if (share > 0 && share < 0.005) return "<1%";
  if (share >= 0.995 && share < 1 - 1e-9) return ">99%";
  return fmt::format("{:.0f}%", 100 * share);
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace tcosim::app
