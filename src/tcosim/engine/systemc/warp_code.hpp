#pragma once

#include <span>
#include <vector>

#include "tcosim/engine/fast/tile_costs.hpp"
#include "tcosim/engine/systemc/ticks.hpp"

// The instructions that one warp issues for a tile instruction.

namespace tcosim::engine {

enum class WarpPipe : std::uint8_t { Vector, Special, Matrix, Scalar, Scratchpad, Spill };

/// The scoreboard remembers so many results. Older ones have long arrived.
inline constexpr int scoreboard_size = 256;

struct WarpOp {
  WarpPipe pipe;
  /// It joins its pipe's queue, and does not wait until that is free.
  bool is_queued = false;
  /// Its dependences, as distances back in instructions; 0 for none.
  std::array<std::uint8_t, 3> reads{};
  int instruction;
  /// Ticks for which it holds the scheduler, its pipe, and at the same time the scratchpad.
  Ticks slot = 0;
  Ticks busy = 0;
  Ticks feed = 0;
  /// Ticks to its result: from its start, or from its end if it is asynchronous or reads the scratchpad.
  Ticks latency = 0;
  /// If it is asynchronous: the least ticks from the warp's previous result to its own.
  Ticks chain = 0;
};

using WarpCode = std::vector<WarpOp>;

/// Appends a run of vector instructions. `instruction` is the first one's index in the accounts.
void add_vector_code(const TileCosts& costs, std::span<const kernel::Instruction> run, int instruction,
                     WarpCode& code);

/// Appends a software-pipelined matmul: the next k-slice's fragments are read while this one's are
/// multiplied. With double buffering, so are the first fragments of the next matmul.
void add_matmul_code(const TileCosts& costs, const kernel::Instruction& product, const Executable::Note& note,
                     int instruction, WarpCode& code);

/// Appends index arithmetic. `warps` is how many warps this one stands for.
void add_index_code(const hardware::Core& core, int operations, std::int64_t warps, int instruction,
                    WarpCode& code);
void add_spill_code(const TileCosts& costs, double stored, double reloaded, int instruction, WarpCode& code);

}  // namespace tcosim::engine
