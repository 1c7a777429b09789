#include "tcosim/kernel/triton/reductions.hpp"

#include <algorithm>
#include <bit>

#include "tcosim/kernel/triton/arithmetic.hpp"
#include "tcosim/kernel/triton/shapes.hpp"

namespace tcosim::kernel::ttir {
namespace {

/// A line that is this short has one element in each lane of a warp, so pairing its elements takes a shuffle.
constexpr std::int64_t warp_lanes = 32;

/// A tensor seen as `outer` x `length` x `inner`, where the middle axis is worked along.
struct Lines {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;

  Sides sides() const { return inner == 1 ? Sides{outer, length} : Sides{outer * length, inner}; }
  Lines halved() const { return {outer, length / 2, inner}; }
};

std::size_t axis_of(const Operation& operation) {
  const std::int64_t axis = operation.integer_attribute("axis");
  if (axis < 0 || axis >= std::ssize(operation.type(0).shape)) throw Refusal("its axis does not exist");
  return axis;
}

/// The one operation that a region applies to its two arguments, if that is all that it does.
std::optional<TileOp> simple_combiner(const Operation& operation) {
  const Region& body = operation.regions[0];
  if (operation.values.size() != 1 || body.size() != 3 ||
      !std::ranges::is_permutation(body[0].values, body[1].values) || body[1].results != body[2].values)
    return std::nullopt;
  if (operation.type(0).element == "i1" && body[1].name == "arith.ori") return TileOp::Max;
  if (operation.type(0).element == "i1" && body[1].name == "arith.andi") return TileOp::Min;
  return binary_operation(body[1]);
}

/// Sums, maxima and minima have instructions of their own. Any other combiner runs on halves of the lines.
class Folder {
 public:
  Folder(Builder& builder, const Operation& operation, const Values& operands, const Combiner& combine)
      : builder_(builder), operation_(operation), combine_(combine) {
    expect(operation.regions.size(), 1, 1, "regions");
    const Shape& shape = operation.type(0).shape;
    const std::size_t axis = axis_of(operation);
    const Sides sides = sides_of(operation.type(0));
    for (std::size_t i = 0; i < shape.size(); ++i)
      (i < axis ? lines_.outer : i == axis ? lines_.length : lines_.inner) *= shape[i];
    if (!std::has_single_bit(static_cast<std::uint64_t>(lines_.length)))
      throw Refusal("a side is not a power of two");
    flip_ = shape.size() <= 2 && builder.prefers_flip(operands);
    held_ = flip_ ? Sides{sides[1], sides[0]} : sides;
    if (flip_) std::swap(lines_.outer, lines_.inner);
    for (std::size_t i = 0; i < operands.size(); ++i)
      tiles_.push_back(builder.full(operands[i], element(i), sides, flip_));
  }

  Values reduce() {
    Lines lines = lines_;
    const std::optional<TileOp> op = simple_combiner(operation_);
    if ((op == TileOp::Add || op == TileOp::Max || op == TileOp::Min) &&
        (lines.inner == 1 || lines.outer == 1)) {
      const bool each_row = choose_side();
      const TileOp of_rows = op == TileOp::Add   ? TileOp::RowSum
                             : op == TileOp::Max ? TileOp::RowMax
                                                 : TileOp::RowMin;
      const TileOp of_cols = op == TileOp::Add   ? TileOp::ColSum
                             : op == TileOp::Max ? TileOp::ColMax
                                                 : TileOp::ColMin;
      tiles_ = {builder_.emit(each_row ? of_rows : of_cols, tiles_)};
    } else {
      for (; lines.length > 1; lines = lines.halved())
        tiles_ = combined(half(tiles_, lines, 0), half(tiles_, lines, 1), lines.halved());
    }
    Values results;
    for (const Operand tile : tiles_)
      results.push_back(
          reshaped(builder_, Value::of(tile), builder_.sides_of(tile), sides_of(operation_.last_type())));
    return results;
  }

  Values scan() {
    const bool is_reversed = operation_.attribute("reverse") == "true";
    if (is_reversed) reverse();
    if (simple_combiner(operation_) == TileOp::Add && (lines_.inner == 1 || lines_.outer == 1)) {
      const bool each_row = choose_side();
      tiles_ = {builder_.emit(each_row ? TileOp::RowCumsum : TileOp::ColCumsum, tiles_)};
    } else {
      tiles_ = running(tiles_, lines_);
    }
    if (is_reversed) reverse();
    Values results;
    for (const Operand tile : tiles_) results.push_back(Value::of(with_sides(tile, held_), flip_));
    return results;
  }

 private:
  using Tiles = std::vector<Operand>;

  ElementType element(std::size_t operand) const { return element_of(operation_.type(operand)); }

  Operand with_sides(Operand tile, Sides sides) {
    return builder_.sides_of(tile) == sides
               ? tile
               : builder_.view({tile}, {0, {{sides[0] * sides[1], 1}}}, sides, false);
  }

  /// Makes each line a row or a column of the one tile, and returns whether they are rows.
  bool choose_side() {
    if (builder_.sides_of(tiles_[0]) == Sides{lines_.length, lines_.inner} && lines_.length > 1) return false;
    tiles_[0] = with_sides(tiles_[0], lines_.sides());
    return lines_.inner == 1;
  }

  /// Of each line, the positions `first`, `first + step` and so on, as many as the lines of `to` have.
  Tiles picked(Tiles tiles, Lines from, Lines to, std::int64_t first, std::int64_t step, bool crosses_lanes) {
    const View view{first * from.inner,
                    {{to.outer, from.length * from.inner}, {to.length, step * from.inner}, {to.inner, 1}}};
    for (Operand& tile : tiles) tile = builder_.view({tile}, view, to.sides(), crosses_lanes);
    return tiles;
  }

  Tiles half(const Tiles& tiles, Lines lines, std::int64_t parity) {
    return picked(tiles, lines, lines.halved(), parity, 2, parity == 1 && lines.length <= warp_lanes);
  }

  void reverse() { tiles_ = picked(tiles_, lines_, lines_, lines_.length - 1, -1, true); }

  Tiles combined(Tiles left, const Tiles& right, Lines lines) {
    Values both;
    for (const Operand tile : left) both.push_back(Value::of(tile));
    for (const Operand tile : right) both.push_back(Value::of(tile));
    const Values results = combine_(both);
    expect(results.size(), left.size(), left.size(), "results");
    for (std::size_t i = 0; i < left.size(); ++i)
      left[i] = builder_.full(results[i], element(i), lines.sides());
    return left;
  }

  /// Brent and Kung's scan, which combines twice for each element, as the lanes of a GPU do: the scan of the
  /// pairs gives the odd positions, and each even one follows from the odd one before it.
  Tiles running(const Tiles& tiles, Lines lines) {
    if (lines.length == 1) return tiles;
    const Lines halves = lines.halved();
    Tiles even = half(tiles, lines, 0);
    const Tiles odd = running(combined(even, half(tiles, lines, 1), halves), halves);
    if (halves.length > 1) {
      const Tiles later =
          combined(picked(odd, halves, halves, -1, 1, lines.length <= warp_lanes), even, halves);
      Type type{.shape = {halves.outer, halves.length, halves.inner}};
      if (halves.inner == 1) type.shape.pop_back();
      const Value position = Value::of(coordinate(builder_.algebra, type, 1));
      for (std::size_t i = 0; i < even.size(); ++i)
        even[i] = builder_.full(
            builder_.apply(TileOp::Select, {position, Value::of(later[i]), Value::of(even[i])}, element(i)),
            element(i), halves.sides());
    }
    const std::int64_t pairs = halves.outer * halves.length;
    const View woven{0, {{pairs, lines.inner}, {2, pairs * lines.inner}, {lines.inner, 1}}};
    for (std::size_t i = 0; i < even.size(); ++i)
      even[i] = builder_.view({even[i], odd[i]}, woven, lines.sides(), false);
    return even;
  }

  Builder& builder_;
  const Operation& operation_;
  const Combiner& combine_;
  Lines lines_;
  /// Whether the tiles are held transposed, and their sides as they are held.
  bool flip_ = false;
  Sides held_{};
  Tiles tiles_;
};

Value gathered(Builder& builder, const Operation& operation, const Values& in) {
  expect(in.size(), 2, 2, "operands");
  const Type& from = operation.type(0);
  const Type& to = operation.last_type();
  expect(to.shape.size(), from.shape.size(), from.shape.size(), "axes");
  const Sides sides = sides_of(from);
  Poly position;
  for (std::size_t axis = 0; axis < from.shape.size(); ++axis)
    position = position * from.shape[axis] +
               (axis == axis_of(operation) ? builder.poly_of(in[1]) : coordinate(builder.algebra, to, axis));
  const std::int64_t count = sides[0] * sides[1];
  const Operand table =
      builder.view({builder.full(in[0], element_of(from), sides)}, {0, {{count, 1}}}, {1, count}, false);
  return Value::of(builder.emit(
      TileOp::Lookup, {table, builder.full(Value::of(position), ElementType::Int32, sides_of(to))}));
}

Value histogram(Builder& builder, const Operation& operation, const Values& in) {
  using enum ElementType;
  expect(in.size(), 1, 2, "operands");
  const Value counted =
      in.size() == 1 ? in[0] : builder.apply(TileOp::Select, {in[1], in[0], Value::of(-1)}, Int32);
  const Operand row = builder.full(counted, Int32, sides_of(operation.type(0)));
  return Value::of(
      builder.emit(TileOp::Histogram, {row}, builder.tile_type(Int32, sides_of(operation.last_type()))));
}

}  // namespace

std::optional<Values> along_axis(Builder& builder, const Operation& operation, const Values& operands,
                                 const Combiner& combine) {
  const std::string& name = operation.name;
  if (name == "tt.gather") return Values{gathered(builder, operation, operands)};
  if (name == "tt.histogram") return Values{histogram(builder, operation, operands)};
  if (name != "tt.reduce" && name != "tt.scan") return std::nullopt;
  expect(operands.size(), 1, operation.types.size(), "operands");
  Folder folder(builder, operation, operands, combine);
  return name == "tt.scan" ? folder.scan() : folder.reduce();
}

}  // namespace tcosim::kernel::ttir
