#pragma once

#include <string_view>

#include "tcosim/support/base/diagnostic.hpp"

namespace tcosim::inline support {

/// Whether the commas of a number stand where they would group thousands, as in 1,234 or 12,345,678.9.
bool commas_group_thousands(std::string_view number);

/// Whether a number is written like 100.000, which much of the world reads as a hundred thousand.
bool point_may_group_thousands(std::string_view number);

/// Throws if `point_may_group_thousands`: a count has no decimals, so 100.000 must not read as 100.
void refuse_ambiguous_point(std::string_view number, const Location& where);

}  // namespace tcosim::inline support
