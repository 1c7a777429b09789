#include "tcosim/workload/layers/model.hpp"

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::workload {

std::optional<std::int64_t> Axes::take(std::string_view name) {
  const Setting* setting = find_setting(given_, asked_.emplace_back(lower_case(name)));
  return setting == nullptr ? std::nullopt : std::optional(parse_count(*setting, 1, kernel::size_limit));
}

std::optional<double> Axes::take_value(std::string_view name) {
  const Setting* setting = find_setting(given_, asked_.emplace_back(lower_case(name)));
  if (setting == nullptr) return std::nullopt;
  const std::string text = lower_case(setting->text);
  return text == "true" ? 1 : text == "false" ? 0 : parse_number(text, setting->where);
}

}  // namespace tcosim::workload
