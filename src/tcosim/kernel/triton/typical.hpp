#pragma once

#include "tcosim/kernel/triton/builder.hpp"

// Time cannot depend on data, so an address that does is timed at a typical place.
namespace tcosim::kernel::ttir {

/// The values that an integer can take, numbered from 0 up to `count`.
struct Numbering {
  Poly ordinal;
  Poly count = 1;

  /// The numbering of pairs, in which `inner` changes fastest.
  Numbering operator*(const Numbering& inner) const {
    return {ordinal * inner.count + inner.ordinal, count * inner.count};
  }
};

/// Numbers the values of an integer without its data, by the indices that it depends on. Values that are
/// loaded from one place are equal, and all others are taken to differ, as the numbers of pages or tokens do.
Numbering number_values(Builder& builder, const Poly& poly);

}  // namespace tcosim::kernel::ttir
