#include "tcosim/importers/timestamp.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/base/text.hpp"

namespace tcosim {
namespace {

constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 24 * hour;

double days_since_1970(int year, int month, int day_of_month) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day_of_month;
  if (month > 12 || day_of_month > 31 || !date.ok()) return NAN;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

class TimeReader {
 public:
  TimeReader(std::string_view text, const Location& where)
      : text_(text), lower_(lower_case(text)), rest_(lower_), where_(where) {}

  Timestamp run() {
    Timestamp stamp;
    const bool has_date = rest_.find_first_of("-/.") < rest_.find(':');
    if (has_date) {
      stamp.days = date();
      if (!accept("t") && !accept(" ")) refuse();
    }
    const int first = number(59);
    expect(":");
    const int second = number(59);
    if (accept(":")) {
      const int whole = number(60);
      const double seconds = whole + fraction();
      if (first > 23) refuse();
      stamp.seconds = hours_of_day(first) * hour + second * minute + seconds - zone();
      stamp.period = has_date ? 0 : day;
    } else if (has_date || rest_.empty()) {
      throw InputError(where_, fmt::format("the time '{}' has no seconds", text_),
                       "a spreadsheet may have dropped them; save the column as yyyy-mm-dd hh:mm:ss.000");
    } else {
      stamp.seconds = first * minute + second + fraction();
      stamp.period = hour;
    }
    if (!rest_.empty()) refuse();
    return stamp;
  }

 private:
  [[noreturn]] void refuse() const {
    throw InputError(where_, fmt::format("'{}' is not a time", text_),
                     "give seconds, or a date and time like 2023-11-16 18:17:03.98");
  }

  bool accept(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_ = trim(rest_.substr(word.size()));
    return true;
  }

  void expect(std::string_view word) {
    if (!accept(word)) refuse();
  }

  int number(int most) {
    int value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || value < 0 || value > most) refuse();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  double fraction() {
    if (!accept(".") && !accept(",")) return 0;
    double value = 0;
    for (double place = 0.1; !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; rest_.remove_prefix(1)) {
      value += place * (rest_[0] - '0');
      place /= 10;
    }
    return value;
  }

  std::array<double, 2> date() {
    const int first = number(9999);
    const std::string_view mark = rest_.substr(0, 1);
    expect(mark);
    const int second = number(31);
    expect(mark);
    const int third = number(9999);
    const int year = third < 100 ? 2000 + third : third;
    std::array days{days_since_1970(year, first, second), days_since_1970(year, second, first)};
    if (first > 31) days.fill(days_since_1970(first, second, third));
    if (std::isnan(days[0]) && std::isnan(days[1])) refuse();
    return days;
  }

  int hours_of_day(int shown) {
    rest_ = trim(rest_);
    if (accept("am")) return shown % 12;
    return accept("pm") ? shown % 12 + 12 : shown;
  }

  /// Seconds ahead of UTC.
  double zone() {
    if (accept("z")) return 0;
    if (!accept("utc")) accept("gmt");
    const int sign = accept("+") ? 1 : accept("-") ? -1 : 0;
    if (sign == 0) return 0;
    const bool is_packed = rest_.size() == 4 && rest_.find(':') == std::string_view::npos;
    const int first = number(is_packed ? 2359 : 23);
    const int hours = is_packed ? first / 100 : first;
    const int minutes = is_packed ? first % 100 : accept(":") ? number(59) : 0;
    return sign * (hours * hour + minutes * minute);
  }

  std::string_view text_;
  std::string lower_;
  std::string_view rest_;
  const Location& where_;
};

std::vector<double> read_as(const std::vector<Timestamp>& stamps, std::size_t reading) {
  std::vector<double> times;
  times.reserve(stamps.size());
  for (const Timestamp& stamp : stamps) {
    double time = (stamp.days[reading] - stamps[0].days[reading]) * day + (stamp.seconds - stamps[0].seconds);
    if (std::isnan(time)) return {};
    if (stamp.period > 0 && !times.empty())
      time += stamp.period * std::round((times.back() - time) / stamp.period);
    times.push_back(time);
  }
  const double earliest = std::ranges::min(times);
  for (double& time : times) time -= earliest;
  return times;
}

}  // namespace

Timestamp parse_timestamp(std::string_view text, const Location& where) {
  return TimeReader(text, where).run();
}

std::vector<double> elapsed_seconds(const std::vector<Timestamp>& stamps) {
  std::vector<double> month_first = read_as(stamps, 0);
  std::vector<double> day_first = read_as(stamps, 1);
  if (month_first.empty() ||
      (!day_first.empty() && std::ranges::max(day_first) < std::ranges::max(month_first)))
    return day_first;
  return month_first;
}

}  // namespace tcosim
