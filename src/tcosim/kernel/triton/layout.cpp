#include "tcosim/kernel/triton/layout.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

namespace tcosim::kernel::ttir {
namespace {

constexpr Traits by_anything = ~Traits{0};

const Factors& sizes_of(const Poly& stride) { return stride.terms.begin()->first; }
std::int64_t scale_of(const Poly& stride) { return stride.terms.begin()->second; }

/// Orders axes: a stride with more size factors is longer. On a tie, the earlier argument is outer.
bool is_outer(const Layout::Axis& a, const Layout::Axis& b) {
  return std::tuple(sizes_of(a.stride).size(), sizes_of(b.stride), scale_of(a.stride)) >
         std::tuple(sizes_of(b.stride).size(), sizes_of(a.stride), scale_of(b.stride));
}

class LayoutFinder {
 public:
  LayoutFinder(Algebra& algebra, Poly address, const Factors& steps)
      : algebra_(algebra), steps_(steps), rest_(std::move(address)) {}

  Layout run(const Poly& mask) {
    const bool is_conjunction = mask.terms.size() == 1 && mask.terms.begin()->second == 1;
    Factors tests = is_conjunction ? mask.terms.begin()->first : Factors{};
    tests.erase(std::ranges::unique(tests).begin(), tests.end());
    std::erase_if(tests, [&](AtomId test) { return take_limit(algebra_[test]); });
    place_lanes();
    place_indices();
    if (axes_.empty()) axes_.push_back({1});
    place_offsets();
    std::ranges::stable_sort(axes_, is_outer);
    // Nothing lies before the start of an axis, so that needs no test.
    std::erase_if(tests, [&](AtomId test) {
      return std::ranges::any_of(
          axes_, [&](const Layout::Axis& axis) { return algebra_.less(-1, axis.position).atom() == test; });
    });
    return {axes_, is_conjunction ? Poly(tests, 1) : mask};
  }

 private:
  Poly stride_of(Factors factors, std::int64_t coefficient) const {
    std::erase_if(factors,
                  [&](AtomId id) { return algebra_[id].traits != 0 || std::ranges::count(steps_, id) > 0; });
    return {factors, std::abs(coefficient)};
  }

  /// Moves `count` strides of the term to the axis.
  void move(const Factors& factors, std::int64_t count, Layout::Axis& axis) {
    Factors left;
    std::ranges::set_difference(factors, sizes_of(axis.stride), std::back_inserter(left));
    const Poly moved(left, count);
    axis.position = axis.position + moved;
    if (axis.limit) axis.limit = *axis.limit + moved;
    rest_ = rest_ - moved * axis.stride;
  }

  /// Makes an axis of `position < limit`, if the address holds that position times a stride.
  bool take_limit(const Atom& test) {
    if (!test.is(ExprOp::Less) || (test.traits & by_data) != 0) return false;
    const Poly position = algebra_.part(test.parts[0], by_anything);
    const std::optional<Atom> lane = range_of(algebra_, position);
    if (!lane) return false;
    const Poly along = algebra_.part(rest_, lane->traits);
    if (along.terms.size() != 1) return false;
    const Poly stride = stride_of(along.terms.begin()->first, along.terms.begin()->second);
    if (along != stride * algebra_.intern(*lane)) return false;
    const Poly claimed = position * stride;
    for (const auto& [factors, coefficient] : claimed.terms)
      if (!rest_.terms.contains(factors) || rest_.terms.at(factors) / coefficient < 1) return false;
    // With a loaded offset along the same stride, the limit is not the end of the axis.
    for (const auto& [factors, coefficient] : algebra_.part(rest_, by_data).terms)
      if (stride_of(factors, coefficient) == stride) return false;
    if (!is_axis(stride)) return false;
    axes_.push_back({stride, position, position - test.parts[0]});
    rest_ = rest_ - claimed;
    return true;
  }

  /// A constant stride starts an axis only if an inner index moves within one stride and stays there.
  /// Otherwise it is a pattern within an axis, such as every second element, or overlapping windows.
  bool is_axis(const Poly& stride) const {
    const std::optional<std::int64_t> pitch = stride.constant();
    if (!pitch || *pitch == 1) return true;
    Poly all = rest_;
    for (const Layout::Axis& axis : axes_) all = all + axis.position * axis.stride;
    bool has_inner = false;
    for (const auto& [factors, coefficient] : algebra_.part(all, by_anything).terms) {
      if (!stride_of(factors, coefficient).constant() || std::abs(coefficient) >= *pitch) continue;
      // Nothing is known to keep a loaded offset within the stride.
      if ((algebra_.traits(factors) & by_data) != 0) return false;
      has_inner = true;
      const std::optional<Atom> lane = range_of(algebra_, {factors, 1});
      const bool is_padded = lane && lane->number / 2 < *pitch / std::abs(coefficient);
      // Sides are powers of two, so a masked lane may be up to twice as long as the row that it covers.
      if (lane && !is_padded) return false;
    }
    return has_inner;
  }

  Layout::Axis& open_axis(const Poly& stride) {
    for (Layout::Axis& axis : axes_)
      if (axis.stride == stride && !axis.limit) return axis;
    return axes_.emplace_back(stride);
  }

  void place_lanes() {
    for (const auto& [factors, coefficient] : algebra_.part(rest_, by_lane).terms) {
      Poly stride = stride_of(factors, coefficient);
      if (!is_axis(stride)) stride = 1;
      move(factors, coefficient / scale_of(stride), open_axis(stride));
    }
  }

  /// Assigns program ids and loop indices to an axis that has no limit, or else to a new axis.
  void place_indices() {
    const Poly indexed = algebra_.part(rest_, by_anything);
    std::vector<std::pair<Factors, std::int64_t>> terms(indexed.terms.begin(), indexed.terms.end());
    std::ranges::stable_sort(terms, {}, [](const auto& term) { return std::abs(term.second); });
    for (const auto& [factors, coefficient] : terms) {
      const Poly stride = stride_of(factors, coefficient);
      Layout::Axis* best = nullptr;
      for (Layout::Axis& axis : axes_)
        if (!axis.limit && sizes_of(axis.stride) == sizes_of(stride) &&
            coefficient % scale_of(axis.stride) == 0 && (best == nullptr || is_outer(axis, *best)))
          best = &axis;
      if (best == nullptr) best = &open_axis(stride);
      move(factors, coefficient / scale_of(best->stride), *best);
    }
  }

  /// The whole strides in a fixed offset. One that reaches back by a row or more rounds down, since what is
  /// left of it would otherwise push a masked row out of its axis.
  std::int64_t strides_in(const Factors& factors, std::int64_t coefficient, const Layout::Axis& axis) const {
    const std::int64_t scale = scale_of(axis.stride);
    const std::int64_t rest = coefficient % scale;
    const std::optional<Poly>& limit = axes_.back().limit;
    const bool leaves_row =
        rest < 0 && limit && (!factors.empty() || limit->constant().value_or(scale) <= -rest);
    return coefficient / scale - (leaves_row ? 1 : 0);
  }

  /// Fixed offsets go to the outermost axes that they are multiples of.
  void place_offsets() {
    std::ranges::stable_sort(axes_, is_outer);
    const auto place = [&](Layout::Axis& axis) {
      for (const auto& [factors, coefficient] : Poly(rest_).terms)
        if (std::ranges::includes(factors, sizes_of(axis.stride)))
          move(factors, strides_in(factors, coefficient, axis), axis);
    };
    for (Layout::Axis& axis : axes_) place(axis);
    if (rest_ != 0) place(open_axis(1));
  }

  Algebra& algebra_;
  const Factors& steps_;
  /// The terms of the address that are not yet assigned to an axis.
  Poly rest_;
  std::vector<Layout::Axis> axes_;
};

}  // namespace

Layout find_layout(Algebra& algebra, const Poly& address, const Poly& mask, const Factors& steps) {
  return LayoutFinder(algebra, address, steps).run(mask);
}

std::optional<Atom> range_of(const Algebra& algebra, const Poly& position) {
  const std::optional<AtomId> id = algebra.part(position, by_lane | by_data).atom();
  if (!id || algebra[*id].kind != Atom::Kind::Lane) return std::nullopt;
  return algebra[*id];
}

}  // namespace tcosim::kernel::ttir
