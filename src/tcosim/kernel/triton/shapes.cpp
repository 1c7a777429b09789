#include "tcosim/kernel/triton/shapes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

namespace tcosim::kernel::ttir {
namespace {

/// Triton's sides are powers of two, so a change of shape is a rewiring of the bits of an element's row-major
/// position. This lists, for each bit of the source's position from the lowest, the bit of the result's.
using Wiring = std::vector<int>;
constexpr int always_0 = -1;
constexpr int always_1 = -2;

int bits_in(std::int64_t count) {
  if (!std::has_single_bit(static_cast<std::uint64_t>(count))) throw Refusal("a side is not a power of two");
  return std::countr_zero(static_cast<std::uint64_t>(count));
}
int bits_in(Sides sides) { return bits_in(sides[0]) + bits_in(sides[1]); }

/// The lowest bit of an axis.
int first_bit(const Shape& shape, std::size_t axis) {
  int bit = 0;
  for (const std::int64_t side : std::span(shape).subspan(axis + 1)) bit += bits_in(side);
  return bit;
}

Wiring in_order(int bits) {
  Wiring wiring(bits);
  std::iota(wiring.begin(), wiring.end(), 0);
  return wiring;
}

/// Some bits of the row-major position in a tile.
Poly field(Algebra& algebra, Sides sides, int first, int count) {
  const int col_bits = bits_in(sides[1]);
  if (const int low = col_bits - first; low > 0 && low < count)
    return field(algebra, sides, first, low) +
           field(algebra, sides, col_bits, count - low) * (std::int64_t{1} << low);
  if (count == 0) return 0;
  const bool is_row = first >= col_bits;
  const std::int64_t extent = sides[is_row ? 0 : 1];
  const std::int64_t unit = std::int64_t{1} << (is_row ? first - col_bits : first);
  const Poly upper = algebra.binary(ExprOp::Divide, algebra.lane(is_row ? by_row : by_col, extent), unit);
  return unit << count == extent ? upper : algebra.binary(ExprOp::Modulo, upper, std::int64_t{1} << count);
}

class Rewirer {
 public:
  Rewirer(Builder& builder, Sides from, Sides to, Wiring wiring)
      : builder_(builder), from_(from), to_(to), wiring_(std::move(wiring)) {
    if (std::ssize(wiring_) != bits_in(from) ||
        std::ranges::any_of(wiring_, [&](int bit) { return bit >= bits_in(to); }))
      throw Refusal("its shapes do not match");
  }

  Value run(Value value) {
    if (value.kind == Value::Kind::Tile) return of_tile(value);
    value.poly = of_poly(value.poly);
    for (Value::Target& target : value.targets)
      target = {target.argument, of_poly(target.when), of_poly(target.offset)};
    return value;
  }

 private:
  /// The source's row or column, as a function of the result's.
  Poly lane(Traits side) const {
    const int first = side == by_col ? 0 : bits_in(from_[1]);
    const int end = side == by_col ? bits_in(from_[1]) : bits_in(from_);
    Poly sum;
    for (int bit = first, count = 1; bit < end; bit += count) {
      const int wire = wiring_[bit];
      count = 1;
      while (wire >= 0 && bit + count < end && wiring_[bit + count] == wire + count) ++count;
      const Poly digit =
          wire >= 0 ? field(builder_.algebra, to_, wire, count) : Poly(wire == always_1 ? 1 : 0);
      sum = sum + digit * (std::int64_t{1} << (bit - first));
    }
    return sum;
  }

  Poly of_poly(const Poly& poly) {
    return builder_.algebra.substitute(poly, [&](const Atom& atom) -> std::optional<Poly> {
      if (atom.kind == Atom::Kind::Lane) return lane(atom.traits);
      if (atom.kind != Atom::Kind::Data || (atom.traits & by_lane) == 0) return std::nullopt;
      return builder_.poly_of(of_tile(Value::of({Operand::Kind::Value, atom.number}, atom.flipped)));
    });
  }

  /// How far each bit of the result's position moves in the tile as it is held. Sets `start`.
  std::vector<std::int64_t> strides_in(Sides held, bool flipped, std::int64_t& start) const {
    std::vector<std::int64_t> strides(bits_in(to_));
    for (int bit = 0; bit < std::ssize(wiring_); ++bit) {
      const bool is_row = bit >= bits_in(from_[1]);
      const bool is_held_as_row = is_row != flipped;
      if (held[is_held_as_row ? 0 : 1] == 1 || wiring_[bit] == always_0) continue;
      const std::int64_t stride = (is_held_as_row ? held[1] : 1) << (is_row ? bit - bits_in(from_[1]) : bit);
      (wiring_[bit] == always_1 ? start : strides[wiring_[bit]]) += stride;
    }
    return strides;
  }

  Value of_tile(const Value& value) {
    const Sides held = builder_.sides_of(value.operand);
    if (held == Sides{1, 1}) return Value::of(value.operand);
    View view;
    const std::vector<std::int64_t> strides = strides_in(held, value.flipped, view.start);
    // A side along which nothing changes stays 1, to be broadcast when it is needed.
    const std::array by_side{std::span(strides).subspan(bits_in(to_[1])),
                             std::span(strides).first(bits_in(to_[1]))};
    Sides sides = to_;
    for (std::size_t side = 0; side < 2; ++side)
      if (std::ranges::all_of(by_side[side], [](std::int64_t stride) { return stride == 0; }))
        sides[side] = 1;
    const auto axes_in_order = [&](std::size_t outer) {
      std::vector<View::Axis> axes;
      for (const std::size_t side : {outer, 1 - outer}) {
        for (const std::int64_t stride : std::views::reverse(by_side[side].first(bits_in(sides[side])))) {
          if (axes.empty() || axes.back().stride != 2 * stride) axes.push_back({1, stride});
          axes.back() = {axes.back().count * 2, stride};
        }
      }
      return axes;
    };
    for (const bool flip : {false, true}) {
      const std::vector<View::Axis> axes = axes_in_order(flip ? 1 : 0);
      if (held == (flip ? Sides{sides[1], sides[0]} : sides) && axes.size() == 1 && axes[0].stride == 1)
        return Value::of(value.operand, flip);
    }
    view.axes = axes_in_order(0);
    // Elements that keep their order can stay in their lanes' registers.
    auto moving = view.axes | std::views::transform(&View::Axis::stride) |
                  std::views::filter([](std::int64_t stride) { return stride != 0; });
    const bool crosses_lanes = !std::ranges::is_sorted(moving, std::greater{});
    return Value::of(builder_.view({value.operand}, view, sides, crosses_lanes));
  }

  Builder& builder_;
  Sides from_;
  Sides to_;
  Wiring wiring_;
};

/// `sources` has, for each axis of the result, the axis of the operand that it takes. Those of 1 stretch.
Value with_axes(Builder& builder, const Value& value, const Type& from, const Type& to,
                const std::vector<int>& sources) {
  const std::size_t rank = from.shape.size();
  if (to.shape.size() != rank || !std::ranges::is_permutation(sources, in_order(static_cast<int>(rank))))
    throw Refusal("its axes do not match");
  Wiring wiring(bits_in(sides_of(from)));
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t side = from.shape[sources[axis]];
    if (side != 1 && side != to.shape[axis]) throw Refusal("its shapes do not match");
    const auto first = wiring.begin() + first_bit(from.shape, sources[axis]);
    std::iota(first, first + bits_in(side), first_bit(to.shape, axis));
  }
  return Rewirer(builder, sides_of(from), sides_of(to), wiring).run(value);
}

/// Reads `array<i32: 0, 2, 1>`.
std::vector<int> order_of(const Operation& operation) {
  std::string text = operation.attribute("order");
  text.erase(0, text.find(':') + 1);
  std::erase(text, '>');
  std::vector<int> order;
  for (const std::string& axis : split(text, ','))
    order.push_back(static_cast<int>(whole_number(trim(axis)).value_or(-1)));
  return order;
}

/// Both operands in one tensor: interleaved by `tt.join`, and end to end by `tt.cat`.
Value combined(Builder& builder, const Operation& operation, const Values& in) {
  const Type& from = operation.type(0);
  const Sides each = sides_of(from);
  const Sides sides = sides_of(operation.last_type());
  const std::int64_t count = each[0] * each[1];
  if (sides[0] * sides[1] != 2 * count) throw Refusal("its shapes do not match");
  const bool joins = operation.name == "tt.join";
  if (joins && operation.values[0] == operation.values[1]) return reshaped(builder, in[0], each, {count, 1});
  if (joins && builder.is_index(in[0]) && builder.is_index(in[1])) {
    const Poly first = reshaped(builder, in[0], each, {count, 1}).poly;
    const Poly second = reshaped(builder, in[1], each, {count, 1}).poly;
    return Value::of(first + builder.algebra.lane(by_col, 2) * (second - first));
  }
  const Operand first = builder.full(in[0], element_of(from), each);
  const Operand second = builder.full(in[1], element_of(from), each);
  return Value::of(builder.view(
      {first, second}, joins ? View{0, {{count, 1}, {2, count}}} : View{0, {{2 * count, 1}}}, sides, false));
}

}  // namespace

Value reshaped(Builder& builder, const Value& value, Sides from, Sides to) {
  if (from == to) return value;
  return Rewirer(builder, from, to, in_order(bits_in(to))).run(value);
}

Value slice(Builder& builder, const Value& value, const Type& type, std::int64_t position) {
  const Sides from = sides_of(type);
  const Sides to{from[0] / type.shape[0], from[1]};
  Wiring wiring = in_order(bits_in(to));
  for (int bit = 0; bit < bits_in(type.shape[0]); ++bit)
    wiring.push_back((position >> bit & 1) != 0 ? always_1 : always_0);
  return Rewirer(builder, from, to, wiring).run(value);
}

Poly coordinate(Algebra& algebra, const Type& type, std::size_t axis) {
  return field(algebra, sides_of(type), first_bit(type.shape, axis), bits_in(type.shape[axis]));
}

std::optional<Values> rearrange(Builder& builder, const Operation& operation, const Values& operands) {
  static const std::set<std::string_view> names{"tt.splat",       "tt.unsplat", "tt.broadcast",
                                                "tt.expand_dims", "tt.reshape", "tt.trans",
                                                "tt.split",       "tt.join",    "tt.cat"};
  const std::string& name = operation.name;
  if (!names.contains(name)) return std::nullopt;
  const std::size_t count = name == "tt.join" || name == "tt.cat" ? 2 : 1;
  expect(operands.size(), count, count, "operands");
  if (count == 2) return Values{combined(builder, operation, operands)};
  const Value& given = operands[0];
  const Type& from = operation.type(0);
  const Type& to = operation.last_type();
  const Sides sides = sides_of(to);
  if (name == "tt.splat" || name == "tt.unsplat") return Values{given};
  if (name == "tt.trans") return Values{with_axes(builder, given, from, to, order_of(operation))};
  if (name == "tt.broadcast")
    return Values{with_axes(builder, given, from, to, in_order(static_cast<int>(to.shape.size())))};
  if (name != "tt.split") return Values{reshaped(builder, given, sides_of(from), sides)};
  Values halves;
  for (const int lowest : {always_0, always_1}) {
    Wiring wiring = in_order(bits_in(sides));
    wiring.insert(wiring.begin(), lowest);
    halves.push_back(Rewirer(builder, sides_of(from), sides, wiring).run(given));
  }
  return halves;
}

}  // namespace tcosim::kernel::ttir
