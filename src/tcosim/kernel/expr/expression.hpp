#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "tcosim/support/base/rounding.hpp"

namespace tcosim::kernel {

/// An index into an `Expressions` pool. Equal expressions have equal ids.
using ExprId = std::int32_t;
inline constexpr ExprId no_expr = -1;

/// A symbol's position in `Signature::symbols`. A set of symbols is a bit mask.
using SymbolId = std::int32_t;
using SymbolSet = std::uint64_t;
inline constexpr SymbolId no_symbol = -1;
inline constexpr int symbol_limit = 64;

constexpr SymbolSet set_of(SymbolId symbol) { return symbol == no_symbol ? 0 : SymbolSet{1} << symbol; }

enum class ExprOp : std::uint8_t {
  Constant,
  Symbol,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  CeilDivide,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual
};

/// The lowest and highest value of an expression.
struct Interval {
  std::int64_t low = 0;
  std::int64_t high = 0;
};

/// Integer expressions of sizes, knobs and indices. Division rounds down, and comparisons give 0 or 1.
class Expressions {
 public:
  struct Node {
    ExprOp op;
    ExprId left = no_expr;
    ExprId right = no_expr;
    /// The constant, or the symbol's id.
    std::int64_t value = 0;
    SymbolSet symbols = 0;
    /// The node count of the expression as a tree, which can far exceed the shared nodes that are stored.
    std::int64_t written_size = 1;
  };

  ExprId constant(std::int64_t value);
  ExprId symbol(SymbolId id);
  ExprId binary(ExprOp op, ExprId left, ExprId right);

  const Node& operator[](ExprId id) const { return nodes_[id]; }
  ExprId size() const { return static_cast<ExprId>(nodes_.size()); }

 private:
  ExprId intern(const Node& node);

  std::vector<Node> nodes_;
  std::map<std::tuple<ExprOp, ExprId, ExprId, std::int64_t>, ExprId> ids_;
};

/// The values of a pool's expressions for one set of sizes and knobs. Reusing one allocates nothing.
class Evaluator {
 public:
  /// Evaluates, once, every expression that uses none of the `indices`.
  void bind(const Expressions& pool, std::span<const std::int64_t> symbols, SymbolSet indices);
  /// Like `bind` with the same pool and indices, but evaluates only what depends on a symbol that has another
  /// value now. Returns those symbols.
  SymbolSet rebind(std::span<const std::int64_t> symbols);

  std::span<const std::int64_t> symbols() const { return symbols_; }
  /// The value of an expression that uses no index.
  std::int64_t operator[](ExprId id) const { return values_[id]; }

  void set_index(SymbolId index, Interval range) { ranges_[index] = range; }
  Interval index(SymbolId index) const { return ranges_[index]; }
  SymbolSet indices_in(ExprId id) const { return (*pool_)[id].symbols & indices_; }

  /// Bounds on an expression while each index keeps to its range; exact if the ranges are points.
  Interval range(ExprId id) { return indices_in(id) == 0 ? Interval{values_[id], values_[id]} : combine(id); }

  /// Whether the expression is a sum of multiples of indices, each of which appears once.
  bool is_affine(ExprId id) const;

  /// Hashes the expression as a function of its indices, with the bound sizes and knobs folded to constants.
  void mix_into(std::uint64_t& hash, ExprId id) const;
  /// Whether anything since `bind` overflowed or divided by a number that is not positive.
  bool failed() const { return failed_; }

 private:
  void evaluate(ExprId id, const Expressions::Node& node);
  std::int64_t apply(ExprOp op, std::int64_t a, std::int64_t b);
  Interval combine(ExprId id);

  const Expressions* pool_ = nullptr;
  SymbolSet indices_ = 0;
  std::vector<std::int64_t> symbols_;
  /// The symbols that have changed since `bind`, and the expressions with no index that use any of them.
  SymbolSet varied_ = 0;
  std::vector<ExprId> varying_;
  std::vector<std::int64_t> values_;
  std::vector<Interval> ranges_ = std::vector<Interval>(symbol_limit);
  bool failed_ = false;
};

}  // namespace tcosim::kernel
