#include "tcosim/support/base/formula.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {
namespace {

using Binding = FormulaText::Binding;

std::string operand(const FormulaText& part, Binding needed) {
  return part.binding < needed ? "(" + part.text + ")" : part.text;
}

FormulaText with_words(std::string text, std::string_view words) {
  return {words.empty() ? std::move(text) : fmt::format("{} {}", text, words)};
}

}  // namespace

FormulaText operator+(const FormulaText& a, const FormulaText& b) {
  return {a.text + " + " + b.text, Binding::Sum};
}

FormulaText operator-(const FormulaText& a, const FormulaText& b) {
  return {a.text + " - " + operand(b, Binding::Product), Binding::Sum};
}

FormulaText operator*(const FormulaText& a, const FormulaText& b) {
  return {operand(a, Binding::Product) + " x " + operand(b, Binding::Product), Binding::Product};
}

FormulaText operator/(const FormulaText& a, const FormulaText& b) {
  return {operand(a, Binding::Product) + " / " + operand(b, Binding::Atom), Binding::Product};
}

FormulaText operator-(const FormulaText& a) { return {"-" + operand(a, Binding::Atom)}; }

FormulaText power(const FormulaText& base, const FormulaText& exponent) {
  return {operand(base, Binding::Atom) + " ^ " + operand(exponent, Binding::Atom)};
}

FormulaText AsWords::operator()(double figure, std::string_view words) const {
  return with_words(figure >= 1e4 ? with_commas(figure) : fmt::format("{:.5g}", figure), words);
}

FormulaText AsWords::bracket(const FormulaText& inner, std::string_view words) const {
  return with_words("(" + inner.text + ")", words);
}

}  // namespace tcosim::inline support
