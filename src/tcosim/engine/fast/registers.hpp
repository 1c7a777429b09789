#pragma once

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

inline constexpr double register_bytes = 4;

/// The bytes of a SIMT block's registers that hold anything but its tiles.
struct WorkingRegisters {
  double bytes = 0;
  /// The part that a loop reads but need not write, so that spilling it costs reloads and no stores.
  double unchanging_bytes = 0;
  /// Whether loads pass through the registers, and so cannot start while a matmul holds its fragments there.
  bool stages_loads = false;
  /// An asynchronous instruction needs all its sums in registers. Sums that do not fit take turns in this
  /// room.
  double instruction_sum_bytes = 0;
  /// Other instructions pass over all the sums once for each step along the sum, and so this often in a
  /// matmul.
  double sum_passes = 1;
};

/// Counts what a compiler keeps in each thread's registers through the most demanding loop:
///
///     fixed + addresses x (16-byte loads of one trip) + resident operands + max(operands, staged loads)
///
/// A matmul's operands are `fragment_steps` instructions' worth of what it reads from the scratchpad, and the
/// whole of one that vector code has just packed. One that is loaded before the loop stays resident.
/// Asynchronous instructions read the scratchpad themselves. Loads are staged if their buffer has one stage.
/// `CodeQuality` has the constants; for perfect code, only `fixed` counts.
///
/// Example: 128 x 128 x 32 in fp16 on four warps has 8 loads and 32 registers of fragments in each thread.
/// With 18, 3 and 1.5, that makes 18 + 24 + 48 = 90, beside the 128 sums.
/// Not modelled: loads narrower than 16 bytes, and copy engines that need no addresses.
WorkingRegisters working_registers(const hardware::Core& core, const kernel::Evaluator& values,
                                   const ConcreteLaunch& bound);

}  // namespace tcosim::engine
