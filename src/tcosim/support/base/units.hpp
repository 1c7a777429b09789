#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "tcosim/support/base/diagnostic.hpp"

// The `support` group holds the utilities that every other group uses. Its namespace is inline, so its names
// need no prefix.
//
//   base/     Units (this header), errors (diagnostic.hpp, feasible.hpp), element types, text and solvers.
//   config/   YAML parsing, keys that bind settings to struct members, and the built-in catalogue of files.
//   csv/      Readers for CSV tables and large traces.
//   process/  Child processes.
//   threads/  A parallel for loop.
//
//   Bandwidth rate{parse_quantity("3.35 TB/s", "GB/s", where)};  // Throws `InputError` at a wrong unit.
//   Seconds time = Bytes{80e9} / rate;                           // `time + rate` would not compile.
//
// Bad input throws `InputError`, a design that does not fit returns `Infeasible`, and a bug asserts.

namespace tcosim::inline support {

/// Exponents of the base units.
struct Dimension {
  int bytes = 0;
  int seconds = 0;
  int joules = 0;
  int dollars = 0;
  int millimetres = 0;
  int grams = 0;

  constexpr bool operator==(const Dimension&) const = default;
  constexpr Dimension times(Dimension other, int power = 1) const {
    return {bytes + power * other.bytes,
            seconds + power * other.seconds,
            joules + power * other.joules,
            dollars + power * other.dollars,
            millimetres + power * other.millimetres,
            grams + power * other.grams};
  }
};

/// A number in base units (B, s, J, USD, mm, g). Mixing dimensions wrongly does not compile, and a ratio of
/// like quantities is a double.
template <Dimension D>
struct Quantity {
  static constexpr Dimension dimension = D;
  double value = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double in_base_units) : value(in_base_units) {}
  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity{a.value + b.value}; }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity{a.value - b.value}; }
  friend constexpr Quantity operator*(Quantity a, double b) { return Quantity{a.value * b}; }
  friend constexpr Quantity operator*(double a, Quantity b) { return b * a; }
  friend constexpr Quantity operator/(Quantity a, double b) { return Quantity{a.value / b}; }
};

template <Dimension D>
constexpr auto quantity_or_number(double value) {
  if constexpr (D == Dimension{}) {
    return value;
  } else {
    return Quantity<D>{value};
  }
}

template <Dimension A, Dimension B>
constexpr auto operator*(Quantity<A> a, Quantity<B> b) {
  return quantity_or_number<A.times(B)>(a.value * b.value);
}

template <Dimension A, Dimension B>
constexpr auto operator/(Quantity<A> a, Quantity<B> b) {
  return quantity_or_number<A.times(B, -1)>(a.value / b.value);
}

template <Dimension D>
constexpr auto operator/(double a, Quantity<D> b) {
  return Quantity<Dimension{}.times(D, -1)>{a / b.value};
}

template <class Above, class Below>
using Per = Quantity<Above::dimension.times(Below::dimension, -1)>;

using Bytes = Quantity<Dimension{.bytes = 1}>;
using Seconds = Quantity<Dimension{.seconds = 1}>;
using Hertz = Quantity<Dimension{.seconds = -1}>;
using Joules = Quantity<Dimension{.joules = 1}>;
using Dollars = Quantity<Dimension{.dollars = 1}>;
using Length = Quantity<Dimension{.millimetres = 1}>;
using Area = Quantity<Dimension{.millimetres = 2}>;
using Grams = Quantity<Dimension{.grams = 1}>;
using Bandwidth = Per<Bytes, Seconds>;
using Watts = Per<Joules, Seconds>;

inline constexpr Bytes one_gib{0x1p30};
inline constexpr Seconds one_hour{3600};
inline constexpr Seconds one_day = one_hour * 24;
inline constexpr Seconds one_year = one_day * 365;
inline constexpr Joules one_kwh = Watts{1000} * one_hour;

/// Reads `1.5`, `5e5`, `500_000` or `80%`.
double parse_number(std::string_view text, const Location& where);

/// Reads a number with a unit of the same kind as `example_unit`, and gives it in base units.
double parse_quantity(std::string_view text, std::string_view example_unit, const Location& where);

Dimension dimension_of(std::string_view unit);

/// A value in base units, written in `unit`. Sizes and short times take the prefix that suits them.
std::string format_quantity(double value, std::string_view unit, int digits = 4);

inline std::string to_string(Bytes size) { return format_quantity(size.value, "B"); }
inline std::string to_string(Seconds time) { return format_quantity(time.value, "s"); }

}  // namespace tcosim::inline support
