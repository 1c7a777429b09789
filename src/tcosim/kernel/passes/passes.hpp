#pragma once

#include "tcosim/kernel/passes/lower.hpp"

// Until `pipeline`, each launch is a single stream in the kernel's order.

namespace tcosim::kernel::passes {

/// Instruction selection: turns tile operations into the chip's instructions, and drops dead code.
Program select(const Kernel& kernel, const hardware::Architecture& chip, const LoweringOptions& structure);

/// Coalesces moves, and fuses multiplies and adds.
void fuse(Program& program, const hardware::Architecture& chip);

/// Moves each load ahead of the vector instructions before it, so that their chain needs no buffer to wait
/// in.
void hoist(Program& program, const hardware::Architecture& chip);

/// Buffer allocation: gives a buffer to each value that outlives a chain of vector instructions.
void place(Program& program, const hardware::Architecture& chip);

/// Software pipelining: moves loads and stores to their own streams, which run as far ahead as buffers allow.
void pipeline(Program& program, const hardware::Architecture& chip);

/// Sets the tile knobs' candidates for the chip, and adds the `warps` and `interleave` knobs if needed.
void tile(Program& program, const hardware::Architecture& chip);

/// Counts a SIMT warp's operand registers as one of the `stages`, so loads prefetch one tile fewer.
void restage(Program& program, const hardware::Architecture& chip);

/// Keeps the knobs' candidates, and the tiles' layouts and buffers, to those that a compiler emits.
void confine(Program& program, const CompilerRules& rules);

/// The expression for the knob `name`, which is added to the signature if it is new.
ExprId knob(Signature& signature, std::string_view name, std::vector<std::int64_t> choices);

}  // namespace tcosim::kernel::passes
