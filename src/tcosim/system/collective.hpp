#pragma once

#include <span>

#include "tcosim/software/software.hpp"

namespace tcosim {

/// The methods that a chip can run, of this software; with none, each algorithm with a perfect protocol.
std::vector<const CollectiveMethod*> collective_methods(const Chip& chip, const Software* software);

/// By the fastest method. For p chips and B bytes, with s = (p - 1) / p:
///
///   time = launch + start + handshake + steps x trips x link latency + sent / (payload x link bandwidth) +
///   copy
///
///              all-reduce: steps     sent             the others: steps   sent
///   ring                   2(p - 1)  2sB                          p - 1   sB    (no all-to-all)
///   tree                   2 log2 p  2B
///   one-shot               1         (p - 1)B                     1       sB
///   two-shot               2         2sB
///   switch                 2         B + B / p
///
/// `copy` moves the chip's own B / p through its DRAM. Throws `Infeasible` if the chip has no links or no
/// method applies. Not modelled: tori, contention, and the cores that a collective takes from other work.
Seconds collective_time(const Collective& call, const Chip& chip,
                        std::span<const CollectiveMethod* const> methods);

/// What a ring sends, at the links' peak.
Seconds collective_roofline(const Collective& call, const Chip& chip);

}  // namespace tcosim
