#include "tcosim/support/base/thousands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {
namespace {

bool has_groups(std::string_view number, char mark) {
  number = trim(number);
  if (number.starts_with('+') || number.starts_with('-')) number.remove_prefix(1);
  const std::size_t first = number.find(mark);
  if (first == 0 || first > 3 || number.starts_with('0') || (number.size() - first) % 4 != 0) return false;
  for (std::size_t at = 0; at < number.size(); ++at)
    if (at % 4 == first % 4 ? number[at] != mark : !is_digit(number[at])) return false;
  return true;
}

}  // namespace

bool commas_group_thousands(std::string_view number) {
  return has_groups(number.substr(0, number.find('.')), ',');
}

bool point_may_group_thousands(std::string_view number) {
  return std::ranges::count(number, '.') == 1 && has_groups(number, '.');
}

void refuse_ambiguous_point(std::string_view number, const Location& where) {
  if (!point_may_group_thousands(number)) return;
  std::string_view decimal = trim(number);
  decimal = decimal.substr(0, decimal.find_last_not_of('0') + 1);
  if (decimal.ends_with('.')) decimal.remove_suffix(1);
  const std::string whole = replace_all(trim(number), ".", "");
  throw InputError(where, fmt::format("the point in '{}' could mark decimals or thousands", trim(number)),
                   decimal == trim(number) ? fmt::format("write {} or {}0", whole, decimal)
                                           : fmt::format("write {} or {}", whole, decimal));
}

}  // namespace tcosim::inline support
