#include "tcosim/app/text/text_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t line_width = 110;
constexpr std::size_t unit_width = 6;
constexpr std::size_t column_gap = 2;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// The length of UTF-8 text in characters, not bytes.
std::size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

/// Breaks text after a space, or else after punctuation, or else within a word.
std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (width_of(text) > width) {
    std::size_t end = 0;
    for (std::size_t count = 0; count < width || !starts_character(text[end]); ++end)
      count += starts_character(text[end]) ? 1 : 0;
    if (const std::size_t space = text.rfind(' ', end); space != std::string_view::npos && space > 0) {
      end = space;
    } else if (const std::size_t mark = text.find_last_of(",._-/", end - 1); mark != std::string_view::npos) {
      end = mark + 1;
    }
    lines.emplace_back(text.substr(0, end));
    text = trim(text.substr(end));
  }
  lines.emplace_back(text);
  return lines;
}

std::size_t total_width(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), column_gap * widths.size()) - column_gap;
}

}  // namespace

TextTable::TextTable(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    if (to_the_right_.back()) heading.erase(0, 1);
    std::vector<std::string>& lines = headings_.emplace_back();
    if (heading.empty()) continue;
    for (const std::string& line : split(heading, '\n')) lines.push_back(printable(line));
  }
}

void TextTable::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  cells.resize(to_the_right_.size());
  rows_.push_back(std::move(cells));
}

std::vector<std::size_t> TextTable::column_widths() const {
  std::vector<std::size_t> widths(headings_.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    for (const std::string& line : headings_[i]) widths[i] = std::max(widths[i], width_of(line));
    for (const auto& row : rows_) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  return widths;
}

std::size_t TextTable::width(std::size_t widest_column) const {
  std::vector<std::size_t> widths = column_widths();
  for (std::size_t& each : widths) each = std::min(each, widest_column);
  return total_width(widths);
}

std::string TextTable::str() const { return laid_out(column_widths()); }

std::string TextTable::fitted() const {
  std::vector<std::size_t> widths = column_widths();
  for (std::size_t& each : widths) each = std::min(each, terminal_width);
  while (total_width(widths) > terminal_width && std::ranges::max(widths) > 1)
    --*std::ranges::max_element(widths);
  return laid_out(widths);
}

std::string TextTable::laid_out(const std::vector<std::size_t>& limits) const {
  std::string text;
  std::vector<std::vector<std::string>> cells(limits.size());
  const auto add_cells = [&](bool sits_at_the_bottom) {
    std::size_t height = 0;
    for (const auto& lines : cells) height = std::max(height, lines.size());
    for (auto& lines : cells)
      lines.insert(sits_at_the_bottom ? lines.begin() : lines.end(), height - lines.size(), "");
    for (std::size_t at = 0; at < height; ++at) {
      std::string line;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string padding(limits[i] - width_of(cells[i][at]), ' ');
        line += (to_the_right_[i] ? padding + cells[i][at] : cells[i][at] + padding) +
                std::string(column_gap, ' ');
      }
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  };
  for (std::size_t i = 0; i < cells.size(); ++i)
    for (const std::string& line : headings_[i])
      std::ranges::move(wrapped(line, limits[i]), std::back_inserter(cells[i]));
  add_cells(true);
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = wrapped(row[i], limits[i]);
    add_cells(false);
  }
  return text;
}

std::string paragraph(std::string_view text, std::size_t indent) {
  std::string lines;
  std::size_t column = 0;
  for (const std::string& whole : split(printable(trim(text)), ' ')) {
    for (const std::string& word : wrapped(whole, terminal_width - 2 * indent)) {
      // Wrap early before a number, so that its unit fits on the same line.
      const bool is_number = !word.empty() && is_digit(word.back());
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
  }
  return lines + '\n';
}

std::string paragraphs(const std::vector<std::string>& sentences) {
  std::string text;
  for (const std::string& sentence : sentences) text += paragraph(sentence, 2);
  return text;
}

std::string bullets(std::string_view title, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = "\n" + paragraph(title);
  for (const std::string& item : items) text += paragraph("- " + item, 2);
  return text;
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items)
    text += (&item == items.data() ? "" : &item == &items.back() ? " and " : ", ") + item;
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
  return fmt::format("{:.0f}%", std::round(100 * share));
}

std::string times(double ratio) {
  const double gap = std::abs(ratio - 1);
  return fmt::format("{:.{}f}x", ratio,
                     ratio < 0.01 || (gap < 0.001 && gap > 5e-5) ? 4
                     : ratio < 0.1 || (gap < 0.01 && gap > 5e-5) ? 3
                                                                 : 2);
}

std::string higher_or_lower(double ratio) {
  const double gap = std::abs(ratio - 1);
  if (gap < 5e-4) return "the same";
  if (ratio >= 2) return times(ratio) + " as high";
  return fmt::format("{:.{}f}% {}", 100 * gap, gap < 0.0995 || ratio < 0.05 ? 1 : 0,
                     ratio > 1 ? "higher" : "lower");
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

}  // namespace tcosim::app
