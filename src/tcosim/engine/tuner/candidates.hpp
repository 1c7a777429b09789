#pragma once

#include <cstdint>
#include <vector>

#include "tcosim/kernel/expr/signature.hpp"

namespace tcosim::engine {

/// Ascending candidates for a tile knob: its step times powers of two, and sides that cut `extent` into up to
/// four equal parts. `below_step` gives the powers of two up to one step instead, for chips with little
/// memory. A knob whose step is `whole_step` gets the extent, then ever smaller equal parts of it.
std::vector<std::int64_t> tile_candidates(const kernel::Symbol& knob, std::int64_t extent, bool below_step);

/// The next number of parts to split `extent` into, none of them empty; 0 if there is none.
std::int64_t next_split(std::int64_t parts, std::int64_t extent);

}  // namespace tcosim::engine
