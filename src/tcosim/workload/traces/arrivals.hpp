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

  /// The raw value for a request's row.
  double read(const CsvRow& row);
  /// For the row of a request that is left out: its gap still delays those that follow.
  void skip(const CsvRow& row);

  /// Takes the requests with their raw values, in the order of their rows, and gives each its seconds from
  /// the earliest. Returns how the column was read, in words. Throws where that is in doubt.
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
  /// That of the first timestamp.
  std::optional<double> period_;
  /// The last raw value, for gaps and for clocks that start again.
  double last_ = 0;
  /// The different dates, and for each request the index of its own.
  std::vector<DateReadings> dates_;
  std::vector<std::uint16_t> date_indices_;
  /// The orders that can read every date so far.
  std::vector<DateOrder> orders_;
  /// The second of the different dates, for a message.
  CsvRow example_;
};

}  // namespace tcosim::workload
