#pragma once

#include "tcosim/kernel/triton/algebra.hpp"

namespace tcosim::kernel::ttir {

/// A pointer tile and its mask, recovered as positions along the axes of an array.
///
/// Each stride that the address uses is an axis, and a mask of the form `position < limit` gives that axis's
/// length. So `a + m * pitch + k` under `m < M && k < K` is `a[m, k]` of an array `[M, K]`, whatever `pitch`
/// is. This assumes that strides which are arguments do not make axes overlap.
struct Layout {
  struct Axis {
    /// One term, made of sizes.
    Poly stride;
    Poly position;
    std::optional<Poly> limit;
  };
  /// The outermost first.
  std::vector<Axis> axes;
  /// The part of the mask that no axis's limit accounts for.
  Poly guard;
};

/// `steps` are the grid's sizes, which may multiply an offset but never count as strides.
Layout find_layout(Algebra& algebra, const Poly& address, const Poly& mask, const Factors& steps);

/// The lane (row or column) of a position that is a unit-stride range along that lane alone.
std::optional<Atom> range_of(const Algebra& algebra, const Poly& position);

}  // namespace tcosim::kernel::ttir
