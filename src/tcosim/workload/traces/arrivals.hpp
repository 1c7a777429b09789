#pragma once

#include <span>
#include <string>
#include <vector>

#include "tcosim/workload/traces/timestamp.hpp"
#include "tcosim/workload/traces/trace_columns.hpp"

namespace tcosim::workload {

/// Reads a trace's column of times. The unit of numbers and the order of dates can be told only from the
/// whole column, so each row first gives a raw value, and `finish` turns those into seconds.
class ArrivalReader {
 public:
  /// `table` gives the file's name and header.
  ArrivalReader(const Csv& table, const TraceColumns& columns, const TraceFormat& format, bool is_json);

  /// Parses a request's time into a raw value, whose unit is not known yet.
  double read(const CsvRow& row);
  /// Accounts for a skipped request, whose inter-arrival gap still delays those that follow.
  void skip(const CsvRow& row);

  /// Converts the raw values of `requests`, which are in row order, to seconds since the earliest. Returns a
  /// description of how the column was read. Throws if that is ambiguous.
  std::string finish(std::span<Request> requests) const;

 private:
  struct Unit {
    TimeUnit unit;
    std::string_view reason;
  };

  const std::string& heading() const { return table_.header.cells[columns_.time]; }
  bool has_column(std::string_view bare) const;
  [[noreturn]] void refuse(const std::string& cause, std::string_view help) const;

  double read_timestamp(const CsvRow& row);
  std::uint16_t index_of(const DateReadings& date, const CsvRow& row);
  DateOrder choose_date_order() const;
  void refuse_durations(std::span<const Request> requests) const;
  Unit choose_unit(std::span<const Request> requests) const;

  const Csv& table_;
  const TraceColumns& columns_;
  const TraceFormat& format_;
  bool is_json_;
  /// Whether the column holds dates or clock times, and not numbers. The first row decides.
  std::optional<bool> is_text_;
  TimestampParser parser_;
  /// The first timestamp's `Timestamp::period`, which all rows must share.
  std::optional<double> period_;
  /// The previous raw value, for summing gaps and for clocks that wrap around.
  double last_ = 0;
  /// The distinct dates, and each request's index into them.
  std::vector<DateReadings> dates_;
  std::vector<std::uint16_t> date_indices_;
  /// The date orders that are consistent with every date so far.
  std::vector<DateOrder> orders_;
  /// The row with the second distinct date, quoted if the date order is ambiguous.
  CsvRow example_;
};

}  // namespace tcosim::workload
