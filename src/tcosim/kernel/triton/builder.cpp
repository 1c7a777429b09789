#include "tcosim/kernel/triton/builder.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/verify.hpp"

namespace tcosim::kernel::ttir {
namespace {

constexpr std::int64_t row_limit = 1 << 20;
/// Lowering adds up to three knobs and an index.
constexpr int symbol_room = symbol_limit - 4;
/// Stands for infinity, which the blocked IR cannot write. It rounds to that in a tile.
constexpr double endless = std::numeric_limits<double>::max();

/// Words of the two IRs that would be misread as names, and the knobs that lowering adds.
bool is_reserved(const std::string& name) {
  static const std::vector<std::string> words = split(
      "min max ceil load store for if let yield carry gather over of grid group stages warps interleave "
      "wait signal buffer stream plus like where aligned atomic pieces described",
      ' ');
  return std::ranges::count(words, name) > 0;
}

std::string plain_name(std::string_view wanted) {
  if (wanted.starts_with('%') || wanted.starts_with('@')) wanted.remove_prefix(1);
  std::string name(wanted);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) return "v" + name;
  return is_reserved(name) ? name + "_" : name;
}

}  // namespace

Sides sides_of(const Type& type) {
  Sides sides{1, 1};
  for (const std::int64_t side : type.shape) {
    sides = {sides[0] * sides[1], side};
    if (sides[0] > row_limit) throw Refusal(fmt::format("a tile has at most {} rows", row_limit));
  }
  return sides;
}

ElementType element_of(const Type& type) {
  using enum ElementType;
  std::string_view name = type.element;
  if (name.starts_with("si") || name.starts_with("ui")) name.remove_prefix(1);
  if (name.starts_with("f8E")) return Fp8;
  static const std::map<std::string_view, ElementType> known{{"f64", Fp64},  {"f32", Fp32},  {"f16", Fp16},
                                                             {"bf16", Bf16}, {"i64", Int32}, {"i32", Int32},
                                                             {"i16", Int16}, {"i8", Int8}};
  if (name == "i1") return type.kind == Type::Kind::Number ? Int32 : Int8;
  if (!known.contains(name)) throw Refusal(fmt::format("the element type '{}' is unknown", printable(name)));
  return known.at(name);
}

Builder::Builder() { kernel.grids.emplace_back(); }

std::string Builder::fresh_name(std::string_view wanted) {
  const std::string stem = plain_name(wanted);
  std::string name = stem;
  for (int number = 2; !names_.insert(name).second; ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

SymbolId Builder::id_of(Declared& declared) {
  if (declared.id != no_symbol) return declared.id;
  std::vector<Symbol>& symbols = kernel.signature.symbols;
  if (std::ssize(symbols) == symbol_room)
    throw Refusal(fmt::format("it needs more than {} sizes and indices", symbol_room));
  symbols.push_back(declared.symbol);
  return declared.id = static_cast<SymbolId>(symbols.size() - 1);
}

Poly Builder::size(std::string_view name, std::optional<std::int64_t> usual) {
  declared_.push_back({{fresh_name(name), SymbolKind::Size, usual}});
  return algebra.intern({Atom::Kind::Symbol, 0, std::ssize(declared_) - 1});
}

const std::string& Builder::name_of_size(const Poly& size) const {
  return declared_[algebra[size.terms.begin()->first[0]].number].symbol.name;
}

void Builder::relax_unused_sizes() {
  for (auto& [symbol, id] : declared_)
    if (id == no_symbol && symbol.kind == SymbolKind::Size) symbol.value = symbol.value.value_or(1);
}

std::vector<std::string> Builder::add_unused_sizes() {
  std::vector<std::string> left_out;
  for (Declared& each : declared_) {
    if (each.id != no_symbol || each.symbol.kind != SymbolKind::Size) continue;
    if (std::ssize(kernel.signature.symbols) < symbol_room) {
      id_of(each);
    } else {
      left_out.push_back(each.symbol.name);
    }
  }
  return left_out;
}

SymbolId Builder::index(const std::string& role) {
  if (indices_.try_emplace(role, declared_.size()).second)
    declared_.push_back({{fresh_name(role), SymbolKind::Index}});
  return id_of(declared_[indices_.at(role)]);
}

Poly Builder::counter(const std::string& role, Traits trait, const Poly& count) {
  index(role);
  const auto number = static_cast<std::int64_t>(indices_.at(role));
  return counters_[trait] = algebra.intern(
             {.kind = Atom::Kind::Symbol, .traits = trait, .number = number, .parts = {count}});
}

void Builder::end_counter(Traits trait) {
  counters_.erase(trait);
  for (Origin& each : origins_) each.indices &= ~trait;
}

ExprId Builder::expression(const Poly& poly, std::array<ExprId, 2> lanes) {
  Expressions& pool = kernel.signature.pool;
  return algebra.write(is_trial ? 1 : poly, pool, [&](const Atom& atom) {
    if (atom.kind == Atom::Kind::Symbol) return pool.symbol(id_of(declared_[atom.number]));
    const ExprId position = atom.kind == Atom::Kind::Lane ? lanes[atom.traits == by_row ? 0 : 1] : no_expr;
    if (position == no_expr) throw Refusal("it needs one number that does not depend on data");
    return position;
  });
}

TileType Builder::tile_type(ElementType element, Sides sides) {
  Expressions& pool = kernel.signature.pool;
  return {{element}, pool.constant(sides[0]), pool.constant(sides[1])};
}

TileType Builder::type_of(Operand operand) {
  if (operand.is_value()) return code()[operand.payload()].type;
  TileType type = tile_type(ElementType::Fp32, {1, 1});
  type.uniform = true;
  return type;
}

Sides Builder::sides_of(Operand operand) {
  const TileType type = type_of(operand);
  return {kernel.signature.pool[type.rows].value, kernel.signature.pool[type.cols].value};
}

Operand Builder::append(TileInstruction instruction) {
  if (code().size() == instruction_limit)
    throw Refusal(fmt::format("a kernel has at most {} instructions", instruction_limit));
  instruction.where = source->where;
  if (instruction.name.empty() && !source->results.empty())
    instruction.name = plain_name(source->results[0].substr(0, source->results[0].find('#')));
  Origin made;
  for (const Operand operand : instruction.operands) {
    if (operand.is_value()) made.indices |= origins_[operand.payload()].indices;
    if (operand.kind() == Operand::Kind::Index) made.indices |= traits_of_indices_[operand.payload()];
  }
  if (instruction.op == TileOp::Cast && instruction.operands[0].is_value())
    made = origins_[instruction.operands[0].payload()];
  if (instruction.op == TileOp::Yield) origins_[instruction.operands[0].payload()].indices |= made.indices;
  origins_.resize(code().size());
  origins_.push_back(std::move(made));
  code().push_back(std::move(instruction));
  return {Operand::Kind::Value, std::ssize(code()) - 1};
}

Operand Builder::emit(TileOp op, std::vector<Operand> operands, TileType type) {
  TileInstruction instruction{
      .op = op, .operands = std::move(operands), .type = type, .where = source->where};
  instruction.type = infer_type(kernel, code(), instruction, kernel.signature.pool.constant(1));
  return append(std::move(instruction));
}

Operand Builder::view(std::vector<Operand> tiles, View view, Sides sides, bool crosses_lanes) {
  std::erase_if(view.axes, [](View::Axis axis) { return axis.count == 1; });
  const TileType type = tile_type(type_of(tiles[0]).element.fixed, sides);
  return append({.op = crosses_lanes ? TileOp::Shuffle : TileOp::View,
                 .operands = std::move(tiles),
                 .type = type,
                 .view = std::move(view)});
}

std::size_t Builder::open(SymbolId index, const Poly& count) {
  return append({.op = TileOp::Loop, .counter = {index, expression(count)}}).payload();
}

void Builder::close(std::size_t start) {
  append({.op = TileOp::End});
  forget(start);
}

Values Builder::dry_run(const std::function<Values()>& body) {
  const bool was_trial = std::exchange(is_trial, true);
  const std::size_t start = code().size();
  Values results = body();
  code().erase(code().begin() + static_cast<std::ptrdiff_t>(start), code().end());
  forget(start);
  is_trial = was_trial;
  return results;
}

void Builder::forget(std::size_t start) {
  std::erase_if(computed_,
                [&](const auto& entry) { return static_cast<std::size_t>(entry.second.payload()) >= start; });
}

Value Builder::number(double value) {
  if (std::isnan(value)) return Value::of(emit(TileOp::Divide, {kernel.constant(0), kernel.constant(0)}));
  return Value::of(kernel.constant(std::clamp(value, -endless, endless)));
}

bool Builder::is_index(const Value& value) const {
  return value.kind == Value::Kind::Integer && (algebra.traits(value.poly) & by_data) == 0;
}

bool Builder::uses_data_from(const Poly& poly, std::size_t start) const {
  return algebra.mentions(poly, [&](const Atom& atom) {
    return atom.kind == Atom::Kind::Data && std::cmp_greater_equal(atom.number, start);
  });
}

bool Builder::prefers_flip(const Values& values) {
  std::int64_t largest = 1;
  bool flip = false;
  const auto weigh = [&](Operand operand, bool flipped) {
    const auto [rows, cols] = sides_of(operand);
    // Among vectors, prefer to keep a column that came from a reduction.
    if (rows * cols > largest || (rows * cols == largest && rows > 1 && flipped == (cols == 1)))
      flip = flipped;
    largest = std::max(largest, rows * cols);
  };
  for (const Value& value : values) {
    weigh(value.operand, value.flipped);
    algebra.mentions(value.poly, [&](const Atom& atom) {
      if (atom.kind == Atom::Kind::Data) weigh({Operand::Kind::Value, atom.number}, atom.flipped);
      return false;
    });
  }
  return flip;
}

Poly Builder::poly_of(const Value& value) {
  if (value.kind == Value::Kind::Integer) return value.poly;
  Operand operand = tile(value, value.flipped);
  if (type_of(operand).uniform) operand = full(value, ElementType::Int32, {1, 1});
  const Traits indices = origins_[operand.payload()].indices;
  auto [rows, cols] = sides_of(operand);
  if (value.flipped) std::swap(rows, cols);
  const Traits traits = by_data | indices | (rows > 1 ? by_row : 0) | (cols > 1 ? by_col : 0);
  return algebra.intern({Atom::Kind::Data, traits, operand.payload(), value.flipped && rows * cols > 1});
}

Value Builder::transposed(Value value) {
  value.poly = algebra.flipped(value.poly);
  for (Value::Target& target : value.targets)
    target = {target.argument, algebra.flipped(target.when), algebra.flipped(target.offset)};
  value.flipped = value.kind == Value::Kind::Tile && !value.flipped;
  return value;
}

Operand Builder::tile(const Value& value, bool flip) {
  if (value.kind == Value::Kind::Integer) return computed(flip ? algebra.flipped(value.poly) : value.poly);
  if (value.kind != Value::Kind::Tile) throw Refusal("it takes a pointer for a number");
  if (value.flipped == flip || sides_of(value.operand) == Sides{1, 1}) return value.operand;
  return emit(TileOp::Transpose, {value.operand});
}

Operand Builder::full(const Value& value, ElementType element, Sides sides, bool flip) {
  if (flip) std::swap(sides[0], sides[1]);
  const Operand operand = cast(tile(value, flip), element);
  const TileType type = tile_type(element, sides);
  return type_of(operand) == type ? operand : emit(TileOp::Fill, {operand}, type);
}

Operand Builder::cast(Operand operand, ElementType element) {
  const TileType type = type_of(operand);
  return type.uniform || type.element.fixed == element ? operand : emit(TileOp::Cast, {operand}, {{element}});
}

Value Builder::apply(TileOp op, const Values& operands, ElementType element) {
  const bool flip = prefers_flip(operands);
  std::vector<Operand> tiles;
  for (const Value& value : operands) {
    Operand operand = tile(value, flip);
    const bool is_endless =
        operand.kind() == Operand::Kind::Literal && std::abs(kernel.literals[operand.payload()]) == endless;
    if ((is_endless && op >= TileOp::Less) || (is_on_bits(op) && tiles.empty() && type_of(operand).uniform))
      operand = full(value, element, {1, 1});
    tiles.push_back(op == TileOp::Select && tiles.empty() ? operand : cast(operand, element));
  }
  return Value::of(cast(emit(op, std::move(tiles)), element), flip);
}

Operand Builder::computed(const Atom& atom) {
  using enum ElementType;
  if (atom.kind == Atom::Kind::Lane)
    return emit(atom.traits == by_row ? TileOp::Rows : TileOp::Cols, {},
                tile_type(Int32, {atom.number, atom.number}));
  if (atom.kind == Atom::Kind::Data)
    return cast(tile(Value::of({Operand::Kind::Value, atom.number}, atom.flipped)), Int32);
  std::vector<Poly> parts = atom.parts;
  if (atom.is(ExprOp::Less) || atom.is(ExprOp::Equal)) {
    // Comparing a row with a column is one full-tile instruction; subtracting them first would make it two.
    parts[0] = algebra.part(atom.parts[0], (atom.traits & by_col) != 0 ? by_col : by_row);
    parts[1] = parts[0] - atom.parts[0];
  }
  std::vector<Operand> tiles;
  tiles.reserve(parts.size());
  for (const Poly& part : parts) tiles.push_back(computed(part));
  switch (atom.op) {
    case ExprOp::Less: return emit(TileOp::Less, tiles);
    case ExprOp::Equal: return emit(TileOp::Equal, tiles);
    case ExprOp::Min: return emit(TileOp::Min, tiles);
    case ExprOp::Max: return emit(TileOp::Max, tiles);
    case ExprOp::CeilDivide: tiles[0] = computed(parts[0] + parts[1] - 1); [[fallthrough]];
    case ExprOp::Divide: return emit(TileOp::Divide, tiles);
    case ExprOp::Modulo:
      return emit(TileOp::Subtract,
                  {tiles[0], emit(TileOp::Multiply, {emit(TileOp::Divide, tiles), tiles[1]})});
    default: return cast(emit(TileOp::Select, tiles), Int32);
  }
}

Operand Builder::computed(const Poly& poly) {
  constexpr Traits by_tile = by_lane | by_data;
  if (const auto value = poly.constant()) return kernel.constant(static_cast<double>(*value));
  const Poly tiled = algebra.part(poly, by_tile);
  if (tiled == 0) {
    const ExprId id = expression(poly);
    traits_of_indices_[id] = algebra.traits(poly);
    return {Operand::Kind::Index, id};
  }
  if (const auto found = computed_.find(poly); found != computed_.end()) return found->second;
  const std::size_t start = code().size();
  // Recurse by splitting off the last term or, if there is only one, its first factor that is a tile.
  const auto& [factors, coefficient] = *tiled.terms.rbegin();
  const Poly last(factors, coefficient);
  const auto both = [&](TileOp op, const Poly& a, const Poly& b) {
    const Operand first = computed(a);
    return emit(op, {first, computed(b)});
  };
  const auto compute = [&] {
    if (poly != last) return both(TileOp::Add, poly - last, last);
    if (const auto id = poly.atom()) return computed(algebra[*id]);
    Factors others = factors;
    const auto factor =
        std::ranges::find_if(others, [&](AtomId id) { return (algebra[id].traits & by_tile) != 0; });
    const Poly first({*factor}, 1);
    others.erase(factor);
    return both(TileOp::Multiply, first, {others, coefficient});
  };
  const Operand result = compute();
  if (code().size() > start) computed_.emplace(poly, result);
  return result;
}

}  // namespace tcosim::kernel::ttir
