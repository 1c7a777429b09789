#include "tcosim/kernel/triton/carries.hpp"

#include <algorithm>
#include <utility>

#include "tcosim/kernel/triton/arithmetic.hpp"

namespace tcosim::kernel::ttir {
namespace {

bool is_symbolic(const Type& type) {
  return type.kind != Type::Kind::Number || element_of(type) == ElementType::Int32;
}

bool point_alike(const Value& a, const Value& b) {
  return a.kind == b.kind && a.targets == b.targets && a.shape == b.shape && a.strides == b.strides;
}

}  // namespace

Carries::Carries(Builder& builder, const Operation& operation, Values initial)
    : builder_(builder), operation_(operation) {
  for (std::size_t i = 0; i < initial.size(); ++i) {
    const Type& type = operation.type(i);
    if (is_symbolic(type) && initial[i].kind == Value::Kind::Tile)
      initial[i] = Value::of(builder.poly_of(initial[i]));
    carries_.push_back(is_symbolic(type)
                           ? Carry{.start = initial[i]}
                           : Carry{.form = Carry::Form::Tile, .start = initial[i], .sides = sides_of(type)});
  }
}

Values Carries::dry_run(Traits own, const std::function<Values()>& body) {
  Values results = builder_.dry_run([&] { return emit(no_symbol, 1, own, body); });
  are_held_ = false;
  for (Carry& carry : carries_) carry.held = builder_.kernel.constant(0);
  return results;
}

Values Carries::current(const std::function<Poly(std::size_t)>& added) {
  Values values;
  for (const Carry& carry : carries_) {
    const Value tile = Value::of(carry.held, carry.flipped);
    Value value = carry.form == Carry::Form::Tile ? tile : carry.start;
    if (carry.form != Carry::Form::Tile)
      value.poly =
          value.poly + (carry.form == Carry::Form::Step ? added(values.size()) : builder_.poly_of(tile));
    values.push_back(std::move(value));
  }
  return values;
}

Operand Carries::as_tile(std::size_t i, const Value& value) {
  const Carry& carry = carries_[i];
  if (carry.form == Carry::Form::Tile)
    return builder_.full(value, element_of(operation_.type(i)), carry.sides, carry.flipped);
  return builder_.full(Value::of(value.poly - carry.start.poly), ElementType::Int32, carry.sides,
                       carry.flipped);
}

Values Carries::emit(SymbolId index, const Poly& count, Traits own, const std::function<Values()>& body) {
  const auto for_tiles = [&](auto action) {
    for (std::size_t i = 0; i < carries_.size(); ++i)
      if (carries_[i].form != Carry::Form::Step) action(i, carries_[i].held);
  };
  if (!std::exchange(are_held_, true))
    for_tiles([&](std::size_t i, Operand& held) { held = as_tile(i, carries_[i].start); });
  const std::size_t start = builder_.open(index, count);
  for_tiles([&](std::size_t, Operand& held) {
    held = builder_.emit(TileOp::Carry, {held});
    builder_.origin(held.payload()).indices |= own;
  });
  Values yielded = body();
  expect(yielded.size(), carries_.size(), carries_.size(), "yielded values");
  for (std::size_t i = 0; i < yielded.size(); ++i)
    if (carries_[i].form != Carry::Form::Tile && yielded[i].kind == Value::Kind::Tile)
      yielded[i] = Value::of(builder_.poly_of(yielded[i]));
  // A dry run may find that a value has outgrown its tile, so it yields nothing.
  std::vector<std::vector<Operand>> yields;
  if (!builder_.is_trial)
    for_tiles([&](std::size_t i, Operand held) { yields.push_back({held, as_tile(i, yielded[i])}); });
  for (std::vector<Operand>& operands : yields) builder_.emit(TileOp::Yield, std::move(operands));
  builder_.close(start);
  return yielded;
}

/// Makes a value travel in a tile that can hold this offset. Returns whether that changed anything.
bool Carries::widen(std::size_t i, const Poly& offset) {
  Carry& carry = carries_[i];
  const Traits traits = builder_.algebra.traits(offset);
  const Sides whole = sides_of(operation_.type(i));
  const Sides sides{(traits & by_row) != 0 ? whole[0] : carry.sides[0],
                    (traits & by_col) != 0 ? whole[1] : carry.sides[1]};
  const bool was_offset = std::exchange(carry.form, Carry::Form::Offset) == Carry::Form::Offset;
  return std::exchange(carry.sides, sides) != sides || !was_offset;
}

void Carries::learn_steps(Traits own, const Body& body) {
  Algebra& algebra = builder_.algebra;
  const std::size_t start = builder_.code().size();
  const auto unknown = [&](std::size_t i) {
    return algebra.intern({Atom::Kind::Carried, own, static_cast<std::int64_t>(i)});
  };
  for (bool changed = !carries_.empty(); std::exchange(changed, false);) {
    const Values next = dry_run(own, [&] { return body(current(unknown)); });
    for (std::size_t i = 0; i < carries_.size(); ++i) {
      Carry& carry = carries_[i];
      if (carry.form == Carry::Form::Tile) {
        if (next[i].flipped && !carry.flipped) changed = carry.flipped = true;
        continue;
      }
      if (!point_alike(next[i], carry.start))
        throw Refusal("a pointer that it carries moves to another argument");
      const Poly offset = next[i].poly - carry.start.poly;
      carry.step = offset - unknown(i);
      if (carry.form == Carry::Form::Offset || (algebra.traits(carry.step) & own) != 0 ||
          builder_.uses_data_from(carry.step, start))
        changed |= widen(i, offset);
    }
  }
}

Values Carries::after(const Poly& trips) {
  return current([&](std::size_t i) { return builder_.algebra.product(trips, carries_[i].step); });
}

void Carries::repeat(SymbolId index, const Poly& trip, const Poly& count, const Body& body) {
  emit(index, count, builder_.algebra.traits(trip), [&] { return body(after(trip)); });
}

Values Carries::branch(const Poly& test, const std::vector<std::function<Values()>>& sides) {
  const std::size_t start = builder_.code().size();
  std::vector<Values> yielded;
  for (std::size_t side = 0; side < sides.size() && !carries_.empty(); ++side)
    yielded.push_back(dry_run(0, sides[side]));
  for (std::size_t i = 0; i < carries_.size(); ++i) {
    Carry& carry = carries_[i];
    const Value& a = yielded[0][i];
    const Value& b = yielded[1][i];
    carry.flipped = a.flipped || b.flipped;
    if (carry.form == Carry::Form::Tile ||
        (!builder_.uses_data_from(a.poly, start) && !builder_.uses_data_from(b.poly, start)))
      continue;
    if (!point_alike(a, b)) throw Refusal("its sides load offsets into different arguments");
    // The terms that both sides have stay out of the tile, and so keep their strides.
    carry.start = a;
    std::erase_if(carry.start.poly.terms, [&](const auto& term) {
      return !b.poly.terms.contains(term.first) || b.poly.terms.at(term.first) != term.second ||
             builder_.uses_data_from({term.first, 1}, start);
    });
    for (const Value* value : {&a, &b}) widen(i, value->poly - carry.start.poly);
  }
  yielded.clear();
  for (std::size_t side = 0; side < sides.size(); ++side)
    yielded.push_back(emit(no_symbol, side == 0 ? test : builder_.algebra.equal(test, 0),
                           builder_.algebra.traits(test), sides[side]));
  Values results = current([](std::size_t) { return Poly(); });
  for (std::size_t i = 0; i < carries_.size(); ++i)
    if (carries_[i].form == Carry::Form::Step)
      results[i] = choose(builder_, Value::of(test), yielded[0][i], yielded[1][i], operation_.type(i));
  return results;
}

}  // namespace tcosim::kernel::ttir
