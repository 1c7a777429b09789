#pragma once

#include <cstdint>

#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::system {

/// Which phases a pool of chips serves: both, or one of them in disaggregated serving.
enum class Role : std::uint8_t { Both, Prefill, Decode };
constexpr auto names_of(Role /*unused*/) { return name_list("both", "prefill", "decode"); }

/// One forward pass of continuous batching, on the busiest rank. Counts may be means, and so not whole.
struct Iteration {
  /// Requests in decode, their mean context, and each one's tokens to verify (speculative decoding).
  double decodes = 0;
  double context = 1;
  std::int64_t verified = 1;
  /// Requests in prefill. Each advances by `new_tokens` up to `prefill_context`, and `ended` of them finish.
  double prefills = 0;
  double new_tokens = 1;
  double prefill_context = 1;
  double ended = 0;
  /// The share of the pipeline's other lanes that have work meanwhile.
  double occupancy = 1;
  /// Under data-parallel attention, the mean tokens of all ranks over this rank's.
  double balance = 1;
  /// Whether it is the mean of iterations of many sizes, which pad to different graphs.
  bool is_mean = false;
  /// Tokens that only fill the graph.
  double padding = 0;
  /// The images that the vision tower encodes for its prefills.
  double images = 0;
  /// The blocks of cached prefixes that its new requests bring back from far memory.
  Bytes recalled;

  double tokens() const { return decodes * verified + prefills * new_tokens; }
  double predictions() const { return decodes * verified + ended; }

  /// Either of the two batches of two-batch overlap.
  Iteration half() const {
    Iteration part = *this;
    for (double* count : {&part.decodes, &part.ended, &part.padding, &part.images,
                          prefills >= 2 ? &part.prefills : &part.new_tokens})
      *count /= 2;
    if (prefills < 2) part.prefill_context -= new_tokens / 4;
    return part;
  }
};

}  // namespace tcosim::system
