#include "tcosim/kernel/triton/algebra.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

namespace tcosim::kernel::ttir {
namespace {

// These bound the time and the depth of every walk over a polynomial.
constexpr std::size_t term_limit = 64;
constexpr std::size_t degree_limit = 16;
constexpr std::int64_t written_size_limit = 2000;
constexpr std::int64_t magnitude_limit = std::int64_t{1} << 53;

[[noreturn]] void too_long() { throw TooLong("its integer arithmetic is too long to follow"); }
[[noreturn]] void too_large() { throw TooLong("an integer is larger than 2^53"); }

void add_term(Poly& poly, const Factors& factors, std::int64_t coefficient) {
  if (coefficient > magnitude_limit || coefficient < -magnitude_limit) too_large();
  const std::int64_t sum = poly.terms[factors] += coefficient;
  if (sum == 0) poly.terms.erase(factors);
  if (std::abs(sum) > magnitude_limit) too_large();
  if (poly.terms.size() > term_limit || factors.size() > degree_limit) too_long();
}

}  // namespace

Poly::Poly(const Factors& factors, std::int64_t coefficient) { add_term(*this, factors, coefficient); }

std::optional<std::int64_t> Poly::constant() const {
  if (terms.empty()) return 0;
  return terms.rbegin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

std::optional<AtomId> Poly::atom() const {
  if (terms.size() != 1 || terms.begin()->first.size() != 1 || terms.begin()->second != 1)
    return std::nullopt;
  return terms.begin()->first[0];
}

Poly operator+(Poly a, const Poly& b) {
  for (const auto& [factors, coefficient] : b.terms) add_term(a, factors, coefficient);
  return a;
}

Poly operator-(const Poly& a, const Poly& b) { return a + b * -1; }

Poly operator*(const Poly& a, const Poly& b) {
  Poly product;
  for (const auto& [left, x] : a.terms) {
    for (const auto& [right, y] : b.terms) {
      Factors factors(left.size() + right.size());
      std::ranges::merge(left, right, factors.begin());
      std::int64_t coefficient = 0;
      if (__builtin_mul_overflow(x, y, &coefficient)) too_large();
      add_term(product, factors, coefficient);
    }
  }
  return product;
}

bool Atom::operator<(const Atom& other) const {
  const auto key = [](const Atom& a) {
    return std::tie(a.kind, a.traits, a.number, a.flipped, a.op, a.parts);
  };
  return key(*this) < key(other);
}

Poly Algebra::intern(Atom atom) {
  if (atom.kind >= Atom::Kind::Whole) {
    atom.traits = 0;
    atom.size = 1;
    for (const Poly& inner : atom.parts) {
      atom.traits |= traits(inner);
      atom.size += size_of(inner);
    }
    if (atom.size > written_size_limit) too_long();
  }
  const auto [entry, fresh] = ids_.try_emplace(atom, static_cast<AtomId>(atoms_.size()));
  if (fresh) atoms_.push_back(std::move(atom));
  return {{entry->second}, 1};
}

std::int64_t Algebra::size_of(const Poly& poly) const {
  std::int64_t size = 0;
  for (const auto& [factors, coefficient] : poly.terms) {
    ++size;
    for (const AtomId id : factors) size += atoms_[id].size;
  }
  return size;
}

Traits Algebra::traits(const Factors& factors) const {
  Traits all = 0;
  for (const AtomId id : factors) all |= atoms_[id].traits;
  return all;
}

Traits Algebra::traits(const Poly& poly) const {
  Traits all = 0;
  for (const auto& [factors, coefficient] : poly.terms) all |= traits(factors);
  return all;
}

Poly Algebra::part(const Poly& poly, Traits wanted) const {
  Poly kept = poly;
  std::erase_if(kept.terms, [&](const auto& term) { return (traits(term.first) & wanted) == 0; });
  return kept;
}

Poly Algebra::lane(Traits side, std::int64_t extent) {
  return extent == 1 ? Poly() : intern({Atom::Kind::Lane, side, extent});
}

Poly Algebra::product(const Poly& a, const Poly& b) {
  const auto whole = [&](const Poly& x, const Poly& other) {
    const bool is_stride = x.terms.size() > 1 && traits(x) == 0 && traits(other) != 0;
    return is_stride ? intern({.kind = Atom::Kind::Whole, .parts = {x}}) : x;
  };
  return whole(a, b) * whole(b, a);
}

Poly Algebra::binary(ExprOp op, const Poly& a, const Poly& b) {
  const std::optional<std::int64_t> x = a.constant();
  const std::optional<std::int64_t> y = b.constant();
  if (op == ExprOp::Min || op == ExprOp::Max) {
    if (const auto gap = (a - b).constant()) return (*gap < 0) == (op == ExprOp::Min) ? a : b;
  } else if (y && *y < 1) {
    throw Refusal("it divides by a number that is not positive");
  } else if (x == 0 || (y == 1 && op != ExprOp::Modulo)) {
    // `x % 1` is kept, since it may be an index that wraps at a limit of 1, which `wrapped` must recognise.
    return a;
  } else if (x && y) {
    return op == ExprOp::Modulo ? *x % *y : op == ExprOp::Divide ? *x / *y : ceil_div(*x, *y);
  } else if (const auto parts = y && op != ExprOp::CeilDivide ? divide_aligned(op, a, *y) : std::nullopt) {
    return *parts;
  }
  return intern({.kind = Atom::Kind::Binary, .op = op, .parts = {a, b}});
}

std::optional<Poly> Algebra::divide_aligned(ExprOp op, const Poly& flat, std::int64_t divisor) {
  const Poly position = part(flat, by_lane);
  const std::optional<AtomId> id = position.atom();
  if (!id || atoms_[*id].kind != Atom::Kind::Lane) return std::nullopt;
  const std::int64_t extent = atoms_[*id].number;
  if (divisor % extent != 0) return std::nullopt;
  Poly tiles = flat - position;
  for (auto& [factors, coefficient] : tiles.terms) {
    if (coefficient % extent != 0) return std::nullopt;
    coefficient /= extent;
  }
  const Poly whole = binary(op, tiles, divisor / extent);
  return op == ExprOp::Divide ? whole : whole * extent + position;
}

Poly Algebra::less(const Poly& a, const Poly& b) {
  if (const auto gap = (a - b).constant()) return *gap < 0 ? 1 : 0;
  return intern({.kind = Atom::Kind::Binary, .op = ExprOp::Less, .parts = {a - b, 0}});
}

Poly Algebra::equal(const Poly& a, const Poly& b) {
  if (const auto gap = (a - b).constant()) return *gap == 0 ? 1 : 0;
  // An index never reaches its count.
  if (const auto id = part(a - b, by_index).atom();
      id && atoms_[*id].kind == Atom::Kind::Symbol && a - b == Poly({*id}, 1) - atoms_[*id].parts[0])
    return 0;
  return intern({.kind = Atom::Kind::Binary, .op = ExprOp::Equal, .parts = {a - b, 0}});
}

Poly Algebra::select(const Poly& condition, const Poly& a, const Poly& b) {
  if (const auto known = condition.constant()) return *known != 0 ? a : b;
  // Written as arithmetic, a choice between two addresses keeps their strides visible.
  if ((traits(condition) & by_lane) == 0) return b + condition * (a - b);
  return intern({.kind = Atom::Kind::Select, .parts = {condition, a, b}});
}

Poly Algebra::substitute(const Poly& poly, const std::function<std::optional<Poly>(const Atom&)>& rule) {
  const auto replaced = [&](AtomId id) -> Poly {
    Atom atom = atoms_[id];
    if (std::optional<Poly> given = rule(atom)) return *given;
    if (atom.kind < Atom::Kind::Binary || atom.traits == 0) return {{id}, 1};
    std::vector<Poly>& parts = atom.parts;
    for (Poly& inner : parts) inner = substitute(inner, rule);
    if (atom.kind == Atom::Kind::Select) return select(parts[0], parts[1], parts[2]);
    if (atom.op == ExprOp::Less) return less(parts[0], 0);
    return atom.op == ExprOp::Equal ? equal(parts[0], 0) : binary(atom.op, parts[0], parts[1]);
  };
  Poly sum;
  for (const auto& [factors, coefficient] : poly.terms) {
    Poly term = coefficient;
    for (const AtomId id : factors) term = term * replaced(id);
    sum = sum + term;
  }
  return sum;
}

Poly Algebra::assuming(const Poly& poly, const Poly& test, bool holds) {
  const std::optional<AtomId> id = test.atom();
  const auto is_test = [&](const Atom& atom) { return ids_.at(atom) == id; };
  if (!mentions(poly, is_test)) return poly;
  return substitute(poly, [&](const Atom& atom) {
    return is_test(atom) ? std::optional<Poly>(holds ? 1 : 0) : std::nullopt;
  });
}

bool Algebra::mentions(const Poly& poly, const std::function<bool(const Atom&)>& test) const {
  const auto passes = [&](AtomId id) {
    const Atom& atom = atoms_[id];
    return test(atom) ||
           (atom.kind >= Atom::Kind::Whole &&
            std::ranges::any_of(atom.parts, [&](const Poly& inner) { return mentions(inner, test); }));
  };
  return std::ranges::any_of(poly.terms,
                             [&](const auto& term) { return std::ranges::any_of(term.first, passes); });
}

Poly Algebra::flipped(const Poly& poly) {
  Poly sum;
  for (const auto& [factors, coefficient] : poly.terms) {
    Poly term = coefficient;
    for (const AtomId id : factors) {
      Atom atom = atoms_[id];
      if (const Traits sides = atom.traits & by_lane; sides != 0) {
        if (sides != by_lane) atom.traits ^= by_lane;
        atom.flipped = atom.kind == Atom::Kind::Data && !atom.flipped;
        for (Poly& inner : atom.parts) inner = flipped(inner);
      }
      term = term * intern(std::move(atom));
    }
    sum = sum + term;
  }
  return sum;
}

std::optional<std::array<Poly, 2>> Algebra::wrapped(const Poly& poly) {
  const std::optional<AtomId> id = poly.atom();
  if (!id) return std::nullopt;
  const Atom atom = atoms_[*id];
  std::array<Poly, 2> found;
  if (atom.is(ExprOp::Modulo)) {
    found = {atom.parts[0], atom.parts[1]};
  } else if (atom.kind == Atom::Kind::Select && atom.parts[2] == 0) {
    const std::optional<AtomId> test = atom.parts[0].atom();
    if (!test || !atoms_[*test].is(ExprOp::Less)) return std::nullopt;
    found = {atom.parts[1], atom.parts[1] - atoms_[*test].parts[0]};
  } else {
    return std::nullopt;
  }
  return traits(found[1]) == 0 ? std::optional(found) : std::nullopt;
}

std::array<Poly, 2> Algebra::atom_bounds(AtomId id) {
  const Atom atom = atoms_[id];
  const Poly self({id}, 1);
  if (atom.traits == 0) return {self, self};
  if (atom.kind == Atom::Kind::Lane) return {0, atom.number - 1};
  if (atom.parts.empty()) throw Refusal("its address depends on data");
  if (const auto wrap = wrapped(self)) return {0, binary(ExprOp::Min, bounds((*wrap)[0])[1], (*wrap)[1] - 1)};
  if (atom.kind == Atom::Kind::Symbol) return {0, bounds(atom.parts[0])[1] - 1};
  const std::size_t first = atom.kind == Atom::Kind::Select ? 1 : 0;
  if (atom.is(ExprOp::Less) || atom.is(ExprOp::Equal)) return {0, 1};
  const auto [a_low, a_high] = bounds(atom.parts[first]);
  const auto [b_low, b_high] = bounds(atom.parts[first + 1]);
  switch (atom.op) {
    case ExprOp::Modulo: return {0, binary(ExprOp::Min, a_high, b_high - 1)};
    case ExprOp::Divide:
    case ExprOp::CeilDivide: return {0, binary(atom.op, a_high, binary(ExprOp::Max, b_low, 1))};
    case ExprOp::Min:
    case ExprOp::Max: return {binary(atom.op, a_low, b_low), binary(atom.op, a_high, b_high)};
    default: return {binary(ExprOp::Min, a_low, b_low), binary(ExprOp::Max, a_high, b_high)};
  }
}

std::array<Poly, 2> Algebra::bounds(const Poly& poly) {
  std::array<Poly, 2> sum;
  for (const auto& [factors, coefficient] : poly.terms) {
    for (std::size_t end = 0; end < 2; ++end) {
      Poly term = coefficient;
      for (const AtomId id : factors) {
        if (!bounds_.contains(id)) bounds_.emplace(id, atom_bounds(id));
        term = term * bounds_.at(id)[coefficient > 0 ? end : 1 - end];
      }
      sum[end] = sum[end] + term;
    }
  }
  return sum;
}

ExprId Algebra::write_atom(const Atom& atom, Expressions& pool, const Leaf& leaf) const {
  const auto written = [&](const Poly& poly) { return write(poly, pool, leaf); };
  switch (atom.kind) {
    case Atom::Kind::Whole: return written(atom.parts[0]);
    case Atom::Kind::Select: return written(atom.parts[2] + atom.parts[0] * (atom.parts[1] - atom.parts[2]));
    case Atom::Kind::Binary: {
      Poly left = atom.parts[0];
      // Comparisons read better with no negative terms.
      if (atom.op >= ExprOp::Less)
        std::erase_if(left.terms, [](const auto& term) { return term.second < 0; });
      const ExprId first = written(left);
      return pool.binary(atom.op, first, written(atom.parts[1] + (left - atom.parts[0])));
    }
    default: return leaf(atom);
  }
}

ExprId Algebra::write(const Poly& poly, Expressions& pool, const Leaf& leaf) const {
  ExprId sum = no_expr;
  for (const bool adds : {true, false}) {
    for (const auto& [factors, coefficient] : std::views::reverse(poly.terms)) {
      if (adds != (coefficient > 0)) continue;
      ExprId product = no_expr;
      const auto times = [&](ExprId id) {
        product = product == no_expr ? id : pool.binary(ExprOp::Multiply, product, id);
      };
      for (const AtomId id : factors) times(write_atom(atoms_[id], pool, leaf));
      if (factors.empty() || std::abs(coefficient) != 1) times(pool.constant(std::abs(coefficient)));
      if (sum == no_expr && !adds) sum = pool.constant(0);
      sum = sum == no_expr ? product : pool.binary(adds ? ExprOp::Add : ExprOp::Subtract, sum, product);
      if (pool[sum].written_size > written_size_limit) too_long();
    }
  }
  return sum == no_expr ? pool.constant(0) : sum;
}

}  // namespace tcosim::kernel::ttir
