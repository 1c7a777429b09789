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
  /// How far back the instructions lie whose results it reads; 0 for none.
  std::array<std::uint8_t, 3> reads{};
  int instruction;
  /// For which it holds the scheduler, its pipe, and beside that the scratchpad.
  Ticks slot = 0;
  Ticks busy = 0;
  Ticks feed = 0;
  /// From its start to its result. From its end, if it is asynchronous or reads the scratchpad.
  Ticks latency = 0;
  /// If it is asynchronous: the least from the warp's result before it to its own.
  Ticks chain = 0;
};

using WarpCode = std::vector<WarpOp>;

/// `instruction` numbers the first of them for the accounts.
void add_vector_code(const TileCosts& costs, std::span<const kernel::Instruction> run, int instruction,
                     WarpCode& code);

/// Fragments of the next slice of the sum are read while this one's are multiplied. With a second buffer, so
/// are the first ones of the next product.
void add_product_code(const TileCosts& costs, const kernel::Instruction& product,
                      const Executable::Note& note, int instruction, WarpCode& code);

/// `warps` is how many this one stands for.
void add_index_code(const hardware::Core& core, int operations, std::int64_t warps, int instruction,
                    WarpCode& code);
void add_spill_code(const TileCosts& costs, double bytes, int instruction, WarpCode& code);

}  // namespace tcosim::engine
