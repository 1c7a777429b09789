#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "tcosim/engine/costs/cost.hpp"
#include "tcosim/engine/costs/lane_code.hpp"
#include "tcosim/engine/fast/core_pairs.hpp"
#include "tcosim/engine/fast/estimate.hpp"
#include "tcosim/engine/fast/executable.hpp"

namespace tcosim::engine {

/// The most blocks of a launch, so that a double counts them exactly.
inline constexpr double block_limit = 1e15;

/// How often a loop runs. Where that differs between blocks, the mean need not be whole.
struct Trips {
  double mean = 0;
  std::int64_t most = 0;
  /// The trips in the slowest block.
  std::int64_t longest_block = 0;

  bool is_regular() const { return mean == static_cast<double>(most); }
};

/// A load or store, with sizes and knobs bound.
struct Transfer {
  struct Loop {
    kernel::SymbolId index;
    std::int64_t trips;
  };

  const kernel::Access* access;
  bool is_store;
  /// Whether it may share DRAM traffic with other transfers: a load does, and a store that fills only parts
  /// of its granules.
  bool can_reuse;
  /// Whether parts of the tile have addresses that came from data.
  bool is_indirect = false;
  /// Times that a block runs it.
  double executions;
  double tile_elements;
  /// The share of the tile that lies inside the tensor, over all executions.
  double valid;
  /// Bytes moved over useful bytes, from padding to the size of a systolic array.
  double growth = 1;
  /// The same ratio on a SIMT core, from rounding to granules. A neighbouring transfer may want the excess.
  double rounding = 1;
  /// What one execution moves, in whole granules.
  double bytes;
  /// The length of each contiguous run of those bytes.
  double run_bytes;
  /// The cycles in which a DMA engine issues the rows of a gather or a scatter.
  double issue_cycles = 0;
  /// The value that a load fills. For a gather, the earlier transfer that loaded its positions, if one did.
  int tile = -1;
  std::optional<std::size_t> positions;
  std::array<Loop, kernel::loop_depth_limit> loops;
  int loop_count;

  /// The cores that each load a part of it, because they share a matrix instruction.
  double partners = 1;
  /// The cores that one multicast read serves.
  double sharers;
  /// The links of a mesh that it crosses, for each core that it serves.
  double mesh_hops = 0;
  /// Distinct bytes over requested bytes, in the whole launch.
  double novelty;
  /// The share of its bytes that reaches DRAM: with an infinite cache, and with the chip's.
  double least_dram_share;
  double dram_share;
  /// The share of executions that wait for DRAM, for their own request or for another core's.
  double miss_share;
  /// The same two shares for what passes a cache on its die, and goes on to the shared one.
  double beyond_die_share;
  double die_miss_share;
};

/// An instruction, with sizes and knobs bound. Consecutive vector instructions merge into one step.
struct Step {
  enum class Kind : std::uint8_t { Transfer, Matrix, Vector, Spill, Wait, Signal, Loop, End, Stop };

  Kind kind;
  PipeSet reads = 0;
  /// An index into the launch's `tokens` or `transfers`.
  int id = 0;
  /// Cycles.
  double busy = 0;
  double special = 0;
  double latency = 0;
  double chain = 0;
  Trips trips;
  /// Only for a matmul on tensor cores.
  Overlap overlap;
  /// The share of a matmul that runs after its last read of the scratchpad.
  double after_reads = 0;
  /// Whether it is vector work between two matmuls, which each warp does on its own rows with no barrier.
  bool is_by_rows = false;
};

struct TokenUse {
  double waits = 0;
  double signals = 0;
  std::int64_t distance = 0;
  const kernel::Instruction* wait = nullptr;
};

/// What one block takes of its core.
struct Footprint {
  Bytes scratchpad;
  /// Zero on a systolic core.
  Bytes registers;
  Bytes tensor_memory;
  /// What does not fit the registers.
  Bytes spilled;
};

/// One launch for one set of sizes and knobs. Reusing it allocates nothing.
struct ConcreteLaunch {
  const kernel::Launch* launch = nullptr;
  const kernel::CodeQuality* code = nullptr;
  std::array<std::int64_t, kernel::rank_limit> counts{};
  std::int64_t blocks = 0;
  std::int64_t warps = 1;
  /// Blocks that share a core at one time.
  std::int64_t resident = 1;
  Footprint footprint;
  SharedOperands shared;
  /// The bytes that spills store and reload around each step.
  double spill_stores = 0;
  double spill_reloads = 0;
  /// The instructions along a matmul's sum by which a warp's reads of fragments lead its arithmetic.
  double fragment_lead = 0;
  /// Bytes of matmul fragments that would like registers.
  double fragment_bytes = 0;
  /// Warp groups in a block that run independently, each with its share of every instruction.
  std::int64_t parts = 1;
  /// The streams one after another, each ending in `Stop`.
  std::vector<Step> steps;
  std::vector<Transfer> transfers;
  std::vector<TokenUse> tokens;
  /// Whether its blocks may differ in their work.
  bool is_irregular = false;
  /// For the mean block. DRAM traffic is left to the cache model.
  Activity activity;
  EnumArray<Unit, double> compute_busy;
  /// A lower bound on its cycles.
  double least_cycles = 0;
  /// Scratch, for a VLIW core.
  std::vector<LaneOp> lane_ops;
  Packer packer;
};

struct TallyMemo;

/// Fills in the steps, transfers, tokens and activity of a launch whose grid is already bound.
/// Throws if the program's tokens do not pair up.
void bind_streams(const Executable& executable, std::size_t launch, const hardware::Core& core,
                  kernel::Evaluator& values, TallyMemo& memo, ConcreteLaunch& bound);

}  // namespace tcosim::engine
