#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "tcosim/kernel/expr/expression.hpp"
#include "tcosim/kernel/triton/syntax.hpp"

// Triton computes addresses and masks as tiles of integers. They are kept as polynomials, in which strides
// and limits can be recognised however the kernel arrived at them.
namespace tcosim::kernel::ttir {

using AtomId = int;
/// A monomial: the ids of its atoms, in ascending order.
using Factors = std::vector<AtomId>;

struct Poly {
  /// No coefficient is zero.
  std::map<Factors, std::int64_t> terms;

  Poly() = default;
  Poly(std::int64_t value) : Poly({}, value) {}  // NOLINT(google-explicit-constructor)
  Poly(const Factors& factors, std::int64_t coefficient);

  std::optional<std::int64_t> constant() const;
  /// The atom's id, if the polynomial is exactly one atom.
  std::optional<AtomId> atom() const;

  bool operator==(const Poly&) const = default;
  bool operator<(const Poly& other) const { return terms < other.terms; }
};

Poly operator+(Poly a, const Poly& b);
Poly operator-(const Poly& a, const Poly& b);
Poly operator*(const Poly& a, const Poly& b);

/// A bit set of what a value varies with. In this importer, a "lane" is a tile's row or column coordinate.
using Traits = std::uint32_t;
inline constexpr Traits by_row = 1;
inline constexpr Traits by_col = 2;
inline constexpr Traits by_lane = by_row | by_col;
inline constexpr Traits by_data = 4;
constexpr Traits by_program(int axis) { return Traits{8} << axis; }
constexpr Traits by_loop(int depth) { return Traits{64} << depth; }
inline constexpr Traits by_index = ~(by_lane | by_data);

/// Arithmetic that has outgrown what a polynomial may hold. It can still be done on tiles.
struct TooLong : Refusal {
  using Refusal::Refusal;
};

struct Atom {
  enum class Kind : std::uint8_t {
    Symbol,   ///< Symbol `number` of the builder; an index counts up to `parts[0]`.
    Lane,     ///< The position along a side of `number` elements.
    Data,     ///< The value of instruction `number`.
    Carried,  ///< Placeholder for what a loop has added to its carry `number`, during analysis.
    Whole,    ///< `parts[0]`, not multiplied out.
    Binary,   ///< `op` of two parts. Comparisons are with 0.
    Select,   ///< `parts[1]` if `parts[0]`, or else `parts[2]`.
  };
  Kind kind;
  Traits traits = 0;
  std::int64_t number = 0;
  /// For `Data`: whether the tile is transposed.
  bool flipped = false;
  ExprOp op = ExprOp::Constant;
  std::vector<Poly> parts;
  /// The node count as an expression tree.
  std::int64_t size = 1;

  bool is(ExprOp wanted) const { return kind == Kind::Binary && op == wanted; }
  bool operator<(const Atom& other) const;
};

class Algebra {
 public:
  Poly intern(Atom atom);
  /// Returns a copy, since interning invalidates references to atoms.
  Atom operator[](AtomId id) const { return atoms_[id]; }

  Traits traits(const Factors& factors) const;
  Traits traits(const Poly& poly) const;
  /// The terms that have any of these traits.
  Poly part(const Poly& poly, Traits wanted) const;

  Poly lane(Traits side, std::int64_t extent);
  /// Multiplies, but does not expand a sum of sizes that multiplies an index, so that it can be a stride.
  Poly product(const Poly& a, const Poly& b);
  /// Division, remainder, min or max.
  Poly binary(ExprOp op, const Poly& a, const Poly& b);
  Poly less(const Poly& a, const Poly& b);
  Poly equal(const Poly& a, const Poly& b);
  Poly select(const Poly& condition, const Poly& a, const Poly& b);
  /// Replaces each atom for which `rule` gives a value, at any depth.
  Poly substitute(const Poly& poly, const std::function<std::optional<Poly>(const Atom&)>& rule);
  /// A polynomial where a comparison is known to hold, or not to.
  Poly assuming(const Poly& poly, const Poly& test, bool holds);
  /// Whether any atom, at any depth, passes the test.
  bool mentions(const Poly& poly, const std::function<bool(const Atom&)>& test) const;
  /// The transpose: rows and columns are exchanged.
  Poly flipped(const Poly& poly);

  /// Matches `x % limit` or `x < limit ? x : 0`, where the limit is made of sizes. Returns `x` and the limit.
  std::optional<std::array<Poly, 2>> wrapped(const Poly& poly);
  /// Lower and upper bounds, in terms of sizes alone. Atoms are assumed not to be negative.
  std::array<Poly, 2> bounds(const Poly& poly);
  /// Converts a polynomial to an expression in `pool`. `leaf` writes the atoms that have no parts.
  using Leaf = std::function<ExprId(const Atom&)>;
  ExprId write(const Poly& poly, Expressions& pool, const Leaf& leaf) const;

 private:
  /// The quotient or remainder of a range that never crosses a multiple of `divisor`. Kernels use this to
  /// turn flat indices into rows and columns, and simplifying it keeps their accesses contiguous.
  std::optional<Poly> divide_aligned(ExprOp op, const Poly& flat, std::int64_t divisor);
  std::int64_t size_of(const Poly& poly) const;
  std::array<Poly, 2> atom_bounds(AtomId id);
  ExprId write_atom(const Atom& atom, Expressions& pool, const Leaf& leaf) const;

  std::vector<Atom> atoms_;
  std::map<Atom, AtomId> ids_;
  std::map<AtomId, std::array<Poly, 2>> bounds_;
};

}  // namespace tcosim::kernel::ttir
