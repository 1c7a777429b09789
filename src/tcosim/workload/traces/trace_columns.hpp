#pragma once

#include <string_view>

#include "tcosim/support/csv/csv.hpp"
#include "tcosim/workload/traces/request_trace.hpp"

namespace tcosim::workload {

/// The indices of the trace columns that are read; -1 for a column that the trace lacks.
struct TraceColumns {
  int prompt = -1;
  int output = -1;
  int time = -1;
  /// The dates, if `time` holds only the time of day.
  int date = -1;
  /// The ids of each prompt's blocks.
  int blocks = -1;
  /// Whether the times are inter-arrival gaps, each counted from the previous row.
  bool has_gaps = false;
  /// Whether the heading, like `time` or `send_time`, would also suit a duration. The values must then show
  /// that they are arrivals.
  bool may_be_durations = false;
  /// The unit that the time column's heading states, if any.
  TimeUnit unit = TimeUnit::Auto;

  bool reads(int column) const {
    return column == prompt || column == output || column == time || column == date || column == blocks;
  }
};

/// A heading's letters and digits in lower case, so that `ContextTokens` and `context_tokens` are the same.
std::string bare_heading(std::string_view heading);

/// How many of the two length columns, prompt and output, a row names: 0, 1 or 2.
int count_length_headings(const CsvRow& row, const TraceFormat& format);

/// Chooses the columns from `format`, the header and the first rows (`sample.rows`). If the choice is
/// ambiguous, it throws and names the workload key that settles it.
TraceColumns choose_columns(const Csv& sample, const TraceFormat& format);

/// The unit in which `time` would be a Unix time between 1998 and 2100; `Auto` if there is none.
TimeUnit epoch_unit(double time);

}  // namespace tcosim::workload
