#pragma once

#include "tcosim/engine/systemc/addresses.hpp"
#include "tcosim/engine/systemc/memory.hpp"

namespace tcosim::engine {

/// Leaves in the cache what the kernels before would have: fresh inputs, and warm tensors, of which the
/// results are dirty. The engine must be bound to the program.
void warm_cache(const kernel::Program& program, const Engine& engine, const hardware::Architecture& chip,
                const Addresses& addresses, MemorySystem& memory);

}  // namespace tcosim::engine
