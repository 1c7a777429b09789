#pragma once

#include <cstdint>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::engine {

enum class CollectiveOp : std::uint8_t {
  AllReduce,
  AllGather,
  ReduceScatter,
  AllToAll,
  Send,
  Dispatch,
  Combine
};
constexpr auto names_of(CollectiveOp /*unused*/) {
  return name_list("all_reduce", "all_gather", "reduce_scatter", "all_to_all", "send", "dispatch", "combine");
}

/// How an MoE layer's tokens pick their experts, which are dealt evenly to the chips.
struct TokenRouting {
  std::int64_t top_k = 1;
  std::int64_t experts = 1;
  /// The type of the tokens' elements.
  ElementType dtype = ElementType::Bf16;
};

/// An exchange among chips. A dispatch sends tokens to their experts' chips, and a combine brings the results
/// back. In a send, each passes its buffer to the next.
struct Collective {
  CollectiveOp op;
  std::int64_t ranks;
  /// The whole buffer: what each chip ends with after gathering, or starts with otherwise.
  Bytes bytes;
  /// The distance between the ranks of its chips, in the numbering of all chips.
  std::int64_t stride = 1;
  /// Of a dispatch or a combine, whose `bytes` are one copy of a chip's own tokens.
  TokenRouting routing{};

  bool routes_tokens() const { return op >= CollectiveOp::Dispatch; }
};

}  // namespace tcosim::engine
