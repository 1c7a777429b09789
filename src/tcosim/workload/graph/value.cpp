#include "tcosim/workload/graph/value.hpp"

#include <algorithm>

namespace tcosim::workload {

Extent Extent::along(AxisId axis, std::int64_t whole) {
  Extent extent(whole);
  extent.terms_[extent.count_++] = {axis, 1};
  return extent;
}

Extent operator+(Extent a, const Extent& b) {
  a.whole_ += b.whole_;
  for (const Extent::Term& term : b.terms()) {
    const std::span own(a.terms_.data(), a.count_);
    if (const auto same = std::ranges::find(own, term.axis, &Extent::Term::axis); same != own.end()) {
      same->times += term.times;
    } else {
      a.terms_.at(a.count_++) = term;
    }
  }
  return a;
}

Extent operator*(Extent a, std::int64_t factor) {
  if (factor == 0) return 0;
  a.whole_ *= factor;
  for (Extent::Term& term : a.terms_) term.times *= factor;
  return a;
}

ValueShape::ValueShape(std::initializer_list<Extent> dims) {
  for (const Extent& side : dims) sides_.at(rank_++) = side;
}

double ValueShape::elements() const {
  double product = rank_ > 0 ? 1 : 0;
  for (const Extent& side : dims()) product *= static_cast<double>(side.whole());
  return product;
}

}  // namespace tcosim::workload
