#pragma once

#include <set>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/triton/algebra.hpp"
#include "tcosim/kernel/triton/syntax.hpp"

namespace tcosim::kernel::ttir {

/// Rows and columns. A 1-D Triton tensor counts as one row.
using Sides = std::array<std::int64_t, 2>;
Sides sides_of(const Type& type);
ElementType element_of(const Type& type);

/// The importer's symbolic view of a Triton value. Broadcasts and transposes are deferred until needed.
struct Value {
  enum class Kind : std::uint8_t { Integer, Tile, Pointer, Descriptor };
  Kind kind = Kind::Integer;
  /// An integer's value, or a pointer's offset in elements from the start of `argument`.
  Poly poly;
  int argument = -1;
  /// For a tile: the operand that holds it, or holds its transpose if `flipped`.
  Operand operand{Operand::Kind::Immediate, 0};
  bool flipped = false;
  /// Whether the tile was reshaped to 1-D, after which only a reduction may use it.
  bool flattened = false;
  /// For a tensor descriptor (TMA).
  std::vector<Poly> shape;
  std::vector<Poly> strides;

  static Value of(Poly poly) { return {.poly = std::move(poly)}; }
  static Value of(Operand operand, bool flipped = false) {
    return {.kind = Kind::Tile, .operand = operand, .flipped = flipped};
  }
};

/// Emits the blocked IR of an imported kernel, which has a single grid.
class Builder {
 public:
  Builder();

  Kernel kernel;
  Algebra algebra;
  /// The Triton operation being imported, which gives new instructions their name and location.
  const Operation* source = nullptr;
  /// Set during the dry run of a loop or an `if`, whose code is discarded and must not grow the pool.
  bool is_trial = false;

  std::vector<TileInstruction>& code() { return kernel.grids[0].code; }
  /// An unused name close to `wanted` that is not a keyword of the IR.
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
  /// Opens a loop, or with no index an `if`. Returns the position to pass to `close`.
  std::size_t open(SymbolId index, const Poly& count);
  void close(std::size_t start);
  void take_back(std::size_t start);

  Value number(double value);
  /// Whether the value is an integer that depends on no loaded data.
  bool is_index(const Value& value) const;
  Poly poly_of(const Value& value);
  Value transposed(Value value);
  /// The value as a tile, transposed if `flip`. Its sides of 1 are not yet broadcast.
  Operand tile(const Value& value, bool flip = false);
  /// Like `tile`, but cast to `element` and broadcast to `sides`, which `flip` also exchanges.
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
  /// Integer tiles that have been emitted and are still in scope, for reuse.
  std::map<Poly, Operand> computed_;
};

}  // namespace tcosim::kernel::ttir
