#include "tcosim/kernel/triton/memory.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace tcosim::kernel::ttir {
namespace {

const std::vector<Value::Target>& targets_of(const Value& pointer) {
  if (pointer.kind != Value::Kind::Pointer) throw Refusal("its address is not a pointer into an argument");
  return pointer.targets;
}

/// A guard as masks for the rows, the columns and the rest, so that no whole tile of them need be computed.
std::vector<Poly> masks_in(const Algebra& algebra, const Poly& guard) {
  if (guard.terms.size() != 1) return {guard};
  std::map<Traits, Factors> by_sides;
  for (const AtomId id : guard.terms.begin()->first) by_sides[algebra[id].traits & by_lane].push_back(id);
  std::vector<Poly> masks;
  masks.reserve(by_sides.size());
  for (const auto& [sides, factors] : by_sides) masks.emplace_back(factors, 1);
  return masks;
}

}  // namespace

Value Memory::add_buffer(Buffer buffer) {
  buffer.name = builder_.fresh_name(buffer.name);
  buffers.push_back(std::move(buffer));
  return {.kind = Value::Kind::Pointer, .targets = {{static_cast<int>(buffers.size() - 1)}}};
}

Value Memory::derived_pointer(std::string_view name, const Type& type, const Poly& offset) {
  // Dry runs come by here too, and must not each add a buffer.
  if (derived_.try_emplace(builder_.source, buffers.size()).second)
    add_buffer({std::string(name), element_of(type)});
  return {.kind = Value::Kind::Pointer, .poly = offset, .targets = {{derived_.at(builder_.source)}}};
}

Transfer Memory::plan(int buffer, const Poly& address, const Poly& mask, Sides sides, bool is_store) {
  Algebra& algebra = builder_.algebra;
  Transfer transfer{buffer, is_store, find_layout(algebra, address, mask, grid)};
  const std::vector<Layout::Axis>& axes = transfer.layout.axes;
  if (std::ssize(axes) > rank_limit) throw Refusal(fmt::format("it has more than {} strides", rank_limit));
  // For rows and columns, how far in lies the innermost axis along which they move. Along one axis, a range
  // is further in than a loaded offset.
  std::array<int, 2> inner{-1, -1};
  for (int at = 0; at < std::ssize(axes); ++at) {
    const Poly& position = axes[at].position;
    const Traits ranged = algebra.traits(position - algebra.part(position, by_data));
    for (const std::size_t side : {0, 1})
      if (const Traits lane = side == 0 ? by_row : by_col; (algebra.traits(position) & lane) != 0)
        inner[side] = 2 * at + ((ranged & lane) != 0 ? 1 : 0);
  }
  const bool is_vector = std::min(inner[0], inner[1]) < 0;
  // A vector is a row if it lies along the last axis, and so is one that is gathered for Triton's row.
  const int innermost = std::max(inner[0], inner[1]);
  const bool is_row = innermost % 2 == 0 ? inner[1] >= 0 : innermost + 1 == 2 * std::ssize(axes);
  transfer.flipped = is_vector ? innermost >= 0 && (inner[1] >= 0) != is_row : inner[0] > inner[1];
  transfer.sides = {inner[0] < 0 ? 1 : sides[0], inner[1] < 0 ? 1 : sides[1]};
  if (transfer.flipped) std::swap(transfer.sides[0], transfer.sides[1]);
  return transfer;
}

Operand Memory::add(Transfer transfer, std::vector<Operand> operands) {
  Algebra& algebra = builder_.algebra;
  const auto as_tile = [&](const Poly& poly) {
    const Operand operand = builder_.tile(Value::of(poly), transfer.flipped);
    return builder_.full(Value::of(operand), ElementType::Int32, builder_.sides_of(operand));
  };
  const bool loads_integers = !transfer.is_store && is_integer(buffers[transfer.buffer].element) &&
                              std::min(transfer.sides[0], transfer.sides[1]) == 1;
  Numbering places;
  Traits indices = 0;
  for (std::size_t at = 0; at < transfer.layout.axes.size(); ++at) {
    Poly& position = transfer.layout.axes[at].position;
    indices |= algebra.traits(position) & by_index;
    if (loads_integers) places = places * number_values(builder_, position);
    const Poly offset = algebra.part(position, by_data);
    if (offset == 0) continue;
    position = position - offset;
    const auto [low, high] = algebra.bounds(position);
    transfer.loaded[at] = {number_values(builder_, offset), algebra.binary(ExprOp::Max, high - low + 1, 1),
                           low, (algebra.traits(offset) & by_lane) != 0};
    operands.push_back(as_tile(offset));
  }
  const std::vector<Poly> masks = masks_in(algebra, transfer.layout.guard);
  for (const Poly& mask : masks) operands.push_back(as_tile(mask));
  const Operand made =
      builder_.append({.op = transfer.is_store ? TileOp::Store : TileOp::Load,
                       .operands = std::move(operands),
                       .type = builder_.tile_type(buffers[transfer.buffer].element, transfer.sides),
                       .masks = masks.size()});
  if (is_conditional && !transfer.is_store && builder_.counters().contains(by_loop(0)))
    builder_.code().back().stages = builder_.expression(1);
  Builder::Origin& origin = builder_.origin(made.payload());
  origin.indices |= indices;
  if (loads_integers) origin.ordinal = transfer.flipped ? algebra.flipped(places.ordinal) : places.ordinal;
  transfer.source = builder_.source;
  transfer.instruction = made.payload();
  transfers.push_back(std::move(transfer));
  return made;
}

Value Memory::load_from(int buffer, const Poly& address, const Poly& mask, const std::optional<Value>& other,
                        Sides sides) {
  const ElementType element = buffers[buffer].element;
  if (builder_.is_trial) {
    const Traits lanes = builder_.algebra.traits(address) | builder_.algebra.traits(mask);
    return Value::of(builder_.full(
        {}, element, {(lanes & by_row) != 0 ? sides[0] : 1, (lanes & by_col) != 0 ? sides[1] : 1}));
  }
  Transfer transfer = plan(buffer, address, mask, sides, false);
  const bool is_zero =
      other && (other->kind == Value::Kind::Tile
                    ? other->operand.kind() == Operand::Kind::Immediate && other->operand.payload() == 0
                    : other->poly == 0);
  // A load gives zeros beyond a limit and under its own masks, but those cannot widen the tile.
  const Traits own = (transfer.sides[transfer.flipped ? 1 : 0] > 1 ? by_row : 0) |
                     (transfer.sides[transfer.flipped ? 0 : 1] > 1 ? by_col : 0);
  const bool masks_itself = is_zero && (builder_.algebra.traits(transfer.layout.guard) & by_lane & ~own) == 0;
  if (!masks_itself) transfer.layout.guard = 1;
  Value loaded = Value::of(add(transfer, {}), transfer.flipped);
  if (!other || masks_itself || mask == 1) return loaded;
  Value filled = builder_.apply(TileOp::Select, {Value::of(mask), loaded, *other}, element);
  if (filled.flipped == loaded.flipped && builder_.sides_of(filled.operand) == transfer.sides)
    builder_.origin(filled.operand.payload()).ordinal = builder_.origin(loaded.operand.payload()).ordinal;
  return filled;
}

Value Memory::load(const Value& pointer, const Poly& mask, const std::optional<Value>& other, Sides sides) {
  const std::vector<Value::Target>& targets = targets_of(pointer);
  if (targets.size() == 1)
    return load_from(targets[0].argument, pointer.poly + targets[0].offset, mask, other, sides);
  const ElementType element = buffers[targets[0].argument].element;
  Operand chosen = builder_.full({}, element, sides);
  for (const auto& [buffer, when, offset] : targets) {
    // A choice that programs make saves the loads that it passes over.
    const bool is_branch = (builder_.algebra.traits(when) & (by_lane | by_data)) == 0;
    const std::size_t start = is_branch ? builder_.open(no_symbol, when) : 0;
    if (is_branch) chosen = builder_.emit(TileOp::Carry, {chosen});
    const Value loaded = load_from(buffer, pointer.poly + offset, mask, other, sides);
    if (is_branch) {
      builder_.emit(TileOp::Yield, {chosen, builder_.full(loaded, element, sides)});
      builder_.close(start);
    } else {
      chosen =
          builder_.full(builder_.apply(TileOp::Select, {Value::of(when), loaded, Value::of(chosen)}, element),
                        element, sides);
    }
  }
  return Value::of(chosen);
}

void Memory::store(const Value& pointer, const Poly& mask, const Value& value, Sides sides,
                   std::optional<TileOp> atomic) {
  for (const auto& [buffer, when, offset] : targets_of(pointer)) {
    if (builder_.is_trial) return;
    Transfer transfer = plan(buffer, pointer.poly + offset, mask * when * predicate, sides, true);
    const Operand tile = builder_.cast(builder_.tile(value, transfer.flipped), buffers[buffer].element);
    Poly& guard = transfer.layout.guard;
    const Traits traits = builder_.algebra.traits(guard);
    // Lanes that share an address each count in an atomic, and a mask may pick one of them.
    for (std::size_t side = 0; side < 2; ++side) {
      const std::size_t lane = transfer.flipped ? 1 - side : side;
      if (atomic || builder_.sides_of(tile)[side] > 1 || (traits & (lane == 0 ? by_row : by_col)) != 0)
        transfer.sides[side] = sides[lane];
    }
    const bool needs_if = guard != 1 && (traits & (by_lane | by_data)) == 0;
    const std::size_t start = needs_if ? builder_.open(no_symbol, std::exchange(guard, 1)) : 0;
    const Operand made = add(transfer, {tile});
    builder_.code()[made.payload()].atomic = atomic;
    if (needs_if) builder_.close(start);
  }
}

}  // namespace tcosim::kernel::ttir
