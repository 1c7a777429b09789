#pragma once

#include <string_view>

#include "tcosim/support/csv/csv.hpp"
#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

/// Which columns of a trace are read; -1 for one that it lacks.
struct TraceColumns {
  int prompt = -1;
  int output = -1;
  int time = -1;
  /// The dates, if `time` holds only the time of day.
  int date = -1;
  /// Whether each time counts from the row before.
  bool has_gaps = false;
  /// Whether the heading, like `time` or `send_time`, would also suit a duration. The values must then show
  /// that they are arrivals.
  bool may_be_durations = false;
  /// As the time's heading states it.
  TimeUnit unit = TimeUnit::Auto;

  bool reads(int column) const {
    return column == prompt || column == output || column == time || column == date;
  }
};

/// A heading's letters and digits in lower case, so that `ContextTokens` and `context_tokens` are the same.
std::string bare_heading(std::string_view heading);

/// For how many of the two lengths, prompt and output, a row has a heading.
int count_length_headings(const CsvRow& row, const TraceFormat& format);

/// Chooses the columns by `format`, the header and the first rows, which are `sample.rows`. Where that leaves
/// doubt, it throws, and names the key that settles it.
TraceColumns choose_columns(const Csv& sample, const TraceFormat& format);

/// The unit in which a number is a time since 1970 between the years 1998 and 2100; `Auto` if there is none.
TimeUnit epoch_unit(double time);

}  // namespace tcosim::workload
