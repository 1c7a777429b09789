#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

/// A date in days since 1970, under each order of day, month and year that can read it. A date that leaves no
/// doubt, such as 2023-11-16, is the same under all. `Auto` has none.
using DateReadings = EnumArray<DateOrder, std::optional<int>>;

/// Reads `2023-11-16`, `11/16/2023`, `16.11.23` or `16 Nov 2023`.
std::optional<DateReadings> parse_date(std::string_view text);

/// A time in two parts, so that microseconds survive beside a date.
struct Timestamp {
  std::optional<DateReadings> date;
  /// From the date's midnight in UTC.
  double seconds = 0;
  /// The seconds after which a clock with no date starts again: a day or an hour. 0 if there is a date.
  double period = 0;
};

/// Reads `2023-11-16 18:17:03.9799600`, with `T` or a zone, and what spreadsheets make of it:
/// `11/16/2023 6:17:03 PM`, `16.11.2023 18:17:03,98`, `18:17:03.98` or `17:04.0`.
///
/// A trace has many rows in each minute, so the parser remembers the last minute that it read.
class TimestampParser {
 public:
  /// Throws an `InputError` that has no place.
  Timestamp parse(std::string_view text);

 private:
  /// The last time's text before and after its seconds, and what they came to.
  std::string before_;
  std::string after_;
  std::optional<Timestamp> minute_;
};

}  // namespace tcosim::workload
