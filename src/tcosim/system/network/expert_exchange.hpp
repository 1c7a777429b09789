#pragma once

#include <span>

#include "tcosim/engine/libraries/software.hpp"

namespace tcosim::system {

/// How many of `targets` equal parts of the experts a token reaches on average, if it picks evenly:
/// n (1 - C(E - E / n, k) / C(E, k)). Example: 8 of 256 experts lie on 5.29 of 8 chips.
double targets_reached(const engine::TokenRouting& routing, std::int64_t targets);

/// A dispatch or a combine, by the fastest method. Links and the network work at once. Methods differ in
/// their copies of a token:
///
///   per_expert   one for each expert that it picks       DeepEP's low-latency kernels
///   per_rank     one for each chip that has any of them  one-sided stores over NVLink
///   per_node     one for each such node, forwarded there DeepEP's normal kernels
///   gather       one for every chip                      an all-gather, and a reduce-scatter back
///
/// With none of these, it is an all-to-all of a copy for each expert. Not modelled: uneven routing, and
/// limits on the nodes that a token may pick.
Feasible<Seconds> exchange_time(const engine::Collective& call, const hardware::Architecture& chip,
                                std::span<const engine::CollectiveMethod* const> methods);

/// The algorithm of that method; none for the all-to-all.
std::optional<engine::Algorithm> exchange_algorithm(const engine::Collective& call,
                                                    const hardware::Architecture& chip,
                                                    std::span<const engine::CollectiveMethod* const> methods);

}  // namespace tcosim::system
