#pragma once

#include "tcosim/kernel/passes/lower.hpp"

// Until `pipeline`, each launch is a single stream in the kernel's order.

namespace tcosim::kernel::passes {

/// Turns each tile operation that matters to a store into the chip's instructions.
Program select(const Kernel& kernel, const hardware::Architecture& chip, const Structure& structure);

/// Removes moves between values that can be one, and joins multiplications to additions.
void fuse(Program& program, const hardware::Architecture& chip);

/// Gives a buffer to each value that outlives a chain of vector instructions.
void place(Program& program, const hardware::Architecture& chip);

/// Moves loads and stores to streams of their own, which run as far ahead as the buffers allow.
void pipeline(Program& program, const hardware::Architecture& chip);

/// Says which tile sides suit the chip, spreads SIMT blocks over warps, and interleaves systolic ones.
void tile(Program& program, const hardware::Architecture& chip);

/// Makes the registers from which a SIMT warp multiplies one of the `stages`, so loads run one fewer ahead.
void restage(Program& program, const hardware::Architecture& chip);

/// The knob of that name, which is added if it is new.
ExprId knob(Signature& signature, std::string_view name, std::vector<std::int64_t> choices);

}  // namespace tcosim::kernel::passes
