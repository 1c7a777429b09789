#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "tcosim/support/base/units.hpp"

// A formula that is written once, and gives both its value and the text that shows the working:
//
//   Dollars liquid = evaluate_formula(&text, [&](auto f) { return f(tdp, "W") * f(price, "USD/W"); });
//   // text == "700 W x 0.3 USD/W"

namespace tcosim::inline support {

/// A subexpression as text, with its precedence, which decides where brackets are needed.
struct FormulaText {
  enum class Binding : std::uint8_t { Sum, Product, Atom };

  std::string text;
  Binding binding = Binding::Atom;
};

FormulaText operator+(const FormulaText& a, const FormulaText& b);
FormulaText operator-(const FormulaText& a, const FormulaText& b);
FormulaText operator*(const FormulaText& a, const FormulaText& b);
FormulaText operator/(const FormulaText& a, const FormulaText& b);
FormulaText operator-(const FormulaText& a);
FormulaText power(const FormulaText& base, const FormulaText& exponent);
inline double power(double base, double exponent) { return std::pow(base, exponent); }

/// The `f` that evaluates a formula: operands stay numbers, and their units are checked.
struct AsNumbers {
  template <class Figure>
  auto operator()(Figure figure, std::string_view /*words*/ = {}) const {
    return std::conditional_t<std::is_integral_v<Figure>, double, Figure>(figure);
  }
  double constant(double value, std::string_view /*digits*/) const { return value; }
  template <class Figure>
  Figure bracket(Figure inner, std::string_view /*words*/ = {}) const {
    return inner;
  }
};

/// The `f` that prints a formula: operands become text.
struct AsWords {
  FormulaText operator()(double figure, std::string_view words = {}) const;
  template <Dimension D>
  FormulaText operator()(Quantity<D> figure, std::string_view words = {}) const {
    return (*this)(figure.value, words);
  }
  FormulaText constant(double /*value*/, std::string_view digits) const { return {std::string(digits)}; }
  FormulaText bracket(const FormulaText& inner, std::string_view words = {}) const;
};

/// Evaluates a formula. If `text` is not null, it receives the working; otherwise nothing is allocated.
template <class Formula>
auto evaluate_formula(std::string* text, Formula formula) {
  if (text != nullptr) *text = formula(AsWords{}).text;
  return formula(AsNumbers{});
}

}  // namespace tcosim::inline support
