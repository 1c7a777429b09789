#include "tcosim/kernel/triton/functions.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include <fmt/format.h>

namespace tcosim::kernel::ttir {
namespace {

/// A value with arithmetic, so that formulas read as formulas.
struct Term {
  Builder* builder;
  ElementType element;
  Value value;

  Term number(double constant) const { return {builder, element, builder->number(constant)}; }
  Term operator()(TileOp op) const { return {builder, element, builder->apply(op, {value}, element)}; }
  Term operator()(TileOp op, const Term& other) const {
    return {builder, element, builder->apply(op, {value, other.value}, element)};
  }
  Term operator()(TileOp op, double constant) const { return (*this)(op, number(constant)); }
  Term operator+(const auto& other) const { return (*this)(TileOp::Add, other); }
  Term operator-(const auto& other) const { return (*this)(TileOp::Subtract, other); }
  Term operator*(const auto& other) const { return (*this)(TileOp::Multiply, other); }
  Term operator/(const auto& other) const { return (*this)(TileOp::Divide, other); }
  Term operator<(const auto& other) const { return (*this)(TileOp::Less, other); }
  Term operator-() const { return (*this)(TileOp::Negate); }
  Term choose(const Term& a, const Term& b) const {
    return {builder, element, builder->apply(TileOp::Select, {value, a.value, b.value}, element)};
  }
};

constexpr double infinity = std::numeric_limits<double>::infinity();

using Terms = std::vector<Term>;
struct Formula {
  std::size_t operands;
  Term (*of)(const Terms& x);
};

Term ceiling(const Term& x) { return -(-x)(TileOp::Floor); }
Term truncated(const Term& x) { return (x < 0).choose(ceiling(x), x(TileOp::Floor)); }
Term with_sign(const Term& size, const Term& sign) { return (sign < 0).choose(-size, size); }
Term arcsine(const Term& x) { return (x * (-(x * x) + 1)(TileOp::Rsqrt))(TileOp::Atan); }

Term power(const Term& base, const Term& exponent) {
  using enum TileOp;
  const Term size = (exponent * base(Abs)(Log2))(Exp2);
  const Term half = exponent * 0.5;
  return half(Floor)(NotEqual, half).choose(with_sign(size, base), size);
}

Term angle(const Term& y, const Term& x) {
  const Term slope = (y / x)(TileOp::Atan);
  return (x < 0).choose(slope + with_sign(x.number(std::numbers::pi), y), slope);
}

/// Winitzki's approximation, and a step of Newton's method.
Term inverse_erf(const Term& x) {
  using enum TileOp;
  constexpr double a = 0.147;
  const Term log = (-(x * x) + 1)(Log);
  const Term half = log * 0.5 + 2 / (std::numbers::pi * a);
  const Term guess = with_sign(((half * half - log / a)(Sqrt)-half)(Abs)(Sqrt), x);
  return guess - (guess(Erf) - x) * (guess * guess)(Exp) * (0.5 / std::numbers::inv_sqrtpi);
}

Term leading_zeros(Term x) {
  for (int bits = 1; bits < 32; bits *= 2) x = x(TileOp::Or, x(TileOp::ShiftRight, bits));
  return x(TileOp::Xor, -1)(TileOp::Popcount);
}

const std::map<std::string_view, Formula>& formulas() {
  using enum TileOp;
  using std::numbers::pi;
  static const std::map<std::string_view, Formula> table{
      {"ceil", {1, [](const Terms& x) { return ceiling(x[0]); }}},
      {"trunc", {1, [](const Terms& x) { return truncated(x[0]); }}},
      {"round", {1, [](const Terms& x) { return with_sign((x[0](Abs) + 0.5)(Floor), x[0]); }}},
      {"rcp", {1, [](const Terms& x) { return x[0].number(1) / x[0]; }}},
      {"saturate", {1, [](const Terms& x) { return x[0](Max, 0)(Min, 1); }}},
      {"exp10", {1, [](const Terms& x) { return (x[0] * std::numbers::ln10)(Exp); }}},
      {"expm1", {1, [](const Terms& x) { return x[0](Exp) - 1; }}},
      {"log10", {1, [](const Terms& x) { return x[0](Log) * std::numbers::log10e; }}},
      {"log1p", {1, [](const Terms& x) { return (x[0] + 1)(Log); }}},
      {"cbrt", {1, [](const Terms& x) { return with_sign((x[0](Abs)(Log2) / 3)(Exp2), x[0]); }}},
      {"erfc", {1, [](const Terms& x) { return -x[0](Erf) + 1; }}},
      {"erfinv", {1, [](const Terms& x) { return inverse_erf(x[0]); }}},
      {"clz", {1, [](const Terms& x) { return leading_zeros(x[0]); }}},
      {"ffs", {1, [](const Terms& x) { return x[0].choose(x[0](Xor, x[0] - 1)(Popcount), x[0]); }}},
      {"normcdf", {1, [](const Terms& x) { return (x[0] / std::numbers::sqrt2)(Erf) * 0.5 + 0.5; }}},
      {"tan", {1, [](const Terms& x) { return x[0](Sin) / x[0](Cos); }}},
      {"sinpi", {1, [](const Terms& x) { return (x[0] * pi)(Sin); }}},
      {"cospi", {1, [](const Terms& x) { return (x[0] * pi)(Cos); }}},
      {"asin", {1, [](const Terms& x) { return arcsine(x[0]); }}},
      {"acos", {1, [](const Terms& x) { return -arcsine(x[0]) + pi / 2; }}},
      {"sinh", {1, [](const Terms& x) { return (x[0](Exp) - (-x[0])(Exp)) * 0.5; }}},
      {"cosh", {1, [](const Terms& x) { return (x[0](Exp) + (-x[0])(Exp)) * 0.5; }}},
      {"asinh", {1, [](const Terms& x) { return (x[0] + (x[0] * x[0] + 1)(Sqrt))(Log); }}},
      {"acosh", {1, [](const Terms& x) { return (x[0] + (x[0] * x[0] - 1)(Sqrt))(Log); }}},
      {"atanh", {1, [](const Terms& x) { return ((x[0] + 1) / (-x[0] + 1))(Log) * 0.5; }}},
      {"signbit", {1, [](const Terms& x) { return x[0] < 0; }}},
      {"isnan", {1, [](const Terms& x) { return x[0](NotEqual, x[0]); }}},
      {"isinf", {1, [](const Terms& x) { return x[0](Abs)(Equal, infinity); }}},
      {"finite", {1, [](const Terms& x) { return x[0](Abs) < infinity; }}},
      {"pow", {2, [](const Terms& x) { return power(x[0], x[1]); }}},
      {"atan2", {2, [](const Terms& x) { return angle(x[0], x[1]); }}},
      {"hypot", {2, [](const Terms& x) { return (x[0] * x[0] + x[1] * x[1])(Sqrt); }}},
      {"ldexp", {2, [](const Terms& x) { return x[0] * x[1](Exp2); }}},
      {"copysign", {2, [](const Terms& x) { return with_sign(x[0](Abs), x[1]); }}},
      {"fmod", {2, [](const Terms& x) { return x[0] - truncated(x[0] / x[1]) * x[1]; }}},
      {"fma", {3, [](const Terms& x) { return x[0] * x[1] + x[2]; }}},
      {"clamp", {3, [](const Terms& x) { return x[0](Max, x[1])(Min, x[2]); }}}};
  return table;
}

/// The name in the IR or in `formulas` of a function that has several.
std::string_view usual_name(std::string_view name) {
  static const std::map<std::string_view, std::string_view> names{
      {"negf", "neg"},      {"absf", "abs"},     {"absi", "abs"},        {"fabs", "abs"},
      {"llabs", "abs"},     {"remf", "fmod"},    {"powf", "pow"},        {"powi", "pow"},
      {"llround", "round"}, {"clampf", "clamp"}, {"isfinite", "finite"}, {"fmax", "max"},
      {"fmin", "min"},      {"fdivide", "div"},  {"fdiv", "div"},        {"fadd", "add"},
      {"fsub", "sub"},      {"fmul", "mul"},     {"frcp", "rcp"},        {"fsqrt", "sqrt"},
      {"frsqrt", "rsqrt"},  {"scalbn", "ldexp"}, {"popc", "popcount"}};
  return names.contains(name) ? names.at(name) : name;
}

}  // namespace

std::optional<Value> math_function(Builder& builder, std::string_view name, const Values& operands,
                                   ElementType element) {
  const bool is_to_even =
      name == "rint" || name == "llrint" || name == "nearbyint" || name == "roundeven" || name == "float2int";
  name = usual_name(name);
  if (const auto found = formulas().find(name); found != formulas().end()) {
    expect(operands.size(), found->second.operands, found->second.operands, "operands");
    Terms terms;
    for (const Value& value : operands) terms.push_back({&builder, element, value});
    return found->second.of(terms).value;
  }
  const std::optional<TileOp> op = is_to_even ? TileOp::Round : from_name<TileOp>(name);
  if (!op || *op < TileOp::Negate || *op > TileOp::Max) return std::nullopt;
  expect(operands.size(), is_unary(*op) ? 1 : 2, is_unary(*op) ? 1 : 2, "operands");
  return builder.apply(*op, operands, element);
}

Value call_library(Builder& builder, const Operation& operation, const Values& operands) {
  std::string symbol = operation.attribute("symbol");
  std::erase(symbol, '"');
  std::string_view name = symbol;
  for (const std::string_view prefix : {"__nv_", "__ocml_", "__triton_hip_", "fast_", "native_"})
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  // What follows is a type or a rounding mode, and so is a last `f` or `d`.
  name = name.substr(0, name.find('_'));
  const std::size_t letters = name.ends_with('f') || name.ends_with('d') ? 1 : 0;
  for (const std::string_view spelt : {name, name.substr(0, name.size() - letters)}) {
    if (std::optional<Value> value = math_function(builder, spelt, operands, element_of(operation.type(0)))) {
      value->operand = builder.cast(value->operand, element_of(operation.last_type()));
      return *value;
    }
  }
  throw Refusal(fmt::format("the function '{}' is unknown", printable(symbol)));
}

Values run_assembly(Builder& builder, const Operation& operation, const Values& operands) {
  if (operation.words.empty()) throw Refusal("it has no text");
  const std::string& text = operation.words[0];
  const auto count = [&](std::string_view word) {
    std::int64_t found = 0;
    for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
  };
  // One run of the text serves `packed_element` elements. Approximations run on the special function units.
  const std::int64_t pack = std::max<std::int64_t>(operation.integer_attribute("packed_element"), 1);
  const std::int64_t specials = ceil_div(count(".approx"), pack);
  const std::int64_t statements = std::max<std::int64_t>(ceil_div(count(";") - count(".reg"), pack), 1);
  const ElementType element = element_of(operation.type(0));
  Value value =
      operands.empty() ? Value::of(builder.full({}, element, sides_of(operation.last_type()))) : operands[0];
  for (std::int64_t i = 0; i < specials; ++i) value = builder.apply(TileOp::Rsqrt, {value}, element);
  // Every operand is read, and the last instruction hides the value.
  for (std::size_t i = 1;
       i < operands.size() || std::cmp_less_equal(i, std::max<std::int64_t>(statements - specials, 1)); ++i)
    value = builder.apply(TileOp::Opaque, {value, i < operands.size() ? operands[i] : value}, element);
  Values results;
  for (std::size_t i = 0; i < operation.results.size(); ++i)
    results.push_back(Value::of(builder.cast(value.operand, element_of(operation.type(operands.size() + i))),
                                value.flipped));
  return results;
}

}  // namespace tcosim::kernel::ttir
