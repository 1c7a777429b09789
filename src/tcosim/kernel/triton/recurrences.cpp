#include "tcosim/kernel/triton/recurrences.hpp"

#include <algorithm>

namespace tcosim::kernel::ttir {
namespace {

/// Stands for a number during a dry run. Carries themselves have placeholders from 0 up.
Poly placeholder(Algebra& algebra, Traits own) { return algebra.intern({Atom::Kind::Carried, own, -1}); }

/// `a` of the test `a < 0` or `a == 0`.
std::optional<Poly> tested(const Algebra& algebra, const Poly& test, ExprOp op) {
  const std::optional<AtomId> id = test.atom();
  if (!id || !algebra[*id].is(op) || (algebra[*id].traits & by_data) != 0) return std::nullopt;
  return algebra[*id].parts[0];
}

/// The quotient by a single term that divides each term.
std::optional<Poly> exact_quotient(const Poly& poly, const Poly& divisor) {
  if (divisor.terms.size() != 1) return std::nullopt;
  const auto& [removed, unit] = *divisor.terms.begin();
  Poly quotient;
  for (const auto& [factors, coefficient] : poly.terms) {
    if (coefficient % unit != 0 || !std::ranges::includes(factors, removed)) return std::nullopt;
    Factors left;
    std::ranges::set_difference(factors, removed, std::back_inserter(left));
    quotient = quotient + Poly(left, coefficient / unit);
  }
  return quotient;
}

}  // namespace

std::optional<Poly> trips_until_false(Builder& builder, Traits own,
                                      const std::function<Value(const Poly& trips)>& test) {
  Algebra& algebra = builder.algebra;
  const auto gap_after = [&](const Poly& trips) {
    return tested(algebra, builder.dry_run([&] { return Values{test(trips)}; })[0].poly, ExprOp::Less);
  };
  const Poly any = placeholder(algebra, own);
  const std::optional<Poly> now = gap_after(any);
  const std::optional<Poly> next = gap_after(any + 1);
  if (!now || !next) return std::nullopt;
  const Poly step = *next - *now;
  const Poly start = *now - any * step;
  if (((algebra.traits(step) | algebra.traits(start)) & own) != 0 || step.constant().value_or(1) < 1)
    return std::nullopt;
  return algebra.binary(ExprOp::CeilDivide, Poly() - start, step);
}

std::optional<Cycle> find_cycle(Builder& builder, Traits own, const Values& initial, const Poly& count,
                                const Trip& trip) {
  Algebra& algebra = builder.algebra;
  const Poly any = placeholder(algebra, own);
  for (std::size_t i = 0; i < initial.size(); ++i) {
    if (initial[i].kind != Value::Kind::Integer || (initial[i].poly != -1 && initial[i].poly != 0)) continue;
    Values values = initial;
    // Counting from 1 makes the next value `any`, unless it is reset.
    values[i].poly = any - 1;
    const Values next = builder.dry_run([&] { return trip(values); });
    const std::optional<Poly> reset =
        next.size() == values.size() ? exact_quotient(any - next[i].poly, any) : std::nullopt;
    const std::optional<Poly> gap = reset ? tested(algebra, *reset, ExprOp::Equal) : std::nullopt;
    if (!gap || algebra.traits(any - *gap) != 0) continue;
    if (const std::optional<Poly> rounds = exact_quotient(count, any - *gap))
      return Cycle{i, initial[i].poly, any - *gap, *rounds};
  }
  return std::nullopt;
}

std::map<std::size_t, Poly> find_held(Builder& builder, const Poly& step, const Values& values,
                                      const Trip& trip) {
  Algebra& algebra = builder.algebra;
  const Poly is_first = algebra.equal(step, 0);
  const std::size_t start = builder.code().size();
  const Values next = builder.dry_run([&] { return trip(values); });
  std::map<std::size_t, Poly> held;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].kind == Value::Kind::Tile || next[i].kind != values[i].kind ||
        next[i].targets != values[i].targets)
      continue;
    const Poly first = algebra.assuming(next[i].poly, is_first, true);
    if (algebra.assuming(next[i].poly, is_first, false) == values[i].poly &&
        (algebra.traits(first) & algebra.traits(step)) == 0 && !builder.uses_data_from(first, start))
      held[i] = first;
  }
  return held;
}

}  // namespace tcosim::kernel::ttir
