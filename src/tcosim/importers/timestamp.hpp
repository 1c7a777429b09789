#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "tcosim/base/diagnostic.hpp"

namespace tcosim {

/// A time in two parts, so that microseconds survive beside a date.
struct Timestamp {
  /// Since 1970, if the month comes first and if the day does; NaN for a reading that is no date.
  std::array<double, 2> days{};
  double seconds = 0;
  /// The seconds after which a clock with no date starts again; 0 if it never does.
  double period = 0;
};

/// Reads `2023-11-16 18:17:03.9799600`, with `T` or a zone, and what spreadsheets make of it:
/// `11/16/2023 6:17:03 PM`, `16.11.2023 18:17:03,98`, `18:17:03.98` or `17:04.0`.
Timestamp parse_timestamp(std::string_view text, const Location& where);

/// Seconds from the earliest. Where day and month could be either way round, the shorter span decides. Times
/// with no date are taken to be roughly in order. There must be some. Empty if no one reading suits all the
/// dates.
std::vector<double> elapsed_seconds(const std::vector<Timestamp>& stamps);

}  // namespace tcosim
