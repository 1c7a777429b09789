#include "tcosim/kernel/expr/expression.hpp"

#include <algorithm>
#include <span>

#include "tcosim/support/base/hash.hpp"

namespace tcosim::kernel {
namespace {

/// Values stay below this, so that sums of a few of them cannot overflow either.
constexpr std::int64_t magnitude_limit = std::int64_t{1} << 60;
constexpr std::int64_t small_limit = std::int64_t{1} << 30;

std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

ExprId Expressions::intern(const Node& node) {
  const auto [entry, fresh] = ids_.try_emplace({node.op, node.left, node.right, node.value}, size());
  if (fresh) nodes_.push_back(node);
  return entry->second;
}

ExprId Expressions::constant(std::int64_t value) { return intern({.op = ExprOp::Constant, .value = value}); }

ExprId Expressions::symbol(SymbolId id) {
  return intern({.op = ExprOp::Symbol, .value = id, .symbols = set_of(id)});
}

ExprId Expressions::binary(ExprOp op, ExprId left, ExprId right) {
  return intern({.op = op,
                 .left = left,
                 .right = right,
                 .symbols = nodes_[left].symbols | nodes_[right].symbols,
                 .written_size = nodes_[left].written_size + nodes_[right].written_size + 1});
}

inline void Evaluator::evaluate(ExprId id, const Expressions::Node& node) {
  if (node.op == ExprOp::Constant) {
    values_[id] = node.value;
  } else if (node.op == ExprOp::Symbol) {
    values_[id] = symbols_[node.value];
  } else {
    values_[id] = apply(node.op, values_[node.left], values_[node.right]);
  }
}

void Evaluator::bind(const Expressions& pool, std::span<const std::int64_t> symbols, SymbolSet indices) {
  pool_ = &pool;
  indices_ = indices;
  failed_ = false;
  varied_ = 0;
  if (symbols.data() != symbols_.data()) symbols_.assign(symbols.begin(), symbols.end());
  values_.resize(pool.size());
  for (ExprId id = 0, size = pool.size(); id < size; ++id)
    if (const Expressions::Node& node = pool[id]; (node.symbols & indices) == 0) evaluate(id, node);
}

SymbolSet Evaluator::rebind(std::span<const std::int64_t> symbols) {
  SymbolSet changed = 0;
  for (std::size_t id = 0; id < symbols.size(); ++id) {
    if (symbols_[id] == symbols[id]) continue;
    symbols_[id] = symbols[id];
    changed |= SymbolSet{1} << id;
  }
  if (failed_) {
    // What failed may be among the expressions that stay the same.
    bind(*pool_, symbols_, indices_);
    return changed;
  }
  const Expressions& pool = *pool_;
  if (changed == 0) return changed;
  if ((changed & ~varied_) != 0) {
    varied_ |= changed;
    varying_.clear();
    for (ExprId id = 0; id < pool.size(); ++id)
      if ((pool[id].symbols & varied_) != 0 && (pool[id].symbols & indices_) == 0) varying_.push_back(id);
  }
  for (const ExprId id : varying_)
    if (const Expressions::Node& node = pool[id]; (node.symbols & changed) != 0) evaluate(id, node);
  return changed;
}

[[gnu::always_inline]] inline std::int64_t Evaluator::apply(ExprOp op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  bool valid = true;
  switch (op) {
    case ExprOp::Add: result = a + b; break;
    case ExprOp::Subtract: result = a - b; break;
    case ExprOp::Multiply: valid = !__builtin_mul_overflow(a, b, &result); break;
    case ExprOp::Divide:
    case ExprOp::Modulo:
    case ExprOp::CeilDivide:
      valid = b > 0;
      if (valid) result = floor_div(op == ExprOp::CeilDivide ? a + b - 1 : a, b);
      if (op == ExprOp::Modulo) result = a - result * b;
      break;
    case ExprOp::Min: return std::min(a, b);
    case ExprOp::Max: return std::max(a, b);
    case ExprOp::Less: return a < b ? 1 : 0;
    case ExprOp::LessEqual: return a <= b ? 1 : 0;
    case ExprOp::Equal: return a == b ? 1 : 0;
    default: return a != b ? 1 : 0;
  }
  if (valid && result < magnitude_limit && result > -magnitude_limit) return result;
  failed_ = true;
  return 0;
}

bool Evaluator::is_affine(ExprId id) const {
  const Expressions::Node& node = (*pool_)[id];
  if (indices_in(id) == 0 || node.op == ExprOp::Symbol) return true;
  const SymbolSet left = indices_in(node.left);
  const SymbolSet right = indices_in(node.right);
  const bool is_sum = (node.op == ExprOp::Add || node.op == ExprOp::Subtract) && (left & right) == 0;
  const bool is_multiple = node.op == ExprOp::Multiply && (left == 0 || right == 0);
  return (is_sum || is_multiple) && is_affine(node.left) && is_affine(node.right);
}

void Evaluator::mix_into(std::uint64_t& hash, ExprId id) const {
  const Expressions::Node& node = (*pool_)[id];
  const bool is_fixed = indices_in(id) == 0;
  mix(hash, static_cast<std::uint64_t>(is_fixed ? ExprOp::Constant : node.op));
  if (is_fixed || node.op == ExprOp::Symbol) return mix(hash, is_fixed ? values_[id] : node.value);
  mix_into(hash, node.left);
  mix_into(hash, node.right);
}

Interval Evaluator::combine(ExprId id) {
  const Expressions::Node& node = (*pool_)[id];
  if (node.op == ExprOp::Symbol) return ranges_[node.value];
  const auto operand = [&](ExprId part) {
    const Expressions::Node& inner = (*pool_)[part];
    if ((inner.symbols & indices_) == 0) return Interval{values_[part], values_[part]};
    return inner.op == ExprOp::Symbol ? ranges_[inner.value] : combine(part);
  };
  const Interval a = operand(node.left);
  Interval b = operand(node.right);
  // Offsets are mostly sums and products of small counts, which need none of the checks below.
  if (const std::int64_t bits = a.low | a.high | b.low | b.high; bits >= 0 && bits < small_limit) {
    if (node.op == ExprOp::Add) return {a.low + b.low, a.high + b.high};
    if (node.op == ExprOp::Multiply) return {a.low * b.low, a.high * b.high};
  }
  // A divisor's interval may be too wide, so only an exact value that is not positive counts as a failure.
  if (node.op >= ExprOp::Divide && node.op <= ExprOp::CeilDivide && b.low < b.high)
    b = {std::max<std::int64_t>(b.low, 1), std::max<std::int64_t>(b.high, 2)};
  const auto at = [&](std::int64_t x, std::int64_t y) { return apply(node.op, x, y); };
  if (a.low == a.high && b.low == b.high) {
    const std::int64_t value = at(a.low, b.low);
    return {value, value};
  }
  if (node.op == ExprOp::Equal || node.op == ExprOp::NotEqual)
    return a.high < b.low || b.high < a.low ? Interval{at(0, 1), at(0, 1)} : Interval{0, 1};
  if (node.op == ExprOp::Modulo) {
    const bool wraps = b.low != b.high || a.high - a.low >= b.low || at(a.low, b.low) > at(a.high, b.low);
    return wraps ? Interval{0, b.high - 1} : Interval{at(a.low, b.low), at(a.high, b.low)};
  }
  // The rest are monotonic in each operand, so their extremes lie at corners.
  if (node.op == ExprOp::Add || (node.op == ExprOp::Multiply && a.low >= 0 && b.low >= 0))
    return {at(a.low, b.low), at(a.high, b.high)};
  const auto [low, high] =
      std::minmax({at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)});
  return {low, high};
}

}  // namespace tcosim::kernel
