#pragma once

#include <functional>

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// Runs the region of a reduction or a scan on whole tiles: the left operands, and then the right ones.
using Combiner = std::function<Values(const Values&)>;

/// The results of an operation along an axis: a reduction, a scan, a gather or a histogram. Nothing if it is
/// of another kind.
std::optional<Values> along_axis(Builder& builder, const Operation& operation, const Values& operands,
                                 const Combiner& combine);

}  // namespace tcosim::kernel::ttir
