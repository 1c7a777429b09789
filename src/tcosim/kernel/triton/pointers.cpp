#include "tcosim/kernel/triton/pointers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/kernel/triton/integers.hpp"
#include "tcosim/kernel/triton/shapes.hpp"

namespace tcosim::kernel::ttir {
namespace {

/// The size of an element in memory, where an i64 does take eight bytes.
std::int64_t width_in_bytes(const Type& type) {
  return type.element == "i64" ? 8 : bits_of(element_of(type)) / 8;
}

class PointerRules {
 public:
  PointerRules(Builder& builder, Memory& memory, const Operation& operation, const Values& operands)
      : builder_(builder), algebra_(builder.algebra), memory_(memory), operation_(operation), in_(operands) {}

  std::optional<Values> run() {
    const std::string& name = operation_.name;
    if (name == "tt.load") {
      expect(in_.size(), 1, 3, "operands");
      return Values{
          memory_.load(in_[0], mask(1), in_.size() > 2 ? std::optional(in_[2]) : std::nullopt, sides())};
    }
    if (name == "tt.store") {
      expect(in_.size(), 2, 3, "operands");
      memory_.store(in_[0], mask(2), in_[1], sides());
      return Values{};
    }
    if (name == "tt.atomic_rmw") {
      expect(in_.size(), 2, 3, "operands");
      return Values{update(in_[0], mask(2), in_[1], operation_.last_type())};
    }
    if (name == "tt.atomic_cas") return Values{compare_and_swap()};
    if (name == "tt.make_tensor_descriptor") {
      expect(in_.size(), 3, 2 * rank_limit + 1, "operands");
      if (std::ranges::count(operation_.words, "nan") > 0 || operation_.attribute("padding") == "2")
        throw Refusal("it pads with NaN");
      return Values{described(builder_, in_[0], std::span(in_).subspan(1))};
    }
    if (name.starts_with("tt.descriptor_")) return through_descriptor(name.substr(name.find('_') + 1));
    if (name == "tt.int_to_ptr" || name == "tt.ptr_to_int" ||
        (name == "tt.bitcast" && operation_.type(0).kind == Type::Kind::Pointer))
      return Values{converted()};
    return std::nullopt;
  }

 private:
  Sides sides() const { return sides_of(operation_.type(0)); }
  Poly mask(std::size_t position) { return position < in_.size() ? builder_.poly_of(in_[position]) : 1; }

  /// An atomic. The load of the old value is dead code unless that is used.
  Value update(const Value& pointer, const Poly& mask, const Value& value, const Type& type) {
    using enum TileOp;
    static const std::map<std::string_view, TileOp> combiners{
        {"add", Add}, {"fadd", Add}, {"min", Min}, {"max", Max}, {"and", And}, {"or", Or}, {"xor", Xor}};
    const std::string kind = operation_.words.empty() ? "" : operation_.words[0];
    Value old = memory_.load(pointer, mask, std::nullopt, sides_of(type));
    if (combiners.contains(kind)) {
      memory_.store(pointer, mask, value, sides_of(type), combiners.at(kind));
    } else if (kind == "umin" || kind == "umax") {
      memory_.store(pointer, mask,
                    integer_operation(builder_, kind.substr(1) + "ui", {old, value}, type).value_or(value),
                    sides_of(type));
    } else if (kind == "exch") {
      memory_.store(pointer, mask, value, sides_of(type));
    } else {
      throw Refusal(fmt::format("the atomic '{}' is unknown", printable(kind)));
    }
    return old;
  }

  Value compare_and_swap() {
    expect(in_.size(), 3, 3, "operands");
    Value old = memory_.load(in_[0], 1, std::nullopt, sides());
    const Value matches = builder_.apply(TileOp::Equal, {old, in_[1]}, element_of(operation_.last_type()));
    memory_.store(in_[0], builder_.poly_of(matches), in_[2], sides());
    return old;
  }

  /// A descriptor's block is a tile of pointers, masked by the descriptor's shape.
  std::optional<Values> through_descriptor(const std::string& action) {
    const bool is_indexed = action == "gather" || action == "scatter";
    const bool loads = action == "load" || action == "gather";
    if (!loads && !is_indexed && action != "store" && action != "reduce") return std::nullopt;
    if (in_.empty() || in_[0].kind != Value::Kind::Descriptor) throw Refusal("it needs a descriptor");
    const Value& descriptor = in_[0];
    const std::size_t rank = descriptor.shape.size();
    expect(in_.size(), rank + (loads ? 1 : 2), rank + (loads ? 1 : 2), "operands");
    const Type& block = operation_.type(is_indexed ? operation_.types.size() - 1 : 0);
    expect(block.shape.size(), rank, rank, "axes");
    Value pointer{.kind = Value::Kind::Pointer, .poly = descriptor.poly, .targets = descriptor.targets};
    Poly inside = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      Poly position = builder_.poly_of(in_[1 + axis]);
      position =
          is_indexed && axis == 0 ? algebra_.flipped(position) : position + coordinate(algebra_, block, axis);
      if (axis + 2 >= rank) inside = inside * algebra_.less(position, descriptor.shape[axis]);
      pointer.poly = pointer.poly + algebra_.product(position, descriptor.strides[axis]);
    }
    if (loads) {
      const std::size_t start = builder_.code().size();
      const Value loaded = memory_.load(pointer, inside, Value(), sides_of(block));
      for (TileInstruction& each : std::span(builder_.code()).subspan(start))
        each.is_described = each.op == TileOp::Load;
      return Values{reshaped(builder_, loaded, sides_of(block), sides_of(operation_.last_type()))};
    }
    const Value value = reshaped(builder_, in_.back(), sides_of(operation_.last_type()), sides_of(block));
    if (action == "reduce") {
      update(pointer, inside, value, block);
    } else {
      memory_.store(pointer, inside, value, sides_of(block));
    }
    return Values{};
  }

  /// A pointer of another type, or one made from a number, points into a buffer of its own, whose start is
  /// address 0.
  Value converted() {
    expect(in_.size(), 1, 1, "operands");
    const Value& given = in_[0];
    const Type& to = operation_.last_type();
    const bool is_pointer = given.kind == Value::Kind::Pointer;
    if (is_pointer && to.kind == Type::Kind::Pointer && element_of(operation_.type(0)) == element_of(to))
      return given;
    if (is_pointer && given.targets.size() != 1) throw Refusal("its pointer is one of several");
    const Poly bytes = is_pointer
                           ? (given.poly + given.targets[0].offset) * width_in_bytes(operation_.type(0))
                           : builder_.poly_of(given);
    if (to.kind != Type::Kind::Pointer) return Value::of(bytes);
    // Terms that are whole elements keep their strides.
    const std::int64_t width = width_in_bytes(to);
    Poly whole = bytes;
    std::erase_if(whole.terms, [&](const auto& term) { return term.second % width != 0; });
    const Poly rest = algebra_.binary(ExprOp::Divide, bytes - whole, width);
    for (auto& [factors, coefficient] : whole.terms) coefficient /= width;
    const std::string name = is_pointer                   ? memory_.buffers[given.targets[0].argument].name
                             : operation_.results.empty() ? ""
                                                          : operation_.results[0];
    return memory_.derived_pointer(name, to, whole + rest);
  }

  Builder& builder_;
  Algebra& algebra_;
  Memory& memory_;
  const Operation& operation_;
  const Values& in_;
};

}  // namespace

std::optional<Values> use_memory(Builder& builder, Memory& memory, const Operation& operation,
                                 const Values& operands) {
  return PointerRules(builder, memory, operation, operands).run();
}

Value described(Builder& builder, Value pointer, std::span<const Value> numbers) {
  if (pointer.kind != Value::Kind::Pointer || numbers.size() % 2 != 0)
    throw Refusal("a descriptor needs a pointer, a shape and as many strides");
  pointer.kind = Value::Kind::Descriptor;
  for (std::size_t at = 0; at < numbers.size(); ++at)
    (2 * at < numbers.size() ? pointer.shape : pointer.strides).push_back(builder.poly_of(numbers[at]));
  return pointer;
}

}  // namespace tcosim::kernel::ttir
