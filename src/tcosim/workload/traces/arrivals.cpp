#include "tcosim/workload/traces/arrivals.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::workload {
namespace {

constexpr EnumArray<TimeUnit, double> unit_seconds{
    {0, 1, 1e-3, 1e-6, 1e-9, 60, one_hour.value, one_day.value}};
constexpr EnumArray<TimeUnit, std::string_view> unit_names{
    {"", "seconds", "milliseconds", "microseconds", "nanoseconds", "minutes", "hours", "days"}};
constexpr EnumArray<DateOrder, std::string_view> order_words{
    {"", " with the month first", " with the day first", " with the year first"}};

/// With time zones, a year of arrivals may cover a few more dates than the year has.
constexpr std::size_t date_limit = 370;
constexpr std::string_view over_a_year = "the arrivals span over a year";
constexpr std::string_view ask_for_unit =
    "give the unit with the workload's key 'trace_time_unit': s, ms, us, ns, min, h or day";

/// Below this many requests, the rate says nothing about the time unit, nor the ordering about whether the
/// values are arrivals or durations.
constexpr std::size_t telling_count = 20;
/// A mean gap of more seconds than this is more likely to be in milliseconds.
constexpr double longest_likely_gap = 120;
/// A mean gap of fewer milliseconds than this is more likely to be in seconds.
constexpr double shortest_likely_gap = 10;

std::pair<double, double> range_of(std::span<const Request> requests) {
  const auto [least, most] = std::ranges::minmax(requests, {}, &Request::arrival);
  return {least.arrival.value, most.arrival.value};
}

}  // namespace

ArrivalReader::ArrivalReader(const Csv& table, const TraceColumns& columns, const TraceFormat& format,
                             bool is_json)
    : table_(table), columns_(columns), format_(format), is_json_(is_json), orders_{format.date_order} {
  if (format.date_order == DateOrder::Auto)
    orders_ = {DateOrder::MonthFirst, DateOrder::DayFirst, DateOrder::YearFirst};
}

bool ArrivalReader::has_column(std::string_view bare) const {
  return std::ranges::count(table_.header.cells, bare, bare_heading) > 0;
}

void ArrivalReader::refuse(const std::string& cause, std::string_view help) const {
  throw InputError(table_.where(table_.header, columns_.time), cause, help);
}

double ArrivalReader::read(const CsvRow& row) {
  const std::string& cell = row.cells[columns_.time];
  if (!is_text_)
    is_text_ = !columns_.has_gaps && (cell.find(':') != std::string::npos ||
                                      (cell.find_first_of("-/", 1) != std::string::npos && parse_date(cell)));
  if (*is_text_) return read_timestamp(row);
  const double number = table_.number(row, columns_.time, false);
  if (!columns_.has_gaps) return number;
  if (number < 0)
    throw InputError(table_.where(row, columns_.time), "the gap between two requests cannot be negative");
  return last_ += number;
}

void ArrivalReader::skip(const CsvRow& row) {
  if (columns_.has_gaps) read(row);
}

double ArrivalReader::read_timestamp(const CsvRow& row) {
  const std::string& cell = row.cells[columns_.time];
  Timestamp stamp;
  try {
    stamp = columns_.date < 0 ? parser_.parse(cell) : parser_.parse(row.cells[columns_.date] + " " + cell);
  } catch (const InputError& error) {
    throw InputError(table_.where(row, columns_.time),
                     fmt::format("in the column '{}', {}", heading(), error.summary()));
  }
  if (!period_) {
    period_ = stamp.period;
    last_ = stamp.seconds;
  }
  if (stamp.period != *period_)
    throw InputError(table_.where(row, columns_.time),
                     fmt::format("the time '{}' has other parts than those above it", cell),
                     "write them all like 2023-11-16 18:17:03.98");
  if (stamp.date) {
    date_indices_.push_back(index_of(*stamp.date, row));
    return stamp.seconds;
  }
  // A time with no date wraps around, so take the reading nearest to the previous row.
  return last_ = stamp.seconds + stamp.period * std::round((last_ - stamp.seconds) / stamp.period);
}

std::uint16_t ArrivalReader::index_of(const DateReadings& date, const CsvRow& row) {
  if (!date_indices_.empty() && dates_[date_indices_.back()] == date) return date_indices_.back();
  const auto index = static_cast<std::uint16_t>(std::ranges::find(dates_, date) - dates_.begin());
  if (index < dates_.size()) return index;
  const int column = columns_.date < 0 ? columns_.time : columns_.date;
  if (index == date_limit)
    throw InputError(table_.where(row, column), over_a_year, "keep a part of the trace");
  std::erase_if(orders_, [&](DateOrder order) { return !date[order]; });
  if (orders_.empty())
    throw InputError(table_.where(row, column),
                     format_.date_order == DateOrder::Auto
                         ? fmt::format("'{}' has its day and month in another order than the dates above it",
                                       row.cells[column])
                         : fmt::format("'{}' is no date in the order {}, which 'trace_date_order' gives",
                                       row.cells[column], name_of(format_.date_order)),
                     "write dates as 2023-11-16");
  if (index == 1) example_ = row;
  dates_.push_back(date);
  return index;
}

DateOrder ArrivalReader::choose_date_order() const {
  // Orders that put the dates the same days apart give the same arrivals.
  std::vector<std::vector<int>> readings;
  std::vector<DateOrder> orders;
  for (const DateOrder order : orders_) {
    std::vector<int> days;
    days.reserve(dates_.size());
    for (const DateReadings& date : dates_)
      days.push_back(date[order].value_or(0) - dates_[0][order].value_or(0));
    const auto [first, last] = std::ranges::minmax(days);
    if (one_day * (last - first) >= one_year || std::ranges::count(readings, days) > 0) continue;
    readings.push_back(std::move(days));
    orders.push_back(order);
  }
  if (orders.size() <= 1) return orders.empty() ? orders_[0] : orders[0];
  std::vector<std::string_view> names(orders.size());
  std::ranges::transform(orders, names.begin(), name_of<DateOrder>);
  const int column = columns_.date < 0 ? columns_.time : columns_.date;
  throw InputError(table_.where(example_, column),
                   fmt::format("the order of day and month in '{}' is ambiguous", example_.cells[column]),
                   fmt::format("set the workload's key 'trace_date_order' to {}", fmt::join(names, " or ")));
}

void ArrivalReader::refuse_durations(std::span<const Request> requests) const {
  // Logs are roughly sorted by time, so row i of the second half is nearly always later than row i of the
  // first. Durations show no such trend.
  const std::size_t half = requests.size() / 2;
  double later = 0;
  for (std::size_t i = 0; i < half; ++i) {
    const auto order = requests[half + i].arrival <=> requests[i].arrival;
    later += std::is_gt(order) ? 1 : std::is_lt(order) ? -1 : 0;
  }
  const auto [least, most] = range_of(requests);
  if (most > 0 && half > 0 && (least == most || requests.size() >= telling_count / 2) &&
      std::abs(later) < 0.7 * half)
    refuse(fmt::format("the values of '{}' do not rise from row to row, so they may be durations", heading()),
           "if they are arrivals, name the column with the workload's key 'trace_time_column'; if no column "
           "is, set that to none");
}

ArrivalReader::Unit ArrivalReader::choose_unit(std::span<const Request> requests) const {
  using enum TimeUnit;
  if (format_.time_unit != Auto) return {format_.time_unit, ", as 'trace_time_unit' says"};
  if (columns_.unit != Auto) return {columns_.unit, ", as its heading says"};
  const auto [least, most] = range_of(requests);
  if (least == most) return {Second, ""};
  if (!columns_.has_gaps && epoch_unit(most) != Auto) return {epoch_unit(most), " since 1970"};
  if (has_column("chatid") && has_column("inputlength")) return {Second, ", as in Bailian's traces"};
  if (has_column("requesttokens") && has_column("responsetokens")) return {Second, ", as in BurstGPT"};

  const double gap = (most - least) / (requests.size() - 1.0);
  const bool is_telling = requests.size() >= telling_count;
  const bool are_whole = std::ranges::all_of(requests, [](const Request& request) {
    return request.arrival.value == std::floor(request.arrival.value);
  });
  const auto ask = [&](std::string_view units) {
    refuse(fmt::format("the times in '{}', {:g} apart on average, could be {}", heading(), gap, units),
           ask_for_unit);
  };
  if (bare_heading(heading()) == "timestamp" && has_column("inputlength") &&
      (is_json_ || has_column("hashids"))) {
    // Mooncake counts whole milliseconds, but others use its keys for seconds.
    if (!are_whole || (is_telling && gap < shortest_likely_gap && !has_column("hashids")))
      ask("seconds or milliseconds");
    return {Millisecond, ", as in Mooncake's traces"};
  }
  // A CSV converted from such JSON may be in milliseconds too.
  if (has_column("inputlength") && are_whole && is_telling && gap >= shortest_likely_gap)
    ask("seconds or milliseconds");
  // Spreadsheets store dates as days since 1900; this range is 2017 to 2036. Azure's TIMESTAMP column holds
  // dates, so a number there is such a day count.
  if (least > 43'000 && most < 50'000) {
    if (heading() == "TIMESTAMP" && most - least < 31) return {Day, ", as a spreadsheet counts them"};
    if (!are_whole && most - least < 366) ask("seconds or a spreadsheet's days");
  }
  if (most > 1e8 || (is_telling && gap > longest_likely_gap)) ask("seconds or a shorter unit");
  return {Second, ", the default of 'trace_time_unit'"};
}

std::string ArrivalReader::finish(std::span<Request> requests) const {
  std::string reading;
  double scale = 1;
  if (!dates_.empty()) {
    const DateOrder order = choose_date_order();
    for (std::size_t i = 0; i < requests.size(); ++i)
      requests[i].arrival +=
          one_day * (dates_[date_indices_[i]][order].value_or(0) - dates_[0][order].value_or(0));
    reading = fmt::format("dates and times{}", orders_.size() == 1 ? order_words[order] : "");
  } else if (period_) {
    reading = *period_ == one_day.value ? "times of day" : "minutes and seconds, which start again each hour";
  } else {
    if (columns_.may_be_durations) refuse_durations(requests);
    const auto [unit, reason] = choose_unit(requests);
    scale = unit_seconds[unit];
    reading = fmt::format("{}{}{}", columns_.has_gaps ? "gaps in " : "", unit_names[unit], reason);
  }
  const auto [least, most] = range_of(requests);
  if (!((most - least) * scale <= one_year.value))
    refuse(std::string(over_a_year), period_ ? "look for a mistyped time"
                                             : fmt::format("look for a mistyped time, or {}", ask_for_unit));
  for (Request& request : requests) request.arrival = Seconds{(request.arrival.value - least) * scale};
  return reading;
}

}  // namespace tcosim::workload
