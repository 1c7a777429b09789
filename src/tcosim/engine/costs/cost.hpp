#pragma once

#include <algorithm>
#include <cstdint>

#include "tcosim/kernel/lowered/issue_class.hpp"
#include "tcosim/kernel/lowered/program.hpp"

// What one tile instruction costs on a core. `warps` is the block's, and matters on SIMT cores alone.

namespace tcosim::engine {

/// How a matmul divides into hardware instructions, for an engine that issues them one by one.
struct MatmulBreakdown {
  /// On a systolic core: passes, and the cycles that each takes to load, to stream and to drain.
  double passes = 0;
  double load = 0;
  double flow = 0;
  double drain = 0;
  /// On a SIMT core: a warp's instructions along m, n and k.
  std::array<double, 3> pieces{};
  /// The block's cycles of arithmetic, and its scratchpad cycles: for a, for b, and for barriers and copies.
  double arithmetic = 0;
  std::array<double, 3> feeding{};
};

/// The two halves of a SIMT matmul, in cycles: arithmetic on all tensor cores, and shared-memory reads.
struct Overlap {
  double arithmetic = 0;
  double feeding = 0;
  /// The fraction of the shorter half that the longer does not hide.
  double exposed = 0;
  /// Cycles for which the tensor cores idle as it starts and ends.
  double idle = 0;

  /// The total when only one in `idling` tensor cores has a warp. That does not slow the reads.
  double cycles(double idling = 1) const {
    return std::max(arithmetic * idling, feeding) + exposed * shorter(idling) + idle * idling;
  }
  double shorter(double idling) const { return std::min(arithmetic * idling, feeding); }

  void scale(double factor) {
    for (double* part : {&arithmetic, &feeding, &idle}) *part *= factor;
  }
};

struct Work {
  /// Cycles for which the instruction holds its unit: the matrix units, or else the vector lanes.
  double busy = 0;
  /// Cycles for which it holds the special-function pipe, at the same time.
  double special = 0;
  /// Cycles from then until its result can be used.
  double latency = 0;
  /// Cycles that its own dependent instructions take, however idle the unit is.
  double chain = 0;
  /// Multiply-adds, padding included.
  double issued_macs = 0;
  /// Vector work, in full-rate instructions of one lane.
  double lane_ops = 0;
  double scratchpad_bytes = 0;
  /// Registers in which a SIMT block would like to hold operands for this instruction and the next.
  double fragment_bytes = 0;
  MatmulBreakdown division;
  /// What `busy` is made of, on tensor cores.
  Overlap overlap;
};

struct MatmulShape {
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  ElementType type;
  bool a_in_scratchpad = true;
  bool b_in_scratchpad = true;
  /// Bytes that loads write into a SIMT core's scratchpad for each such matmul.
  double filled_bytes = 0;
  /// Whether an operand is single-buffered, so that loads write into the buffer that the matmul reads.
  bool has_one_buffer = false;
  /// The slowdown from bank conflicts in reading each operand.
  double a_conflicts = 1;
  double b_conflicts = 1;
  /// The cores among which each operand is divided, where they share an instruction.
  double a_cores = 1;
  double b_cores = 1;
  /// The share of each operand's values that is stored: a half for 2:4 sparse weights.
  double a_density = 1;
  double b_density = 1;
  /// Whether SIMT warps must divide the rows before the columns.
  bool is_by_rows = false;

  /// The share of the multiplications that are done.
  double density() const { return a_density * b_density; }
};

/// A warp reads a fragment as 16 bytes from each of several rows at once, and a bank gives one word at a
/// time. Example: with 32 banks of 4 bytes, rows 128 bytes apart take 8 times as long, and 144 bytes apart no
/// longer.
double bank_conflicts(const hardware::Scratchpad& scratchpad, double pitch_bytes);

/// A systolic array of R rows and C columns holds one block of the stationary matrix, and T rows stream past.
///
/// A pass takes T cycles, plus R to load the block, plus R + C - 2 to drain. Shadow weights make the first
/// two max(T, R); an overlapped drain is paid once, as latency. Output-stationary arrays load nothing.
/// Example: 8 x 128 x 128 on one plain 128 x 128 array takes 8 + 128 + 254 cycles.
///
/// A SIMT core spreads the tile over its warps and pads each part to whole instructions. The slower of the
/// tensor cores and the shared memory that feeds them sets the time; that memory also takes the fills. A warp
/// reads its operands once, into registers, but an asynchronous instruction reads its own. Instructions that
/// add to one sum wait for each other, which slows small tiles.
///
/// With tensor memory, warps hold no sums, so the tile is not spread over them and each operand is read once.
///
/// A 2:4 sparse operand doubles the depth that a cell takes at once, but the other must still be fed whole.
Work matrix_work(const hardware::Core& core, const MatmulShape& product, std::int64_t warps,
                 const kernel::CodeQuality& code = {});

/// The cycles that a systolic matmul takes of all the arrays, if other blocks use those that it leaves idle.
double shared_busy(const hardware::Core& core, const Work& product);

/// The cost of a matmul that runs as multiply-adds on the vector lanes.
Work lane_matmul_work(const hardware::Core& core, const MatmulShape& product, std::int64_t warps);

/// Tiles pad to whole vector registers, or to one element for each thread.
Work vector_work(const hardware::Core& core, kernel::VectorOp op, ElementType type, std::int64_t rows,
                 std::int64_t cols, std::int64_t warps);

/// The rounds of shuffles in which lanes exchange their partial sums, in a reduction.
int exchanges_of(const hardware::Core& core, std::int64_t rows, std::int64_t cols, bool each_row,
                 std::int64_t warps);

/// Each lane sums its own elements; then lanes exchange their sums.
Work reduce_work(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols,
                 bool each_row, std::int64_t warps);

/// Each lane sums its own run of elements, lanes exchange their totals, and each adds what came before it.
Work scan_work(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols,
               bool each_row, std::int64_t warps);

/// Whether a compiler can use the asynchronous instruction. Fewer rows or warps fall back on one for each
/// warp.
bool runs_asynchronously(const hardware::Core& core, std::int64_t rows, std::int64_t warps);

/// The fewest rows of a matmul that a SIMT warp can take.
std::int64_t rows_of_a_warp(const hardware::Core& core);

/// The rows of a tile that warps hold and work on, counting those that several of them repeat.
std::int64_t held_rows(const hardware::Core& core, const kernel::Value& tile, std::int64_t rows,
                       std::int64_t warps);

/// Bytes that one copy of a tile takes.
double tile_bytes(const hardware::Core& core, ElementType type, std::int64_t rows, std::int64_t cols);

}  // namespace tcosim::engine
