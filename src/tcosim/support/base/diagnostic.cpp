#include "tcosim/support/base/diagnostic.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {
namespace {

constexpr std::string_view error_mark = "error: ";
constexpr std::string_view help_mark = "\n  help: ";

std::string render(const Location& where, std::string_view cause, std::string_view help) {
  std::string text = where.file;
  if (where.line > 0) text += fmt::format(":{}:{}", where.line, where.column);
  text += fmt::format("{}{}{}", text.empty() ? "" : ": ", error_mark, cause);
  text = printable(text);
  if (!help.empty()) text.append(help_mark).append(printable(help));
  return text;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

InputError::InputError(const Location& where, std::string_view cause, std::string_view help)
    : std::runtime_error(render(where, cause, help)) {}

std::string InputError::summary() const {
  std::string text = what();
  text.erase(0, text.find(error_mark) + error_mark.size());
  const std::size_t help = text.find(help_mark);
  return help == std::string::npos ? text : text.replace(help, help_mark.size(), "; ");
}

std::string InputError::placed_summary() const {
  const std::string_view text = what();
  return std::string(text.substr(0, text.find(error_mark))) + summary();
}

InputError InputError::with(std::string_view circumstance) const {
  std::string text = what();
  return InputError(text.insert(std::min(text.find(help_mark), text.size()), printable(circumstance)));
}

std::string suggest(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const std::string typed = lower_case(word.substr(0, 100));
  const std::string* closest = nullptr;
  std::size_t least = std::max<std::size_t>(2, typed.size() / 3 + 1);
  for (const std::string& candidate : known) {
    const std::string name = lower_case(candidate);
    const bool abbreviated = typed.size() >= 3 && (name.starts_with(typed) || name.ends_with("." + typed));
    const std::size_t distance = abbreviated ? 1 : edit_distance(typed, name);
    if (distance < least && distance < name.size()) {
      least = distance;
      closest = &candidate;
    }
  }
  if (closest != nullptr) return fmt::format("did you mean '{}'?", *closest);
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(known), 30);
  return fmt::format("choose from {}{}", fmt::join(known.begin(), known.begin() + shown, ", "),
                     shown < std::ssize(known) ? ", ..." : "");
}

}  // namespace tcosim::inline support
