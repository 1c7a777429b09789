#pragma once

#include <set>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/triton/algebra.hpp"
#include "tcosim/kernel/triton/syntax.hpp"

namespace tcosim::kernel::ttir {

/// Rows and columns. Triton's vectors count as rows.
using Sides = std::array<std::int64_t, 2>;
Sides sides_of(const Type& type);
ElementType element_of(const Type& type);

/// What is known of one of Triton's values. Broadcasts and transposes wait until something needs them.
struct Value {
  enum class Kind : std::uint8_t { Integer, Tile, Pointer, Descriptor };
  Kind kind = Kind::Integer;
  /// The integer, or the elements from the argument that a pointer starts at.
  Poly poly;
  int argument = -1;
  /// A tile's operand, which is its transpose if it is `flipped`.
  Operand operand{Operand::Kind::Immediate, 0};
  bool flipped = false;
  /// Reshaped to a vector, which only a reduction can take.
  bool flattened = false;
  /// Of a descriptor.
  std::vector<Poly> shape;
  std::vector<Poly> strides;

  static Value of(Poly poly) { return {.poly = std::move(poly)}; }
  static Value of(Operand operand, bool flipped = false) {
    return {.kind = Kind::Tile, .operand = operand, .flipped = flipped};
  }
};

/// Writes the one grid of a kernel.
class Builder {
 public:
  Builder();

  Kernel kernel;
  Algebra algebra;
  /// What new instructions come from.
  const Operation* source = nullptr;
  /// Code that is written to learn about a loop, and then taken back, leaves nothing in the pool.
  bool is_trial = false;

  std::vector<TileInstruction>& code() { return kernel.grids[0].code; }
  /// A name like the wanted one, which is free and is no word of the blocked IR.
  std::string fresh_name(std::string_view wanted);
  SymbolId add_symbol(std::string_view name, SymbolKind kind, std::optional<std::int64_t> value = {});
  /// The index that has this role, added on its first use.
  SymbolId index(const std::string& role);
  ExprId expression(const Poly& poly);
  TileType tile_type(ElementType element, Sides sides);
  TileType type_of(Operand operand);
  Sides sides_of(Operand operand);

  /// Adds an instruction whose type is set already.
  Operand append(TileInstruction instruction);
  Operand emit(TileOp op, std::vector<Operand> operands, TileType type = {});
  /// Returns the position for `close`.
  std::size_t open(SymbolId index, const Poly& count);
  void close(std::size_t start);
  void take_back(std::size_t start);

  Value number(double value);
  /// Whether it is an integer that depends on no data.
  bool is_index(const Value& value) const;
  Poly poly_of(const Value& value);
  Value transposed(Value value);
  /// The value, or its transpose, as a tile that may still stretch.
  Operand tile(const Value& value, bool flip = false);
  /// The same, of exactly this type and these sides, which are exchanged too.
  Operand full(const Value& value, ElementType element, Sides sides, bool flip = false);
  Operand cast(Operand operand, ElementType element);
  /// An elementwise operation, on operands of this type.
  Value apply(TileOp op, const std::vector<Value>& operands, ElementType element);

 private:
  Operand computed(const Poly& poly);
  Operand computed(const Atom& atom);
  void forget(std::size_t start);

  std::set<std::string> names_;
  std::map<std::string, SymbolId> indices_;
  /// The integer tiles that are in scope.
  std::map<Poly, Operand> computed_;
};

}  // namespace tcosim::kernel::ttir
