#pragma once

#include <set>

#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/triton/algebra.hpp"
#include "tcosim/kernel/triton/syntax.hpp"

namespace tcosim::kernel::ttir {

/// Rows and columns. The last axis of a Triton tensor is the columns, and all the others together the rows.
using Sides = std::array<std::int64_t, 2>;
Sides sides_of(const Type& type);
ElementType element_of(const Type& type);

/// The importer's symbolic view of a Triton value. Broadcasts and transposes are deferred until needed.
struct Value {
  enum class Kind : std::uint8_t { Integer, Tile, Pointer, Descriptor };
  /// An argument into which a pointer points `when` a condition holds, with an offset of its own.
  struct Target {
    int argument;
    Poly when = 1;
    Poly offset;
    bool operator==(const Target&) const = default;
  };

  Kind kind = Kind::Integer;
  /// An integer's value, or a pointer's offset in elements.
  Poly poly;
  std::vector<Target> targets;
  /// For a tile: the operand that holds it, or holds its transpose if `flipped`.
  Operand operand{Operand::Kind::Immediate, 0};
  bool flipped = false;
  /// For a tensor descriptor (TMA).
  std::vector<Poly> shape;
  std::vector<Poly> strides;

  static Value of(Poly poly) { return {.poly = std::move(poly)}; }
  static Value of(Operand operand, bool flipped = false) {
    return {.kind = Kind::Tile, .operand = operand, .flipped = flipped};
  }
};

using Values = std::vector<Value>;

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
  /// A new size. It joins the signature when an expression first uses it, since most strides are never used.
  Poly size(std::string_view name, std::optional<std::int64_t> usual = {});
  const std::string& name_of_size(const Poly& size) const;
  /// Lets the sizes that no expression has used so far be left out by the caller, and then be 1.
  void relax_unused_sizes();
  /// Adds the unused sizes to the signature while it has room. Returns the names of the others.
  std::vector<std::string> add_unused_sizes();
  /// The index that has this role, added on its first use.
  SymbolId index(const std::string& role);
  /// That index as it counts up to `count`. It is among `counters` until its loop is closed.
  Poly counter(const std::string& role, Traits trait, const Poly& count);
  const std::map<Traits, Poly>& counters() const { return counters_; }
  void end_counter(Traits trait);
  /// `lanes` are the row and column coordinates, where there are any.
  ExprId expression(const Poly& poly, std::array<ExprId, 2> lanes = {no_expr, no_expr});
  TileType tile_type(ElementType element, Sides sides);
  TileType type_of(Operand operand);
  Sides sides_of(Operand operand);

  /// What is known of an instruction's values without the data.
  struct Origin {
    /// The program ids and loop indices on which they depend.
    Traits indices = 0;
    /// For loaded integers: a number for each place that they are loaded from.
    std::optional<Poly> ordinal;
  };
  Origin& origin(std::int64_t instruction) { return origins_[instruction]; }

  /// Adds an instruction whose type is set already.
  Operand append(TileInstruction instruction);
  Operand emit(TileOp op, std::vector<Operand> operands, TileType type = {});
  /// A view of tiles, or a shuffle if its elements cross between lanes.
  Operand view(std::vector<Operand> tiles, View view, Sides sides, bool crosses_lanes);
  /// Opens a loop, or with no index an `if`. Returns the position to pass to `close`.
  std::size_t open(SymbolId index, const Poly& count);
  void close(std::size_t start);
  /// Returns the values of `body`, and discards the code that it emitted.
  Values dry_run(const std::function<Values()>& body);

  Value number(double value);
  /// Whether the value is an integer that depends on no loaded data.
  bool is_index(const Value& value) const;
  /// Whether an integer uses the result of an instruction from `start` on.
  bool uses_data_from(const Poly& poly, std::size_t start) const;
  Poly poly_of(const Value& value);
  /// Whether the largest tile among these values is held transposed, so that working transposed is cheaper.
  bool prefers_flip(const Values& values);
  Value transposed(Value value);
  /// The value as a tile, transposed if `flip`. Its sides of 1 are not yet broadcast.
  Operand tile(const Value& value, bool flip = false);
  /// Like `tile`, but cast to `element` and broadcast to `sides`, which `flip` also exchanges.
  Operand full(const Value& value, ElementType element, Sides sides, bool flip = false);
  Operand cast(Operand operand, ElementType element);
  /// An elementwise operation, on operands of this type.
  Value apply(TileOp op, const Values& operands, ElementType element);

 private:
  struct Declared {
    Symbol symbol;
    SymbolId id = no_symbol;
  };

  SymbolId id_of(Declared& declared);
  Operand computed(const Poly& poly);
  Operand computed(const Atom& atom);
  void forget(std::size_t start);

  std::set<std::string> names_;
  /// Every size and index, by its atom's number.
  std::vector<Declared> declared_;
  std::map<std::string, std::size_t> indices_;
  std::map<Traits, Poly> counters_;
  std::vector<Origin> origins_;
  std::map<ExprId, Traits> traits_of_indices_;
  /// Integer tiles that have been emitted and are still in scope, for reuse.
  std::map<Poly, Operand> computed_;
};

}  // namespace tcosim::kernel::ttir
