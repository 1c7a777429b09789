#include "tcosim/kernel/triton/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "tcosim/kernel/triton/functions.hpp"
#include "tcosim/kernel/triton/integers.hpp"
#include "tcosim/kernel/triton/products.hpp"

namespace tcosim::kernel::ttir {
namespace {

/// The operation's name without its MLIR dialect.
std::string function_of(const Operation& operation) {
  const std::string& name = operation.name;
  if (name.starts_with("tt.precise_")) return name.substr(name.find('_') + 1);
  const bool is_known = name.starts_with("arith.") || name.starts_with("math.") || name.starts_with("tt.");
  return is_known ? name.substr(name.find('.') + 1) : name;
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
  Calculator(Builder& builder, const Operation& operation, const Values& operands)
      : builder_(builder), algebra_(builder.algebra), operation_(operation), operands_(operands) {}

  std::optional<Value> run() {
    const std::string name = function_of(operation_);
    if (name == "constant") return constant();
    if (name == "ub.poison") return is_integer(element()) ? Value() : builder_.number(0);
    if (name == "make_range")
      return Value::of(algebra_.lane(by_col, sides_of(type())[1]) + operation_.integer_attribute("start"));
    if (name == "addptr") return advanced();
    if (name == "dot" || name == "dot_scaled") return multiply_matrices(builder_, operation_, operands_);
    if (name == "select") return choose(builder_, in(0), in(1), in(2), type());
    if (name == "cmpi" || name == "cmpf") return comparison();
    if (name == "bitcast") return bitcast();
    if (name == "extern_elementwise") return call_library(builder_, operation_, operands_);
    if (std::optional<Value> value = conversion(name)) return value;
    if (operation_.types.empty()) return std::nullopt;
    if (std::optional<Value> value = integer_operation(builder_, name, operands_, type())) return value;
    if (const std::optional<TileOp> op = binary_operation(operation_)) return apply(*op, {in(0), in(1)});
    return math_function(builder_, name, operands_, element());
  }

 private:
  const Value& in(std::size_t position) const {
    if (position >= operands_.size()) throw Refusal("an operand is missing");
    return operands_[position];
  }
  const Type& type() const { return operation_.last_type(); }
  ElementType element() const { return element_of(type()); }
  std::string first_word() const { return operation_.words.empty() ? "" : operation_.words[0]; }
  Value apply(TileOp op, const Values& values) { return builder_.apply(op, values, element()); }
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

  Value advanced() {
    Value pointer = in(0);
    if (pointer.kind != Value::Kind::Pointer) throw Refusal("its address is not a pointer into an argument");
    pointer.poly = pointer.poly + builder_.poly_of(in(1));
    return pointer;
  }

  Value comparison() {
    // The first of three letters tells signed, unsigned and ordered apart.
    const std::string word = first_word();
    if (word == "ord" || word == "uno") {
      const Value is_number =
          apply(TileOp::Min, {apply(TileOp::Equal, {in(0), in(0)}), apply(TileOp::Equal, {in(1), in(1)})});
      return word == "ord" ? is_number : apply(TileOp::Equal, {is_number, Value()});
    }
    const std::string test = word.size() == 3 ? word.substr(1) : word;
    const bool swaps = test == "gt" || test == "ge";
    static const std::map<std::string_view, TileOp> tests{
        {"lt", TileOp::Less},      {"gt", TileOp::Less},  {"le", TileOp::LessEqual},
        {"ge", TileOp::LessEqual}, {"eq", TileOp::Equal}, {"ne", TileOp::NotEqual}};
    if (!tests.contains(test)) throw Refusal(fmt::format("the comparison '{}' is unknown", printable(word)));
    const TileOp op = tests.at(test);
    const Value& a = in(swaps ? 1 : 0);
    const Value& b = in(swaps ? 0 : 1);
    if (!on_indices() && operation_.name == "arith.cmpi" && word[0] == 'u')
      return builder_.apply(op,
                            {in_unsigned_order(builder_, a, type()), in_unsigned_order(builder_, b, type())},
                            ElementType::Int32);
    if (!on_indices()) return apply(op, {a, b});
    if (op == TileOp::Equal) return Value::of(algebra_.equal(a.poly, b.poly));
    if (op == TileOp::NotEqual) return Value::of(algebra_.equal(algebra_.equal(a.poly, b.poly), 0));
    return Value::of(algebra_.less(a.poly, b.poly + (op == TileOp::Less ? 0 : 1)));
  }

  Value bitcast() {
    const ElementType from = element_of(operation_.type(0));
    if (from == element()) return in(0);
    if (bits_of(from) != bits_of(element()))
      throw Refusal("its types differ in width, since i64 counts as int32");
    const bool flip = builder_.prefers_flip({in(0)});
    const Operand given = builder_.tile(in(0), flip);
    const Operand tile = builder_.full(Value::of(given), from, builder_.sides_of(given));
    return Value::of(
        builder_.emit(TileOp::Bitcast, {tile}, builder_.tile_type(element(), builder_.sides_of(tile))), flip);
  }

  std::optional<Value> conversion(const std::string& name) {
    static const std::set<std::string_view> names{"extsi",  "extui",      "trunci",  "extf",
                                                  "truncf", "index_cast", "sitofp",  "uitofp",
                                                  "fptosi", "fptoui",     "fp_to_fp"};
    if (!names.contains(name)) return std::nullopt;
    Value given = in(0);
    const Type& from = operation_.type(0);
    if (name == "trunci" && type().element == "i1")
      return integer_operation(builder_, "andi", {given, Value::of(1)}, from);
    // A true condition is all ones when it is signed.
    if (from.element == "i1" && (name == "extsi" || name == "sitofp"))
      given = Value::of(builder_.poly_of(given) * -1);
    // Tiles of integers are signed.
    if ((name == "extui" || name == "uitofp") && bits_of(element_of(from)) < 32)
      given = in_unsigned_order(builder_, given, from);
    if (given.kind == Value::Kind::Integer && element() == ElementType::Int32) return given;
    const bool flip = builder_.prefers_flip({given});
    const Operand tile = builder_.tile(given, flip);
    Value result = Value::of(is_integer(element()) && !is_integer(element_of(from))
                                 ? builder_.emit(TileOp::Cast, {tile}, {{element()}})
                                 : builder_.cast(tile, element()),
                             flip);
    if (name == "uitofp" && from.element == "i32" && !builder_.is_index(given))
      result = apply(TileOp::Add, {result, apply(TileOp::Multiply, {apply(TileOp::Less, {result, Value()}),
                                                                    builder_.number(0x1p32)})});
    return result;
  }

  Builder& builder_;
  Algebra& algebra_;
  const Operation& operation_;
  const Values& operands_;
};

}  // namespace

std::optional<Value> compute(Builder& builder, const Operation& operation, const Values& operands) {
  return Calculator(builder, operation, operands).run();
}

std::optional<TileOp> binary_operation(const Operation& operation) {
  using enum TileOp;
  static const std::map<std::string_view, TileOp> table{
      {"addf", Add},    {"addi", Add},     {"subf", Subtract}, {"mulf", Multiply},
      {"divf", Divide}, {"maxnumf", Max},  {"maximumf", Max},  {"maxsi", Max},
      {"minnumf", Min}, {"minimumf", Min}, {"minsi", Min}};
  const auto found = table.find(function_of(operation));
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

Value choose(Builder& builder, const Value& condition, Value a, Value b, const Type& type) {
  a.poly = builder.algebra.assuming(a.poly, condition.poly, true);
  b.poly = builder.algebra.assuming(b.poly, condition.poly, false);
  const bool are_integers = a.kind == Value::Kind::Integer && b.kind == Value::Kind::Integer;
  const bool are_pointers = a.kind == Value::Kind::Pointer && b.kind == Value::Kind::Pointer;
  const bool is_scalar = (builder.algebra.traits(condition.poly) & by_lane) == 0;
  if (!are_pointers && type.kind != Type::Kind::Number) throw Refusal("it chooses between descriptors");
  if (!are_pointers && !(are_integers && builder.is_index(condition) &&
                         (is_scalar || (builder.is_index(a) && builder.is_index(b)))))
    return builder.apply(TileOp::Select, {condition, a, b}, element_of(type));
  const Poly test = builder.poly_of(condition);
  Value chosen = a;
  if (a.targets == b.targets) {
    chosen.poly = b.poly + builder.algebra.select(test, a.poly - b.poly, 0);
    return chosen;
  }
  constexpr std::size_t target_limit = 16;
  if (a.targets.size() + b.targets.size() > target_limit)
    throw Refusal("it chooses between too many pointers");
  chosen = {.kind = Value::Kind::Pointer};
  for (const auto& [argument, when, offset] : a.targets)
    chosen.targets.push_back({argument, when * test, offset + a.poly});
  for (const auto& [argument, when, offset] : b.targets)
    chosen.targets.push_back({argument, when * builder.algebra.equal(test, 0), offset + b.poly});
  return chosen;
}

}  // namespace tcosim::kernel::ttir
