#include "tcosim/support/base/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"
#include "tcosim/support/base/thousands.hpp"

namespace tcosim::inline support {
namespace {

struct Unit {
  std::string_view name;
  double scale;
  Dimension dimension;
};

constexpr Dimension size = Bytes::dimension;
constexpr Dimension time = Seconds::dimension;
constexpr Dimension rate = Hertz::dimension;
constexpr Dimension energy = Joules::dimension;
constexpr Dimension power = Watts::dimension;
constexpr Dimension length = Length::dimension;
constexpr Dimension area = Area::dimension;
constexpr Dimension money = Dollars::dimension;
constexpr Dimension mass = Grams::dimension;
constexpr Dimension bandwidth = Bandwidth::dimension;

// clang-format off
constexpr auto units = std::to_array<Unit>({
    {"B", 1, size}, {"kB", 1e3, size}, {"MB", 1e6, size}, {"GB", 1e9, size}, {"TB", 1e12, size},
    {"KiB", 0x1p10, size}, {"MiB", 0x1p20, size}, {"GiB", 0x1p30, size}, {"TiB", 0x1p40, size},
    {"bit", 0.125, size}, {"Mbit", 1e6 / 8, size}, {"Gbit", 1e9 / 8, size}, {"Tbit", 1e12 / 8, size},
    {"Mb/s", 1e6 / 8, bandwidth}, {"Gb/s", 1e9 / 8, bandwidth}, {"Tb/s", 1e12 / 8, bandwidth},
    {"Gbps", 1e9 / 8, bandwidth}, {"GBps", 1e9, bandwidth},
    {"ps", 1e-12, time}, {"ns", 1e-9, time}, {"us", 1e-6, time}, {"µs", 1e-6, time}, {"μs", 1e-6, time},
    {"ms", 1e-3, time}, {"s", 1, time}, {"sec", 1, time}, {"min", 60, time}, {"h", 3600, time},
    {"hour", 3600, time}, {"day", one_day.value, time}, {"week", 7 * one_day.value, time},
    {"month", one_year.value / 12, time}, {"year", one_year.value, time},
    {"hours", 3600, time}, {"days", one_day.value, time}, {"weeks", 7 * one_day.value, time},
    {"months", one_year.value / 12, time}, {"years", one_year.value, time},
    {"Hz", 1, rate}, {"kHz", 1e3, rate}, {"MHz", 1e6, rate}, {"GHz", 1e9, rate},
    {"fJ", 1e-15, energy}, {"pJ", 1e-12, energy}, {"nJ", 1e-9, energy}, {"J", 1, energy},
    {"kWh", 3.6e6, energy}, {"MWh", 3.6e9, energy},
    {"mW", 1e-3, power}, {"W", 1, power}, {"kW", 1e3, power}, {"MW", 1e6, power}, {"GW", 1e9, power},
    {"nm", 1e-6, length}, {"um", 1e-3, length}, {"mm", 1, length},
    {"um2", 1e-6, area}, {"mm2", 1, area}, {"mm²", 1, area}, {"mm^2", 1, area}, {"cm2", 100, area},
    {"USD", 1, money}, {"$", 1, money}, {"c", 0.01, money}, {"cents", 0.01, money}, {"¢", 0.01, money},
    {"g", 1, mass}, {"kg", 1e3, mass},
});
// clang-format on

/// The unit with this spelling, or else the only one that differs from it in case alone.
std::optional<Unit> find_simple(std::string_view name) {
  std::optional<Unit> found;
  int matches = 0;
  for (const Unit& unit : units) {
    if (unit.name == name) return unit;
    if (unit.name.size() == name.size() && lower_case(unit.name) == lower_case(name)) {
      found = unit;
      ++matches;
    }
  }
  return matches == 1 ? found : std::nullopt;
}

/// Reads `A` or `A/B/C`.
std::optional<Unit> find_unit(std::string_view name) {
  for (const Unit& unit : units)
    if (unit.name == name) return unit;
  Unit result{name, 1, {}};
  int exponent = 1;
  for (const std::string& part : split(name, '/')) {
    const std::optional<Unit> unit = find_simple(part);
    if (!unit) return std::nullopt;
    result.scale = exponent == 1 ? unit->scale : result.scale / unit->scale;
    result.dimension = result.dimension.times(unit->dimension, exponent);
    exponent = -1;
  }
  return result;
}

Unit known_unit(std::string_view name) {
  if (const std::optional<Unit> unit = find_unit(name)) return *unit;
  throw std::logic_error(fmt::format("no unit '{}'", name));
}

struct Reading {
  double number;
  std::string unit;
  /// The number as it was written.
  std::string digits;
};

Reading read_number(std::string_view text, const Location& where) {
  std::string digits(trim(text));
  std::erase(digits, '_');
  if (digits.starts_with('+')) digits.erase(0, 1);
  if (digits.starts_with('$')) digits.insert(std::min(digits.find('/'), digits.size()), " $").erase(0, 1);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc{} || !std::isfinite(number))
    throw InputError(where, fmt::format("'{}' is not a finite number", text));
  if (*end == ',')
    throw InputError(where, fmt::format("the comma in '{}' could mark decimals or thousands", text),
                     "write decimals with a point, and thousands with nothing or an underscore");
  return {number, std::string(trim(end)), digits.substr(0, end - digits.data())};
}

/// Whether the point in a quantity such as 24.999 USD or 1.200 W may be a thousands separator. These units
/// often run to thousands, and seldom have three decimals. 3.125 GB/s is a common rate, so a bandwidth is
/// suspect only with a trailing 0.
bool may_mean_thousands(const Reading& reading, const Unit& unit) {
  const auto is = [&](Dimension dimension, double scale) {
    return unit.dimension == dimension && unit.scale == scale;
  };
  const bool ends_in_zero = reading.digits.ends_with('0');
  if (is(money, 1) || (ends_in_zero && (is(power, 1) || is(power, 1e3)))) return true;
  return reading.number < 10 &&
         (is(power, 1) || is(rate, 1e6) || is(area, 1) || (ends_in_zero && is(bandwidth, 1e9)));
}

}  // namespace

double parse_number(std::string_view text, const Location& where) {
  const auto [number, unit, digits] = read_number(text, where);
  if (unit == "%") return number / 100;
  if (!unit.empty())
    throw InputError(where, fmt::format("'{}' is not a plain number", text),
                     "write it in full, with no unit");
  return number;
}

double parse_quantity(std::string_view text, std::string_view example_unit, const Location& where) {
  const Reading reading = read_number(text, where);
  const auto& [number, name, digits] = reading;
  const std::string help = fmt::format("write it like '{} {}'", number, example_unit);
  if (name.empty() && number == 0) return 0;
  if (name.empty()) throw InputError(where, fmt::format("'{}' needs a unit", text), help);
  if (name == "mb/s" || name == "gb/s" || name == "tb/s")
    throw InputError(where, fmt::format("'{}' could count bits or bytes", name),
                     "GB/s is bytes, Gb/s is bits");
  const std::optional<Unit> unit = find_unit(name);
  if (!unit) throw InputError(where, fmt::format("unknown or ambiguous unit '{}'", name), help);
  if (unit->dimension != dimension_of(example_unit))
    throw InputError(where, fmt::format("'{}' is the wrong kind of unit here", name), help);
  if (may_mean_thousands(reading, *unit)) refuse_ambiguous_point(digits, where);
  return number * unit->scale;
}

Dimension dimension_of(std::string_view unit) { return known_unit(unit).dimension; }

std::string format_quantity(double value, std::string_view unit, int digits) {
  const Dimension dimension = dimension_of(unit);
  if (value != 0 && (dimension == size || (dimension == time && known_unit(unit).scale <= 1))) {
    const auto ladder = dimension == size ? std::array{"B", "KiB", "MiB", "GiB", "TiB"}
                                          : std::array{"ps", "ns", "us", "ms", "s"};
    unit = ladder.front();
    for (const char* larger : ladder)
      if (std::abs(value) >= known_unit(larger).scale * (1 - 1e-12)) unit = larger;
  }
  const double number = value / known_unit(unit).scale;
  if (std::abs(number) >= std::pow(10, digits)) return fmt::format("{:.0f} {}", number, unit);
  return fmt::format("{:.{}g} {}", number, digits, unit);
}

}  // namespace tcosim::inline support
