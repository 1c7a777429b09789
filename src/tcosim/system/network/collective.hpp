#pragma once

#include <span>

#include "tcosim/engine/libraries/software.hpp"

namespace tcosim::system {

/// The time of a collective, by the fastest method. For p chips and B bytes, with s = (p - 1) / p:
///
///   time = launch + start + handshake + steps x trips x latency + sent / (payload x bandwidth) + copy
///
///              all-reduce: steps     sent             the others: steps   sent
///   ring                   2(p - 1)  2sB                          p - 1   sB    (no all-to-all)
///   tree                   2 log2 p  2B
///   one-shot               1         (p - 1)B                     1       sB    (a send: B)
///   two-shot               2         2sB
///   switch                 2         B + B / p
///
/// `copy` moves the chip's own B / p through its DRAM. Behind a switch, the bandwidth is that of all links,
/// and in a mesh that of the links to the p - 1 peers. On a ring or a torus, a ring algorithm runs along each
/// axis in turn, on half the links if the side does not close; the others pay for each hop of their bytes.
///
/// A method whose blocks copy at a limited rate takes at least that long for all that it sends, and its own B
/// / p. expert_exchange.hpp has dispatch and combine.
///
/// A group that spans several scale-up domains works within each, and then over the scale-out network on each
/// chip's own shard. It is infeasible if no method applies. Not modelled: contention, and the cores that a
/// collective takes from other work.
Feasible<Seconds> collective_time(const engine::Collective& call, const hardware::Architecture& chip,
                                  std::span<const engine::CollectiveMethod* const> methods);

/// The bytes that each chip sends under the ring algorithm.
Bytes bytes_sent(const engine::Collective& call);

/// The time for `bytes_sent` at the peak scale-up bandwidth, or the scale-out port's if that is higher.
Seconds collective_roofline(const engine::Collective& call, const hardware::Architecture& chip);

}  // namespace tcosim::system
