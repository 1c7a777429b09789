#include "tcosim/support/base/formula.hpp"

#include <fmt/format.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {
namespace {

using Binding = Spelt::Binding;

std::string operand(const Spelt& part, Binding needed) {
  return part.binding < needed ? "(" + part.text + ")" : part.text;
}

Spelt with_words(std::string text, std::string_view words) {
  return {words.empty() ? std::move(text) : fmt::format("{} {}", text, words)};
}

}  // namespace

Spelt operator+(const Spelt& a, const Spelt& b) { return {a.text + " + " + b.text, Binding::Sum}; }

Spelt operator-(const Spelt& a, const Spelt& b) {
  return {a.text + " - " + operand(b, Binding::Product), Binding::Sum};
}

Spelt operator*(const Spelt& a, const Spelt& b) {
  return {operand(a, Binding::Product) + " x " + operand(b, Binding::Product), Binding::Product};
}

Spelt operator/(const Spelt& a, const Spelt& b) {
  return {operand(a, Binding::Product) + " / " + operand(b, Binding::Atom), Binding::Product};
}

Spelt operator-(const Spelt& a) { return {"-" + operand(a, Binding::Atom)}; }

Spelt power(const Spelt& base, const Spelt& exponent) {
  return {operand(base, Binding::Atom) + " ^ " + operand(exponent, Binding::Atom)};
}

Spelt AsWords::operator()(double figure, std::string_view words) const {
  return with_words(figure >= 1e4 ? with_commas(figure) : fmt::format("{:.5g}", figure), words);
}

Spelt AsWords::bracket(const Spelt& inner, std::string_view words) const {
  return with_words("(" + inner.text + ")", words);
}

}  // namespace tcosim::inline support
