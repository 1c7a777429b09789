#include "tcosim/kernel/triton/products.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/kernel/triton/shapes.hpp"

namespace tcosim::kernel::ttir {
namespace {

/// A factor as a sum of `count` tiles of a type that may be narrower, the largest first. They are not yet
/// transposed, so that lowering can leave that to the matrix units.
Values terms_of(Builder& builder, Value rest, ElementType narrow, Sides sides, int count) {
  Values terms;
  for (int i = 0; i < count; ++i) {
    if (i > 0) rest = builder.apply(TileOp::Subtract, {rest, terms.back()}, ElementType::Fp32);
    terms.push_back(Value::of(builder.full(rest, narrow, sides, rest.flipped), rest.flipped));
  }
  return terms;
}

/// One matrix product of a batch. `types` are those of `in`, without the batch's axis.
class Product {
 public:
  Product(Builder& builder, const Operation& operation, Values in, std::vector<Type> types)
      : builder_(builder), operation_(operation), in_(std::move(in)), types_(std::move(types)) {}

  Operand run() {
    return builder_.cast(operation_.name == "tt.dot" ? plain() : scaled(), element_of(types_.back()));
  }

 private:
  Operand plain() {
    using enum ElementType;
    expect(in_.size(), 3, 3, "operands");
    // The precision is stated for every type, but applies only to fp32.
    ElementType element = element_of(types_[0]);
    const std::string precision = element == Fp32 ? lower_case(operation_.attribute("inputPrecision")) : "";
    if (precision.starts_with("tf32")) element = Tf32;
    if (precision.starts_with("bf16")) element = Bf16;
    const int count = precision.ends_with("x6") ? 3 : precision.ends_with("x3") ? 2 : 1;
    const Values a = terms_of(builder_, in_[0], element, sides_of(types_[0]), count);
    const Values b = terms_of(builder_, in_[1], element, sides_of(types_[1]), count);
    Operand sum = builder_.tile(in_[2]);
    // Products of terms that are both small fall below the precision of fp32.
    for (int smallness = count; smallness-- > 0;) {
      for (int i = 0; i <= smallness; ++i) {
        std::vector tiles{builder_.tile(a[i]), builder_.tile(b[smallness - i])};
        if (sum.kind() != Operand::Kind::Immediate || sum.payload() != 0)
          tiles.push_back(builder_.full(Value::of(sum), accumulator_of(element), sides_of(types_.back())));
        sum = builder_.emit(TileOp::Dot, tiles);
      }
    }
    return sum;
  }

  /// A factor of `tt.dot_scaled`, whose bytes may hold another format. Its rows or columns, whichever
  /// `packed` names, hold two elements to a byte if those are fp4.
  Operand unpacked(std::size_t at, const std::string& format, std::size_t packed) {
    using enum ElementType;
    static const std::map<std::string_view, ElementType> formats{
        {"e4m3", Fp8}, {"e5m2", Fp8}, {"e2m1", Fp4}, {"bf16", Bf16}, {"fp16", Fp16}};
    if (!formats.contains(format))
      throw Refusal(fmt::format("the format '{}' is unknown", printable(format)));
    const ElementType element = formats.at(format);
    const ElementType stored = element_of(types_[at]);
    if (!is_integer(stored))
      return builder_.tile(terms_of(builder_, in_[at], element, sides_of(types_[at]), 1)[0]);
    const bool flip = builder_.prefers_flip({in_[at]});
    const Operand bytes = builder_.full(in_[at], stored, sides_of(types_[at]), flip);
    Sides sides = builder_.sides_of(bytes);
    sides[flip ? 1 - packed : packed] *= std::max(1, bits_of(stored) / bits_of(element));
    return builder_.tile(
        Value::of(builder_.emit(TileOp::Bitcast, {bytes}, builder_.tile_type(element, sides)), flip));
  }

  /// Scales with a row for each block. A byte is an exponent (E8M0), which is the upper half of a bf16.
  Operand scales(std::size_t at) {
    using enum ElementType;
    const ElementType stored = element_of(types_[at]);
    const bool flip = builder_.prefers_flip({in_[at]});
    Value value = Value::of(builder_.full(in_[at], stored, sides_of(types_[at]), flip), flip);
    if (is_integer(stored)) {
      const Operand bits =
          builder_
              .apply(TileOp::ShiftLeft,
                     {builder_.apply(TileOp::And, {value, Value::of(255)}, Int16), Value::of(7)}, Int16)
              .operand;
      value.operand =
          builder_.emit(TileOp::Bitcast, {bits}, builder_.tile_type(Bf16, builder_.sides_of(bits)));
    }
    // The matrix units read scales in the order in which they lie, so exchanging the sides moves nothing.
    if (flip) return value.operand;
    const auto [rows, cols] = sides_of(types_[at]);
    return builder_.view({value.operand}, {0, {{cols, 1}, {rows, cols}}}, {cols, rows}, false);
  }

  Operand scaled() {
    // Each factor's scales follow it, if it has any.
    const std::vector<std::string>& words = operation_.words;
    const bool scales_a = !words.empty() && words[0] == "scale";
    const std::size_t second = scales_a ? 2 : 1;
    expect(in_.size(), second + 2, second + 3, "operands");
    const bool scales_b = in_.size() == second + 3;
    const Sides sides = sides_of(types_.back());
    const std::int64_t blocks = scales_a   ? sides_of(types_[1])[1]
                                : scales_b ? sides_of(types_[second + 1])[1]
                                           : 1;
    const auto ones = [&](std::int64_t count) {
      return builder_.full(Value::of(1), ElementType::Bf16, {blocks, count});
    };
    return builder_.emit(
        TileOp::DotScaled,
        {unpacked(0, operation_.attribute("lhs"), operation_.attribute("lhs_k_pack") == "false" ? 0 : 1),
         unpacked(second, operation_.attribute("rhs"), operation_.attribute("rhs_k_pack") == "false" ? 1 : 0),
         scales_a ? scales(1) : ones(sides[0]), scales_b ? scales(second + 1) : ones(sides[1]),
         builder_.full(in_.back(), ElementType::Fp32, sides)});
  }

  Builder& builder_;
  const Operation& operation_;
  Values in_;
  std::vector<Type> types_;
};

}  // namespace

Value multiply_matrices(Builder& builder, const Operation& operation, const Values& operands) {
  expect(operation.types.size(), operands.size(), operands.size(), "types");
  const Type& result = operation.last_type();
  if (result.shape.size() < 3) return Value::of(Product(builder, operation, operands, operation.types).run());
  std::vector<Type> types = operation.types;
  for (Type& type : types) {
    if (type.shape.size() != 3 || type.shape[0] != result.shape[0]) throw Refusal("its batches do not match");
    type.shape.erase(type.shape.begin());
  }
  std::vector<Operand> products;
  for (std::int64_t position = 0; position < result.shape[0]; ++position) {
    Values slices;
    for (std::size_t i = 0; i < operands.size(); ++i)
      slices.push_back(slice(builder, operands[i], operation.types[i], position));
    products.push_back(Product(builder, operation, slices, types).run());
  }
  const Sides sides = sides_of(result);
  return Value::of(products.size() == 1
                       ? products[0]
                       : builder.view(products, {0, {{sides[0] * sides[1], 1}}}, sides, false));
}

}  // namespace tcosim::kernel::ttir
