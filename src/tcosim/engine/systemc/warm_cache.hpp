#pragma once

#include "tcosim/engine/systemc/addresses.hpp"
#include "tcosim/engine/systemc/memory.hpp"

namespace tcosim::engine {

/// Preloads the cache as earlier kernels would have left it: fresh inputs, and warm tensors, whose outputs
/// are dirty. The engine must be bound to the program.
void warm_cache(const kernel::Program& program, const Engine& engine, const hardware::Architecture& chip,
                const Addresses& addresses, MemorySystem& memory);

}  // namespace tcosim::engine
