#include "tcosim/kernel/triton/memory.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace tcosim::kernel::ttir {
namespace {

/// The default length of a table that is gathered from, since the kernel's code does not reveal it.
constexpr std::int64_t usual_table_rows = 1 << 16;

}  // namespace

Value Memory::add_argument(std::string_view name, ElementType element) {
  arguments_.push_back({builder_.fresh_name(name), element});
  return {.kind = Value::Kind::Pointer, .argument = static_cast<int>(arguments_.size() - 1)};
}

const Memory::Argument& Memory::argument_of(const Value& pointer) const {
  if (pointer.kind != Value::Kind::Pointer) throw Refusal("its address is not a pointer into an argument");
  return arguments_[pointer.argument];
}

Memory::Transfer Memory::plan(const Value& pointer, const Poly& mask, Sides sides, bool is_store) {
  Algebra& algebra = builder_.algebra;
  Transfer transfer{pointer.argument, is_store, find_layout(algebra, pointer.poly, mask, grid)};
  const std::vector<Layout::Axis>& axes = transfer.layout.axes;
  if (std::ssize(axes) > rank_limit) throw Refusal(fmt::format("it has more than {} strides", rank_limit));
  // For rows and columns, the innermost axis along which they move.
  std::array<int, 2> inner{-1, -1};
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const Traits traits = algebra.traits(axes[at].position);
    if ((traits & by_row) != 0) inner[0] = static_cast<int>(at);
    if ((traits & by_col) != 0) inner[1] = static_cast<int>(at);
    if ((traits & by_data) == 0) continue;
    if (is_store) throw Refusal("its address depends on data, and only a load can gather");
    if (transfer.gathered || (traits & by_lane) == by_lane)
      throw Refusal("its address depends on data along more than one axis");
    transfer.gathered = at;
  }
  const int innermost = std::max(inner[0], inner[1]);
  const bool is_vector = std::min(inner[0], inner[1]) < 0;
  // A vector is a row if it lies along the last axis, or follows a gather of one position.
  const bool is_row = innermost + 1 == std::ssize(axes) ||
                      (transfer.gathered && std::cmp_less(*transfer.gathered, innermost));
  transfer.flipped = is_vector ? (inner[1] >= 0) != is_row : inner[0] > inner[1];
  transfer.sides = {inner[0] < 0 ? 1 : sides[0], inner[1] < 0 ? 1 : sides[1]};
  if (transfer.flipped) std::swap(transfer.sides[0], transfer.sides[1]);
  return transfer;
}

Operand Memory::add(Transfer transfer, std::vector<Operand> operands) {
  const Argument& argument = arguments_[transfer.argument];
  const Operand made = builder_.append({.op = transfer.is_store ? TileOp::Store : TileOp::Load,
                                        .operands = std::move(operands),
                                        .type = builder_.tile_type(argument.element, transfer.sides)});
  transfer.source = builder_.source;
  transfer.instruction = made.payload();
  transfers_.push_back(std::move(transfer));
  return made;
}

Value Memory::load(const Value& pointer, const Poly& mask, const std::optional<Value>& other, Sides sides) {
  const Argument& argument = argument_of(pointer);
  if (builder_.is_trial) return Value::of(builder_.full({}, argument.element, sides));
  if (argument.is_stored)
    throw Refusal(fmt::format("it may read what the kernel has stored to '{}'", argument.name));
  Transfer transfer = plan(pointer, mask, sides, false);
  std::vector<Operand> ids;
  if (transfer.gathered)
    ids = {builder_.tile(Value::of(transfer.layout.axes[*transfer.gathered].position), transfer.flipped)};
  const Poly guard = std::exchange(transfer.layout.guard, 1);
  Value loaded = Value::of(add(transfer, ids), transfer.flipped);
  if (!other) return loaded;
  // What lies beyond a limit is zero already.
  const bool is_zero = other->kind == Value::Kind::Tile ? other->operand.kind() == Operand::Kind::Immediate &&
                                                              other->operand.payload() == 0
                                                        : other->poly == 0;
  const Poly test = is_zero ? guard : mask;
  return test == 1 ? loaded
                   : builder_.apply(TileOp::Select, {Value::of(test), loaded, *other}, argument.element);
}

void Memory::store(const Value& pointer, const Poly& mask, const Value& value, Sides sides) {
  const ElementType element = argument_of(pointer).element;
  if (builder_.is_trial) return;
  arguments_[pointer.argument].is_stored = true;
  Transfer transfer = plan(pointer, mask, sides, true);
  Poly& guard = transfer.layout.guard;
  const Traits traits = builder_.algebra.traits(guard);
  if ((traits & by_data) != 0) throw Refusal("its mask depends on data");
  const Operand tile = builder_.cast(builder_.tile(value, transfer.flipped), element);
  const bool is_conditional = guard != 1 && (traits & by_lane) == 0;
  const std::size_t start = is_conditional ? builder_.open(no_symbol, std::exchange(guard, 1)) : 0;
  add(transfer, {tile});
  if (is_conditional) builder_.close(start);
}

void Memory::check_loop(std::size_t start, Traits own) const {
  const auto moves = [&](const Layout::Axis& axis) {
    return (builder_.algebra.traits(axis.position) & own) != 0;
  };
  // Loads come before their argument's stores, so a store that has been seen is in the loop too.
  for (const Transfer& transfer : transfers_)
    if (const Argument& argument = arguments_[transfer.argument];
        !transfer.is_store && argument.is_stored && std::cmp_greater_equal(transfer.instruction, start) &&
        std::ranges::none_of(transfer.layout.axes, moves))
      throw Refusal(fmt::format("each trip reads what the last has stored to '{}'", argument.name));
}

/// Turns a wrapped load index (`x % limit`) into a bounded axis. Kernels wrap to avoid a mask on loads, and
/// mask the store instead, so the two are equivalent only if a store has that mask.
void Memory::unwrap(Layout::Axis& axis) {
  const auto wrap = builder_.algebra.wrapped(axis.position);
  if (!wrap) return;
  const auto& [position, limit] = *wrap;
  for (const Transfer& transfer : transfers_)
    for (const Layout::Axis& stored : transfer.layout.axes)
      if (transfer.is_store && stored.position == position && stored.limit == limit)
        axis = {axis.stride, position, limit};
}

Access Memory::mapped_access(const Transfer& transfer) {
  Algebra& algebra = builder_.algebra;
  Expressions& pool = builder_.kernel.signature.pool;
  const std::vector<Layout::Axis>& axes = transfer.layout.axes;
  Access access;
  access.axes.resize(axes.size());
  std::array<ExprId, 2> lanes{};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t lane = transfer.flipped ? 1 - side : side;
    const ExprId extent = pool.constant(transfer.sides[side]);
    Access::Span span{builder_.index(side == 0 ? "row" : "col"), pool.constant(0), extent, extent};
    lanes[lane] = pool.symbol(span.index);
    for (std::size_t at = 0; at < axes.size(); ++at) {
      const Poly along = algebra.part(axes[at].position, lane == 0 ? by_row : by_col);
      const std::optional<Poly>& limit = axes[at].limit;
      if (!limit || along == 0) continue;
      span.offset = builder_.expression(axes[at].position - along);
      span.limit = builder_.expression(*limit);
      access.axes[at].offset = pool.symbol(span.index);
      lanes[lane] = pool.binary(ExprOp::Subtract, pool.symbol(span.index), span.offset);
    }
    access.spans.push_back(span);
  }
  for (std::size_t at = 0; at < axes.size(); ++at)
    if (!axes[at].limit) access.axes[at].offset = algebra.write(axes[at].position, pool, lanes);
  if (transfer.layout.guard != 1) {
    // A masked element goes to position -1, which is outside the tensor.
    ExprId& first = access.axes[0].offset;
    const ExprId guard = algebra.write(transfer.layout.guard, pool, lanes);
    const ExprId next = pool.binary(ExprOp::Add, first, pool.constant(1));
    first = pool.binary(ExprOp::Subtract, pool.binary(ExprOp::Multiply, guard, next), pool.constant(1));
  }
  return access;
}

Access Memory::access_of(const Transfer& transfer, const std::vector<Poly>& shape) {
  Algebra& algebra = builder_.algebra;
  const std::vector<Layout::Axis>& axes = transfer.layout.axes;
  bool is_plain = transfer.layout.guard == 1;
  Traits seen = 0;
  int ranges = 0;
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const Traits lanes = algebra.traits(axes[at].position) & by_lane;
    is_plain &= (lanes & seen) == 0 && axes[at].limit.value_or(shape[at]) == shape[at] &&
                (lanes == 0 || transfer.gathered == at || range_of(algebra, axes[at].position));
    seen |= lanes;
    ranges += lanes != 0 || transfer.gathered == at ? 1 : 0;
  }
  if (transfer.gathered && (!is_plain || ranges > 2))
    throw Refusal("its address depends on data, but it does not gather whole rows or columns");
  if (!is_plain) return mapped_access(transfer);
  Access access;
  for (std::size_t at = 0; at < axes.size(); ++at) {
    const Poly& position = axes[at].position;
    if (transfer.gathered == at) {
      const auto [rows, cols] = builder_.sides_of(builder_.code()[transfer.instruction].operands[0]);
      access.axes.push_back({no_expr, builder_.expression(rows * cols)});
    } else {
      const std::optional<Atom> lane = range_of(algebra, position);
      access.axes.push_back({builder_.expression(position - algebra.part(position, by_lane)),
                             lane ? builder_.expression(lane->number) : no_expr});
    }
  }
  return access;
}

void Memory::declare(const std::vector<const Transfer*>& group, bool is_first) {
  Algebra& algebra = builder_.algebra;
  const Transfer& first = *group[0];
  builder_.source = first.source;
  const Argument& argument = arguments_[first.argument];
  Tensor tensor{
      is_first ? argument.name : builder_.fresh_name(argument.name + (first.is_store ? "_out" : "")),
      first.is_store ? TensorRole::Output : TensorRole::Input,
      {},
      first.source->where};
  std::vector<Poly> shape;
  for (std::size_t at = 0; at < first.layout.axes.size(); ++at) {
    std::set<Poly> reaches;
    for (const Transfer* transfer : group) {
      const Layout::Axis& axis = transfer->layout.axes[at];
      if (transfer->gathered == at) {
        const SymbolId rows = builder_.add_symbol(tensor.name + "_rows", SymbolKind::Size, usual_table_rows);
        reaches.insert(algebra.intern({Atom::Kind::Symbol, 0, rows}));
      } else {
        reaches.insert(axis.limit ? *axis.limit : algebra.bounds(axis.position)[1] + 1);
      }
    }
    Poly side = *reaches.begin();
    for (const Poly& reach : reaches)
      if (reach != *reaches.begin()) side = algebra.binary(ExprOp::Max, side, reach);
    shape.push_back(side);
    // A side is positive even if its loop never runs.
    const bool is_positive = std::ranges::all_of(side.terms, [&](const auto& term) {
      return term.second > 0 && std::ranges::all_of(term.first, [&](AtomId id) {
               return algebra[id].kind == Atom::Kind::Symbol;
             });
    });
    tensor.shape.push_back(
        builder_.expression(is_positive && side != 0 ? side : algebra.binary(ExprOp::Max, side, 1)));
  }
  const auto id = static_cast<int>(builder_.kernel.tensor_types.size());
  builder_.kernel.signature.tensors.push_back(std::move(tensor));
  builder_.kernel.tensor_types.push_back({argument.element});
  for (const Transfer* transfer : group) {
    builder_.source = transfer->source;
    Access& access = builder_.code()[transfer->instruction].access;
    access = access_of(*transfer, shape);
    access.tensor = id;
  }
  if (!first.is_store && argument.element == ElementType::Fp32) narrow_to_tf32(id);
}

/// Matrix units read fp32 as tf32 with no instruction, so a tensor that only they use has that type.
void Memory::narrow_to_tf32(int tensor) {
  std::vector<TileInstruction>& code = builder_.code();
  const TypeName narrow{ElementType::Tf32};
  for (const TileInstruction& user : code)
    for (const Operand operand : user.operands)
      if (operand.is_value() && code[operand.payload()].access.tensor == tensor &&
          (user.op != TileOp::Cast || user.type.element != narrow))
        return;
  builder_.kernel.tensor_types[tensor] = narrow;
  for (TileInstruction& load : code)
    if (load.access.tensor == tensor) load.type.element = narrow;
}

void Memory::finish() {
  for (Transfer& transfer : transfers_)
    if (!transfer.is_store)
      for (Layout::Axis& axis : transfer.layout.axes) unwrap(axis);
  for (int argument = 0; argument < std::ssize(arguments_); ++argument) {
    // Loads, or stores, that agree on the strides share a tensor.
    std::vector<std::vector<const Transfer*>> groups;
    for (const Transfer& transfer : transfers_) {
      if (transfer.argument != argument) continue;
      const auto group = std::ranges::find_if(groups, [&](const auto& others) {
        const Transfer& other = *others[0];
        return other.is_store == transfer.is_store && !other.gathered && !transfer.gathered &&
               std::ranges::equal(other.layout.axes, transfer.layout.axes, {}, &Layout::Axis::stride,
                                  &Layout::Axis::stride);
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(&transfer);
    }
    for (const auto& group : groups) declare(group, &group == groups.data());
  }
}

}  // namespace tcosim::kernel::ttir
