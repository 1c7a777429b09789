#include "tcosim/workload/layers/model.hpp"

#include "tcosim/kernel/expr/signature.hpp"

namespace tcosim::workload {

std::optional<std::int64_t> Axes::take(std::string_view name) {
  const Setting* setting = find_setting(given_, asked_.emplace_back(lower_case(name)));
  return setting == nullptr ? std::nullopt : std::optional(parse_count(*setting, 1, kernel::size_limit));
}

}  // namespace tcosim::workload
