#include "tcosim/workload/traces/timestamp.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <sstream>

#include <date/date.h>
#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload {
namespace {

using Formats = std::initializer_list<const char*>;

/// Whether the whole text has this format.
template <class Value>
bool matches(const std::string& text, const char* format, Value& value) {
  // The `date` library fails if the text ends inside a field that could be longer, so append a sentinel.
  std::istringstream stream(text + "|");
  date::from_stream(stream, format, value);
  return stream && stream.get() == '|' && stream.peek() == EOF;
}

std::optional<int> days_since_1970(const std::string& text, Formats formats) {
  // %Y would read "24" as the year 24 AD, so reject early years.
  for (const char* format : formats)
    if (date::year_month_day day{}; matches(text, format, day) && day.year() >= date::year{1899})
      return date::sys_days(day).time_since_epoch().count();
  return std::nullopt;
}

/// Reads hours and minutes, with whatever followed the seconds: AM or PM, and a zone.
std::optional<std::chrono::minutes> minutes_in_utc(std::string_view clock, std::string_view ending) {
  std::string rest = replace_all(replace_all(lower_case(ending), "utc", ""), "gmt", "");
  std::erase(rest, ' ');
  if (rest.ends_with('z')) rest.pop_back();
  rest = fmt::format("{}{}", clock, replace_all(replace_all(rest, "am", "AM"), "pm", "PM"));
  // The `date` library overflows on a zone whose minus sign lacks two digits.
  if (const std::size_t minus = rest.find('-'); minus != std::string::npos) {
    if (!is_digit(rest[minus + 1])) return std::nullopt;
    if (!is_digit(rest[minus + 2])) rest.insert(minus + 1, "0");
  }
  // It checks a time's ranges and applies its zone only if it has a date, so supply one.
  const std::string text = "1970-01-01 " + rest;
  for (const char* format :
       {"%F %H:%M", "%F %H:%M%Ez", "%F %H:%M%z", "%F %I:%M%p", "%F %I:%M%p%Ez", "%F %I:%M%p%z"})
    if (date::sys_time<std::chrono::minutes> time; matches(text, format, time))
      return time.time_since_epoch();
  return std::nullopt;
}

/// The offset at which the time of day starts: one or two digits before a colon.
std::size_t find_clock(std::string_view text) {
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos;
       colon = text.find(':', colon + 1)) {
    std::size_t start = colon;
    while (start > 0 && is_digit(text[start - 1])) --start;
    if (start < colon && colon - start <= 2) return start;
  }
  return std::string_view::npos;
}

std::optional<double> seconds_in(std::string_view text) {
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  double seconds = 0;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), seconds);
  // A leap second is the 61st.
  return error == std::errc{} && *end == '\0' && seconds < 61 ? std::optional(seconds) : std::nullopt;
}

[[noreturn]] void refuse(std::string_view text) {
  throw InputError({}, fmt::format("'{}' is not a time", text.substr(0, 80)),
                   "give seconds, or a date and time like 2023-11-16 18:17:03.98");
}

/// Parses a timestamp to the minute, from the text `before` and `after` its seconds.
std::optional<Timestamp> read_minute(std::string_view before, std::string_view after, std::size_t clock) {
  std::string_view day = trim(before.substr(0, clock));
  if (day.ends_with('T') || day.ends_with('t')) day.remove_suffix(1);
  const std::string_view time = before.substr(clock, before.size() - clock - 1);
  // A spreadsheet's mm:ss.0 has no hours.
  const bool has_hours = time.find(':') != std::string_view::npos;
  const auto minutes = minutes_in_utc(fmt::format("{}{}", has_hours ? "" : "0:", time), after);
  if (!minutes) return std::nullopt;
  const double seconds = std::chrono::duration<double>(*minutes).count();
  if (day.empty()) return Timestamp{{}, seconds, has_hours ? one_day.value : one_hour.value};
  const std::optional<DateReadings> date = parse_date(day);
  return date && has_hours ? std::optional(Timestamp{date, seconds}) : std::nullopt;
}

}  // namespace

std::optional<DateReadings> parse_date(std::string_view text) {
  std::string words(text);
  std::ranges::replace_if(
      words, [](char mark) { return std::string_view("-/.,:_").find(mark) != std::string::npos; }, ' ');
  words = std::string(trim(words));
  // A space in a format may match nothing, and a plain number is no date.
  if (words.size() > 40 || std::ranges::count(words, ' ') < 2) return std::nullopt;
  if (const auto day = days_since_1970(
          words, {"%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%a %d %b %Y", "%a %b %d %Y", "%d %b %y"}))
    return DateReadings{{std::nullopt, day, day, day}};
  const DateReadings readings{{std::nullopt, days_since_1970(words, {"%m %d %Y", "%m %d %y"}),
                               days_since_1970(words, {"%d %m %Y", "%d %m %y"}),
                               days_since_1970(words, {"%y %m %d"})}};
  return readings == DateReadings{} ? std::nullopt : std::optional(readings);
}

Timestamp TimestampParser::parse(std::string_view text) {
  const std::size_t clock = find_clock(text);
  if (clock == std::string_view::npos) {
    if (!parse_date(text)) refuse(text);
    throw InputError({}, fmt::format("'{}' is a date with no time of day", text),
                     "a spreadsheet may have dropped it; save the column as yyyy-mm-dd hh:mm:ss.000");
  }
  const auto skip = [&](std::size_t at, bool takes_fraction) {
    while (at < text.size() &&
           (is_digit(text[at]) || (takes_fraction && (text[at] == '.' || text[at] == ','))))
      ++at;
    return at;
  };
  // The seconds follow the second colon, or the first if a fraction follows them.
  std::size_t start = text.find(':', clock) + 1;
  const std::size_t second_end = skip(start, false);
  if (text.substr(second_end).starts_with(':')) {
    start = second_end + 1;
  } else if (second_end > start && skip(start, true) == second_end) {
    throw InputError({}, fmt::format("the time '{}' has no seconds", text.substr(0, 80)),
                     "a spreadsheet may have dropped them; save the column as yyyy-mm-dd hh:mm:ss.000");
  }
  const std::size_t end = skip(start, true);
  if (!minute_ || text.substr(0, start) != before_ || text.substr(end) != after_) {
    before_ = text.substr(0, start);
    after_ = text.substr(end);
    minute_ = read_minute(before_, after_, clock);
  }
  const std::optional<double> seconds = seconds_in(text.substr(start, end - start));
  if (!minute_ || !seconds) refuse(text);
  return {minute_->date, minute_->seconds + *seconds, minute_->period};
}

}  // namespace tcosim::workload
