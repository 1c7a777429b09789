#include "tcosim/kernel/triton/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/format.h>

namespace tcosim::kernel::ttir {
namespace {

template <class Meaning>
using Table = std::map<std::string_view, Meaning>;

const Table<TileOp>& unary_functions() {
  using enum TileOp;
  static const Table<TileOp> table{{"negf", Negate}, {"absf", Abs},         {"absi", Abs},  {"fabs", Abs},
                                   {"exp", Exp},     {"log", Log},          {"sqrt", Sqrt}, {"rsqrt", Rsqrt},
                                   {"tanh", Tanh},   {"precise_sqrt", Sqrt}};
  return table;
}

const Table<TileOp>& binary_functions() {
  using enum TileOp;
  static const Table<TileOp> table{
      {"addf", Add},      {"addi", Add},      {"subf", Subtract}, {"subi", Subtract},
      {"mulf", Multiply}, {"muli", Multiply}, {"divf", Divide},   {"precise_divf", Divide},
      {"divsi", Divide},  {"divui", Divide},  {"maxnumf", Max},   {"maximumf", Max},
      {"maxsi", Max},     {"maxui", Max},     {"minnumf", Min},   {"minimumf", Min},
      {"minsi", Min},     {"minui", Min}};
  return table;
}

/// The operation's name without its MLIR dialect prefix. `tt.` stays, except on `tt.precise_*`.
std::string function_of(const Operation& operation) {
  const std::string& name = operation.name;
  if (name.starts_with("arith.") || name.starts_with("math.") || name.starts_with("tt.precise_"))
    return name.substr(name.find('.') + 1);
  return name;
}

/// Infinities and NaN are written as the bits of their type.
double from_bits(std::uint64_t bits, ElementType element) {
  using enum ElementType;
  if (element == Fp64) return std::bit_cast<double>(bits);
  if (element == Fp32 || element == Bf16)
    return std::bit_cast<float>(static_cast<std::uint32_t>(element == Bf16 ? bits << 16 : bits));
  if (element != Fp16 || (bits & 0x7FFF) != 0x7C00) return std::numeric_limits<double>::quiet_NaN();
  return (bits == 0x7C00 ? 1 : -1) * std::numeric_limits<double>::infinity();
}

class Calculator {
 public:
  Calculator(Builder& builder, const Operation& operation, const std::vector<Value>& operands)
      : builder_(builder), algebra_(builder.algebra), operation_(operation), operands_(operands) {}

  std::optional<Value> run() {
    const std::string name = function_of(operation_);
    if (name == "constant") return constant();
    if (name == "ub.poison") return is_integer(element()) ? Value() : builder_.number(0);
    if (name == "tt.make_range")
      return Value::of(algebra_.lane(by_col, sides_of(type())[1]) + operation_.integer_attribute("start"));
    if (name == "tt.splat" || name == "tt.unsplat" || name == "tt.broadcast") {
      sides_of(type());
      return in(0);
    }
    if (name == "tt.expand_dims" || name == "tt.reshape") return reshape();
    if (name == "tt.trans") return transpose();
    if (name == "tt.addptr") return advanced();
    if (name == "tt.dot") return product();
    if (name == "tt.reduce") return reduction();
    if (name == "select") return choose(builder_, in(0), in(1), in(2), type());
    if (name == "cmpi" || name == "cmpf") return comparison();
    if (name == "tt.extern_elementwise") return external();
    if (std::optional<Value> value = conversion(name)) return value;
    if (std::optional<Value> value = integer(name)) return value;
    return function(name);
  }

 private:
  const Value& in(std::size_t position) const {
    if (position >= operands_.size()) throw Refusal("an operand is missing");
    return operands_[position];
  }
  const Type& type() const { return operation_.last_type(); }
  ElementType element() const { return element_of(type()); }
  std::string first_word() const { return operation_.words.empty() ? "" : operation_.words[0]; }
  Value apply(TileOp op, const std::vector<Value>& values) { return builder_.apply(op, values, element()); }
  Value times(const Value& value, double factor) {
    return apply(TileOp::Multiply, {value, builder_.number(factor)});
  }
  bool on_indices() const { return builder_.is_index(in(0)) && builder_.is_index(in(1)); }

  Value constant() {
    std::string text = first_word();
    if (text.starts_with("dense<")) text = text.substr(6, text.size() - 7);
    if (text == "true" || text == "false") return Value::of(text == "true" ? 1 : 0);
    const auto read = [&](auto value, std::size_t from, auto... base) {
      const char* end = text.data() + text.size();
      if (const auto [at, fault] = std::from_chars(text.data() + from, end, value, base...);
          fault != std::errc{} || at != end)
        throw Refusal("its value is not one number");
      return value;
    };
    // Larger integers serve only as the start of a minimum or a maximum.
    constexpr std::int64_t most = std::int64_t{1} << 52;
    if (is_integer(element())) return Value::of(std::clamp(read(std::int64_t{}, 0), -most, most));
    return builder_.number(text.starts_with("0x") ? from_bits(read(std::uint64_t{}, 2, 16), element())
                                                  : read(0.0, 0));
  }

  Value reshape() {
    const Sides from = sides_of(operation_.type(0));
    const Sides to = sides_of(type());
    if (from == to) return in(0);
    if (from == Sides{to[1], to[0]} && std::min(to[0], to[1]) == 1) return builder_.transposed(in(0));
    if (to != Sides{1, from[0] * from[1]}) throw Refusal("it moves elements between rows");
    Value flat = Value::of(builder_.full(in(0), element(), from, in(0).flipped));
    flat.flattened = true;
    return flat;
  }

  Value transpose() {
    const std::size_t rank = type().shape.size();
    if (rank < 2 || !operation_.attribute("order").ends_with(fmt::format(" {}, {}>", rank - 1, rank - 2)))
      throw Refusal("it does not exchange the last two axes");
    return builder_.transposed(in(0));
  }

  Value advanced() {
    Value pointer = in(0);
    if (pointer.kind != Value::Kind::Pointer) throw Refusal("its address is not a pointer into an argument");
    pointer.poly = pointer.poly + builder_.poly_of(in(1));
    return pointer;
  }

  Value product() {
    // The precision is stated for every type, but applies only to fp32.
    ElementType factor = element_of(operation_.type(0));
    if (factor == ElementType::Fp32 && operation_.attribute("inputPrecision") == "tf32")
      factor = ElementType::Tf32;
    std::vector<Operand> tiles;
    for (std::size_t i = 0; i < 2; ++i) {
      const Value& given = in(i);
      const Operand whole = builder_.full(given, factor, sides_of(operation_.type(i)), given.flipped);
      tiles.push_back(builder_.tile(Value::of(whole, given.flipped)));
    }
    const Operand sum = builder_.tile(in(2));
    if (sum.kind() != Operand::Kind::Immediate || sum.payload() != 0)
      tiles.push_back(builder_.full(Value::of(sum), accumulator_of(factor), sides_of(type())));
    return Value::of(builder_.cast(builder_.emit(TileOp::Dot, tiles), element()));
  }

  /// The row reduction (sum, max or min) that the combiner region of a `tt.reduce` computes.
  TileOp combiner() const {
    if (operands_.size() == 1 && operation_.regions.size() == 1 && operation_.regions[0].size() == 3) {
      const Region& body = operation_.regions[0];
      const std::string name = function_of(body[1]);
      if (std::ranges::is_permutation(body[0].values, body[1].values) && body[1].results == body[2].values) {
        const TileOp op = binary_functions().contains(name) ? binary_functions().at(name) : TileOp::End;
        if (op == TileOp::Add) return TileOp::RowSum;
        if (op == TileOp::Max || (name == "ori" && type().element == "i1")) return TileOp::RowMax;
        if (op == TileOp::Min || (name == "andi" && type().element == "i1")) return TileOp::RowMin;
      }
    }
    throw Refusal("it is not the sum, the maximum or the minimum of one tile");
  }

  Value reduction() {
    const TileOp of_rows = combiner();
    const auto of_cols = static_cast<TileOp>(static_cast<int>(of_rows) + static_cast<int>(TileOp::ColSum) -
                                             static_cast<int>(TileOp::RowSum));
    const Value& given = in(0);
    if (given.flattened) return Value::of(builder_.emit(of_rows, {builder_.emit(of_cols, {given.operand})}));
    const std::int64_t axis = operation_.integer_attribute("axis");
    const std::int64_t rank = std::ssize(operation_.type(0).shape);
    const Operand tile = builder_.full(given, element(), sides_of(operation_.type(0)), given.flipped);
    if (axis < rank - 2) return Value::of(tile, given.flipped);
    const bool each_row = (axis == rank - 1) != given.flipped;
    return Value::of(builder_.emit(each_row ? of_rows : of_cols, {tile}), each_row);
  }

  Value comparison() {
    // The first of three letters tells signed, unsigned and ordered apart.
    const std::string word = first_word();
    const std::string test = word.size() == 3 ? word.substr(1) : word;
    const bool swaps = test == "gt" || test == "ge";
    static const Table<TileOp> tests{{"lt", TileOp::Less},      {"gt", TileOp::Less},
                                     {"le", TileOp::LessEqual}, {"ge", TileOp::LessEqual},
                                     {"eq", TileOp::Equal},     {"ne", TileOp::NotEqual}};
    if (!tests.contains(test)) throw Refusal(fmt::format("the comparison '{}' is unknown", printable(word)));
    const TileOp op = tests.at(test);
    const Value& a = in(swaps ? 1 : 0);
    const Value& b = in(swaps ? 0 : 1);
    if (!on_indices()) return apply(op, {a, b});
    if (op == TileOp::Equal) return Value::of(algebra_.equal(a.poly, b.poly));
    if (op == TileOp::NotEqual) return Value::of(algebra_.equal(algebra_.equal(a.poly, b.poly), 0));
    return Value::of(algebra_.less(a.poly, b.poly + (op == TileOp::Less ? 0 : 1)));
  }

  std::optional<Value> conversion(const std::string& name) {
    if (name == "tt.bitcast" || name == "bitcast") {
      if (element_of(operation_.type(0)) != element()) throw Refusal("it reads bits as another type");
      return in(0);
    }
    static const std::set<std::string_view> names{"extsi",  "extui",  "trunci", "extf",   "truncf",
                                                  "sitofp", "uitofp", "fptosi", "fptoui", "tt.fp_to_fp"};
    if (!names.contains(name)) return std::nullopt;
    const Value& given = in(0);
    const Type& from = operation_.type(0);
    if (name == "trunci" && type().element == "i1") throw Refusal("it takes the lowest bit");
    if (given.kind == Value::Kind::Integer && element() == ElementType::Int32) return given;
    const Operand tile = builder_.tile(given, given.flipped);
    Value result = Value::of(is_integer(element()) && !is_integer(element_of(from))
                                 ? builder_.emit(TileOp::Cast, {tile}, {{element()}})
                                 : builder_.cast(tile, element()),
                             given.flipped);
    // Tiles of integers are signed.
    if (const int bits = bits_of(element_of(from)); (name == "extui" || name == "uitofp") && bits < 32)
      result = apply(TileOp::Add, {result, times(apply(TileOp::Less, {result, Value()}), 1 << bits)});
    return result;
  }

  std::optional<Value> logic(const std::string& name) {
    const Poly a = builder_.poly_of(in(0));
    const Poly b = builder_.poly_of(in(1));
    if (name == "andi") return Value::of(a * b);
    if (name == "ori")
      return on_indices() ? Value::of(algebra_.binary(ExprOp::Max, a, b))
                          : apply(TileOp::Max, {in(0), in(1)});
    return on_indices() ? Value::of(algebra_.equal(a + b, 1)) : apply(TileOp::NotEqual, {in(0), in(1)});
  }

  /// 2 to the power of an exponent below 32, as a product over the exponent's bits.
  Value power_of_two(Value exponent) {
    Value power = Value::of(1);
    for (int bit = 16; bit > 0; bit /= 2) {
      const Value is_set = apply(TileOp::LessEqual, {Value::of(bit), exponent});
      exponent = apply(TileOp::Subtract, {exponent, times(is_set, bit)});
      power = apply(TileOp::Select, {is_set, times(power, 1 << bit), power});
    }
    return power;
  }

  /// Rewrites shifts and masks as multiplication, division and remainder.
  Value bits(const std::string& name) {
    const std::int64_t given = builder_.is_index(in(1)) ? in(1).poly.constant().value_or(-1) : -1;
    const bool masks = name == "andi";
    if (masks && (given < 0 || !std::has_single_bit(static_cast<std::uint64_t>(given + 1))))
      throw Refusal("its mask is not a constant run of the lowest bits");
    if (!masks && (given > 40 || (given < 0 && name == "shrui")))
      throw Refusal("its shift is not a constant of at most 40 bits");
    const Value power =
        given < 0 ? power_of_two(in(1)) : Value::of(masks ? given + 1 : std::int64_t{1} << given);
    if (builder_.is_index(in(0)) && given >= 0)
      return Value::of(
          name == "shli" ? in(0).poly * power.poly
                         : algebra_.binary(masks ? ExprOp::Modulo : ExprOp::Divide, in(0).poly, power.poly));
    if (name == "shli") return apply(TileOp::Multiply, {in(0), power});
    // Division truncates, and a shift rounds down.
    Value quotient = apply(TileOp::Divide, {in(0), power});
    const Value is_above = apply(TileOp::Less, {in(0), apply(TileOp::Multiply, {quotient, power})});
    quotient = apply(TileOp::Subtract, {quotient, is_above});
    if (masks) return apply(TileOp::Subtract, {in(0), apply(TileOp::Multiply, {quotient, power})});
    if (name == "shrsi" || given == 0) return quotient;
    const double wrap = std::ldexp(1.0, bits_of(element()) - static_cast<int>(given));
    return apply(TileOp::Add, {quotient, times(apply(TileOp::Less, {in(0), Value()}), wrap)});
  }

  std::optional<Value> integer(const std::string& name) {
    if ((name == "andi" || name == "ori" || name == "xori") && type().element == "i1") return logic(name);
    if (name == "andi" || name == "shli" || name == "shrsi" || name == "shrui") return bits(name);
    if ((name == "addi" || name == "subi" || name == "muli") && element() == ElementType::Int32) {
      const Poly a = builder_.poly_of(in(0));
      const Poly b = builder_.poly_of(in(1));
      return Value::of(name == "addi" ? a + b : name == "subi" ? a - b : algebra_.product(a, b));
    }
    static const Table<ExprOp> table{{"divsi", ExprOp::Divide}, {"divui", ExprOp::Divide},
                                     {"remsi", ExprOp::Modulo}, {"remui", ExprOp::Modulo},
                                     {"minsi", ExprOp::Min},    {"minui", ExprOp::Min},
                                     {"maxsi", ExprOp::Max},    {"maxui", ExprOp::Max}};
    if (!table.contains(name)) return std::nullopt;
    if (on_indices()) return Value::of(algebra_.binary(table.at(name), in(0).poly, in(1).poly));
    if (table.at(name) != ExprOp::Modulo) return std::nullopt;
    return apply(TileOp::Subtract,
                 {in(0), apply(TileOp::Multiply, {apply(TileOp::Divide, {in(0), in(1)}), in(1)})});
  }

  std::optional<Value> function(const std::string& name) {
    using enum TileOp;
    if (unary_functions().contains(name)) return apply(unary_functions().at(name), {in(0)});
    if (binary_functions().contains(name)) return apply(binary_functions().at(name), {in(0), in(1)});
    if (name == "exp2") return apply(Exp, {times(in(0), std::numbers::ln2)});
    if (name == "log2") return times(apply(Log, {in(0)}), std::numbers::log2e);
    if (name == "fma") return apply(Add, {apply(Multiply, {in(0), in(1)}), in(2)});
    if (name == "tt.clampf") return apply(Min, {apply(Max, {in(0), in(1)}), in(2)});
    if (name != "erf") return std::nullopt;
    // gelu(y) = y (1 + erf(y / sqrt 2)) / 2.
    const Value y = times(in(0), std::numbers::sqrt2);
    const Value erf = apply(Subtract, {times(apply(Divide, {apply(Gelu, {y}), y}), 2), builder_.number(1)});
    return apply(Select, {y, erf, builder_.number(0)});
  }

  /// A function of a vendor's library, such as `__nv_tanhf` or `__ocml_tanh_f32`.
  Value external() {
    std::string symbol = operation_.attribute("symbol");
    std::erase(symbol, '"');
    for (const std::string name : {"exp", "exp2", "log", "log2", "sqrt", "rsqrt", "tanh", "erf", "fabs"})
      for (const std::string& spelt :
           {"__nv_" + name, "__nv_" + name + "f", "__nv_fast_" + name + "f", "__ocml_" + name + "_f32"})
        if (const std::optional<Value> value = symbol == spelt ? function(name) : std::nullopt) return *value;
    throw Refusal(fmt::format("the function '{}' is unknown", printable(symbol)));
  }

  Builder& builder_;
  Algebra& algebra_;
  const Operation& operation_;
  const std::vector<Value>& operands_;
};

}  // namespace

std::optional<Value> compute(Builder& builder, const Operation& operation,
                             const std::vector<Value>& operands) {
  return Calculator(builder, operation, operands).run();
}

Value choose(Builder& builder, const Value& condition, const Value& a, const Value& b, const Type& type) {
  const bool are_pointers =
      a.kind == Value::Kind::Pointer && b.kind == Value::Kind::Pointer && a.argument == b.argument;
  if (builder.is_index(condition) && (are_pointers || (builder.is_index(a) && builder.is_index(b)))) {
    Value chosen = a;
    chosen.poly = b.poly + builder.algebra.select(condition.poly, a.poly - b.poly, 0);
    return chosen;
  }
  if (type.kind != Type::Kind::Number)
    throw Refusal("it chooses between arguments, or by data between pointers");
  return builder.apply(TileOp::Select, {condition, a, b}, element_of(type));
}

}  // namespace tcosim::kernel::ttir
