#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

/// A date in days since 1970, under each order of day, month and year in which it is valid. An unambiguous
/// date, such as 2023-11-16, is the same under all. The entry for `Auto` is empty.
using DateReadings = EnumArray<DateOrder, std::optional<int>>;

/// Reads `2023-11-16`, `11/16/2023`, `16.11.23` or `16 Nov 2023`.
std::optional<DateReadings> parse_date(std::string_view text);

/// A date and a time of day, kept apart so that microseconds are not lost to rounding.
struct Timestamp {
  std::optional<DateReadings> date;
  /// Seconds since the date's midnight, in UTC.
  double seconds = 0;
  /// The period in seconds at which a time with no date wraps around: a day or an hour. 0 if there is a date.
  double period = 0;
};

/// Reads `2023-11-16 18:17:03.9799600`, with `T` or a zone, and what spreadsheets make of it:
/// `11/16/2023 6:17:03 PM`, `16.11.2023 18:17:03,98`, `18:17:03.98` or `17:04.0`.
///
/// A trace has many rows in each minute, so the parser remembers the last minute that it read.
class TimestampParser {
 public:
  /// Throws an `InputError` with no location, which the caller adds.
  Timestamp parse(std::string_view text);

 private:
  /// The previous timestamp's text before and after its seconds, and the minute that it parsed to.
  std::string before_;
  std::string after_;
  std::optional<Timestamp> minute_;
};

}  // namespace tcosim::workload
