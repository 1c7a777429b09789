#pragma once

#include "tcosim/hardware/chip/description.hpp"

namespace tcosim::hardware {

/// Throws `InputError` if a chip's keys lack or contradict one another.
/// It is for a whole design, since a study's `vary` may complete what its `set` began.
void check_parts(const ChipDescription& description);

}  // namespace tcosim::hardware
