#pragma once

#include "tcosim/kernel/triton/algebra.hpp"

namespace tcosim::kernel::ttir {

/// An address and a mask, as positions along the axes of an array.
///
/// Each stride that the address uses is an axis, and a mask of the form `position < limit` is that axis's
/// length. So `a + m * pitch + k` under `m < M && k < K` is `a[m, k]` of an array `[M, K]`, whatever `pitch`
/// is. This takes it that strides which are arguments do not make axes overlap.
struct Layout {
  struct Axis {
    /// One term, made of sizes.
    Poly stride;
    Poly position;
    std::optional<Poly> limit;
  };
  /// The outermost first.
  std::vector<Axis> axes;
  /// What the limits leave of the mask.
  Poly guard;
};

/// `steps` are the sizes that count programs: they make a step longer, but are not strides.
Layout find_layout(Algebra& algebra, const Poly& address, const Poly& mask, const Factors& steps);

/// The lane along which a position rises by one for each element, if it has no other lane.
std::optional<Atom> range_of(const Algebra& algebra, const Poly& position);

}  // namespace tcosim::kernel::ttir
