#pragma once

#include <cstdint>

#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::engine {

enum class CollectiveOp : std::uint8_t { AllReduce, AllGather, ReduceScatter, AllToAll, Send };
constexpr auto names_of(CollectiveOp /*unused*/) {
  return name_list("all_reduce", "all_gather", "reduce_scatter", "all_to_all", "send");
}

/// An exchange among chips. In a send, each passes its buffer to the next.
struct Collective {
  CollectiveOp op;
  std::int64_t ranks;
  /// The whole buffer: what each chip ends with after gathering, or starts with otherwise.
  Bytes bytes;
  /// The distance between the ranks of its chips, in the numbering of all chips.
  std::int64_t stride = 1;
};

}  // namespace tcosim::engine
