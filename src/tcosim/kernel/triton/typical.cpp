#include "tcosim/kernel/triton/typical.hpp"

#include <algorithm>
#include <tuple>

namespace tcosim::kernel::ttir {
namespace {

/// Stands for a loaded divisor that splits a tile's number into its row and its column, as in a grouped GEMM.
/// It decides only how many programs share each operand in the cache.
constexpr std::int64_t usual_divisor = 8;

/// Collects the indices, and the expressions of them, that tell an integer's values apart.
class Digits {
 public:
  explicit Digits(Builder& builder) : builder_(builder), algebra_(builder.algebra) {}

  std::set<Poly> found;

  void add(const Poly& poly) {
    const Poly loaded = algebra_.part(poly, by_data);
    add_index(poly - loaded);
    for (const auto& [factors, coefficient] : loaded.terms)
      for (const AtomId id : factors) add_factor(id);
  }

 private:
  void add_index(const Poly& poly) {
    Poly varying = algebra_.part(poly, by_lane | by_index);
    // A multiple of one atom tells no more apart than the atom.
    if (varying.terms.size() == 1) {
      Factors factors = varying.terms.begin()->first;
      std::erase_if(factors, [&](AtomId id) { return algebra_[id].traits == 0; });
      varying = {factors, 1};
    }
    if (varying != 0) found.insert(varying);
  }

  void add_factor(AtomId id) {
    const Atom atom = algebra_[id];
    if ((atom.traits & by_data) == 0) return add_index({{id}, 1});
    if (atom.kind == Atom::Kind::Data) return add_data(atom);
    if (atom.is(ExprOp::Divide) || atom.is(ExprOp::Modulo)) {
      const Poly loaded = algebra_.part(atom.parts[0], by_data);
      const bool is_known = algebra_.traits(atom.parts[1]) == 0;
      add_index(algebra_.binary(atom.op, atom.parts[0] - loaded, is_known ? atom.parts[1] : usual_divisor));
      return add(loaded);
    }
    for (const Poly& part : atom.parts) add(part);
  }

  void add_data(const Atom& atom) {
    if (const std::optional<Poly> ordinal = builder_.origin(atom.number).ordinal)
      return add_index(atom.flipped ? algebra_.flipped(*ordinal) : *ordinal);
    for (const auto& [trait, counter] : builder_.counters())
      if ((atom.traits & trait) != 0) add_index(counter);
    const Sides sides = builder_.sides_of({Operand::Kind::Value, atom.number});
    add_index(algebra_.lane(by_row, sides[atom.flipped ? 1 : 0]));
    add_index(algebra_.lane(by_col, sides[atom.flipped ? 0 : 1]));
  }

  Builder& builder_;
  Algebra& algebra_;
};

}  // namespace

Numbering number_values(Builder& builder, const Poly& poly) {
  Algebra& algebra = builder.algebra;
  Digits digits(builder);
  digits.add(poly);
  std::vector<Poly> order(digits.found.begin(), digits.found.end());
  // A counter adds nothing beside a digit that grows with it.
  for (const auto& [trait, counter] : builder.counters()) {
    const auto covers = [&](const Poly& digit) {
      return digit != counter && (algebra.traits(digit) & trait) != 0 &&
             !algebra.mentions(digit, [](const Atom& atom) { return atom.is(ExprOp::Modulo); });
    };
    if (std::ranges::any_of(order, covers)) std::erase(order, counter);
  }
  // Lanes change fastest, then the inner loops, and programs last.
  std::ranges::stable_sort(order, {}, [&](const Poly& digit) {
    const Traits traits = algebra.traits(digit);
    return std::tuple(traits & by_lane, traits / by_loop(0), ~traits);
  });
  Numbering all;
  for (const Poly& digit : order) {
    const auto [low, high] = algebra.bounds(digit);
    // As one factor, the count keeps products of several digits short.
    all = all * Numbering{digit - low, algebra.binary(ExprOp::Max, high - low + 1, 1)};
  }
  return all;
}

}  // namespace tcosim::kernel::ttir
