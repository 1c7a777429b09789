#include "tcosim/kernel/triton/integers.hpp"

#include <bit>
#include <limits>

namespace tcosim::kernel::ttir {
namespace {

/// A factor this large is no stride, but part of a hash, which relies on overflow.
constexpr std::int64_t least_multiplier = 1 << 28;

const std::map<std::string_view, TileOp>& operations() {
  using enum TileOp;
  static const std::map<std::string_view, TileOp> table{{"addi", Add},
                                                        {"subi", Subtract},
                                                        {"muli", Multiply},
                                                        {"mulhiui", MultiplyHigh},
                                                        {"divsi", Divide},
                                                        {"divui", Divide},
                                                        {"remsi", Divide},
                                                        {"remui", Divide},
                                                        {"maxsi", Max},
                                                        {"maxui", Max},
                                                        {"minsi", Min},
                                                        {"minui", Min},
                                                        {"andi", And},
                                                        {"ori", Or},
                                                        {"xori", Xor},
                                                        {"shli", ShiftLeft},
                                                        {"shrsi", ShiftRightSigned},
                                                        {"shrui", ShiftRight}};
  return table;
}

class IntegerRules {
 public:
  IntegerRules(Builder& builder, const Values& operands, const Type& type)
      : builder_(builder), algebra_(builder.algebra), a_(operands[0]), b_(operands[1]), type_(type) {}

  Value run(const std::string& name) {
    if (type_.element == "i1" && (name == "andi" || name == "ori" || name == "xori")) return logic(name);
    try {
      if (const std::optional<Poly> poly =
              element_of(type_) == ElementType::Int32 || on_indices() ? symbolic(name) : std::nullopt)
        return Value::of(*poly);
    } catch (const TooLong&) {
      return on_tiles(name);
    }
    return on_tiles(name);
  }

 private:
  bool on_indices() const { return builder_.is_index(a_) && builder_.is_index(b_); }
  Value apply(TileOp op, const Values& values) { return builder_.apply(op, values, element_of(type_)); }

  Value logic(const std::string& name) {
    if (name == "andi") return Value::of(builder_.poly_of(a_) * builder_.poly_of(b_));
    if (!on_indices()) return apply(name == "ori" ? TileOp::Max : TileOp::NotEqual, {a_, b_});
    return Value::of(name == "ori" ? algebra_.binary(ExprOp::Max, a_.poly, b_.poly)
                                   : algebra_.equal(a_.poly + b_.poly, 1));
  }

  /// `x & mask` of an index, if the mask's ones form one run.
  std::optional<Poly> masked(const Poly& x, std::int64_t mask) {
    if (mask == 0) return 0;
    const std::int64_t unit = mask & -mask;
    const Poly upper = algebra_.binary(ExprOp::Divide, x, unit);
    if (mask == -unit) return upper * unit;
    if (mask < 0 || !std::has_single_bit(static_cast<std::uint64_t>(mask + unit))) return std::nullopt;
    return algebra_.binary(ExprOp::Modulo, upper, mask / unit + 1) * unit;
  }

  std::optional<Poly> with_constant(const std::string& name, const Poly& x, std::int64_t constant) {
    constexpr std::int64_t longest_shift = 40;
    if (name.starts_with("sh")) {
      if (constant < 0 || constant > longest_shift) return std::nullopt;
      const std::int64_t power = std::int64_t{1} << constant;
      return name == "shli" ? x * power : algebra_.binary(ExprOp::Divide, x, power);
    }
    std::optional<Poly> both = masked(x, constant);
    if (!both || name == "andi") return both;
    return x + constant - *both * (name == "xori" ? 2 : 1);
  }

  std::optional<Poly> symbolic(const std::string& name) {
    const Poly a = builder_.poly_of(a_);
    const Poly b = builder_.poly_of(b_);
    // A whole tile of data is no address, and multiplying it out would only add instructions.
    const auto is_tile = [](const Atom& atom) {
      return atom.kind == Atom::Kind::Data && (atom.traits & by_lane) == by_lane;
    };
    if (algebra_.mentions(a, is_tile) || algebra_.mentions(b, is_tile)) return std::nullopt;
    if (name == "addi") return a + b;
    if (name == "subi") return a - b;
    if (name == "muli") {
      const bool hashes = type_.element == "i32" &&
                          std::max(std::abs(a.constant().value_or(0)), std::abs(b.constant().value_or(0))) >=
                              least_multiplier;
      return hashes ? std::nullopt : std::optional(algebra_.product(a, b));
    }
    if (b.constant().value_or(1) > 0) {
      if (name == "divsi" || name == "divui") return algebra_.binary(ExprOp::Divide, a, b);
      if (name == "remsi" || name == "remui") return algebra_.binary(ExprOp::Modulo, a, b);
    }
    if (!on_indices()) return std::nullopt;
    if (name.starts_with("min")) return algebra_.binary(ExprOp::Min, a, b);
    if (name.starts_with("max")) return algebra_.binary(ExprOp::Max, a, b);
    if (name.starts_with("div") || name.starts_with("rem") || name == "mulhiui") return std::nullopt;
    if (const auto constant = b.constant()) return with_constant(name, a, *constant);
    if (const auto constant = a.constant(); constant && !name.starts_with("sh"))
      return with_constant(name, b, *constant);
    return std::nullopt;
  }

  Value on_tiles(const std::string& name) {
    using enum TileOp;
    if (name == "maxui" || name == "minui") {
      const Value is_less = builder_.apply(
          Less, {in_unsigned_order(builder_, a_, type_), in_unsigned_order(builder_, b_, type_)},
          ElementType::Int32);
      return name == "minui" ? apply(Select, {is_less, a_, b_}) : apply(Select, {is_less, b_, a_});
    }
    if (name.starts_with("rem")) return apply(Subtract, {a_, apply(Multiply, {apply(Divide, {a_, b_}), b_})});
    return apply(operations().at(name), {a_, b_});
  }

  Builder& builder_;
  Algebra& algebra_;
  const Value& a_;
  const Value& b_;
  const Type& type_;
};

}  // namespace

std::optional<Value> integer_operation(Builder& builder, const std::string& name, const Values& operands,
                                       const Type& type) {
  if (!operations().contains(name)) return std::nullopt;
  expect(operands.size(), 2, 2, "operands");
  return IntegerRules(builder, operands, type).run(name);
}

Value in_unsigned_order(Builder& builder, const Value& value, const Type& type) {
  const int bits = bits_of(element_of(type));
  if (bits < 32) return builder.apply(TileOp::And, {value, Value::of((1 << bits) - 1)}, ElementType::Int32);
  return builder.apply(TileOp::Xor, {value, Value::of(std::numeric_limits<std::int32_t>::min())},
                       ElementType::Int32);
}

}  // namespace tcosim::kernel::ttir
