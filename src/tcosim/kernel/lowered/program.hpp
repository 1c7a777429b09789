#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/kernel/lowered/code_quality.hpp"

namespace tcosim::kernel {

inline constexpr std::int64_t program_version = 1;
inline constexpr int stream_limit = 4;
inline constexpr int token_limit = 128;
/// Signals of one token that may be outstanding, and so the longest distance of a wait.
inline constexpr int token_capacity = 32;

/// Knobs that lowering adds: pipeline stages (copies of each buffer), warps per SIMT block, and interleave.
inline constexpr std::string_view stages_knob = "stages";
inline constexpr std::string_view warps_knob = "warps";
inline constexpr std::string_view interleave_knob = "interleave";
inline constexpr std::array added_knobs{stages_knob, warps_knob, interleave_knob};

/// Where a tensor lives while the program runs. `Fresh` and `Warm` tensors are in DRAM but partly cached: the
/// previous kernel wrote a fresh one, and this kernel's previous run used a warm one.
enum class Placement : std::uint8_t { Dram, Fresh, Warm, OnChip, Scratchpad };
constexpr auto names_of(Placement /*unused*/) {
  return name_list("dram", "fresh", "warm", "on_chip", "scratchpad");
}

struct TensorPlacement {
  Placement placement = Placement::Dram;
  /// For `Warm`: the number of copies that runs rotate through, as benchmarks do. Each run uses one.
  std::int64_t copies = 1;

  auto operator<=>(const TensorPlacement&) const = default;
};

enum class Space : std::uint8_t { Scratchpad, Registers };
constexpr auto names_of(Space /*unused*/) { return name_list("scratchpad", "registers"); }

enum class Opcode : std::uint8_t { Load, Store, Matrix, Vector, Reduce, Wait, Signal, Loop, End };

enum class VectorOp : std::uint8_t {
  Fill,
  Move,
  Add,
  Multiply,
  MultiplyAdd,
  MultiplyHigh,
  Compare,
  Select,
  Convert,
  Special,
  Shuffle
};
constexpr auto names_of(VectorOp /*unused*/) {
  return name_list("fill", "move", "add", "mul", "mad", "mul_high", "compare", "select", "convert", "special",
                   "shuffle");
}

/// Storage for a value, live from `first_step` to `last_step`. Buffers with disjoint lifetimes share memory.
struct Buffer {
  Space space = Space::Scratchpad;
  /// Copies for multi-buffering, so that one can fill while another is in use.
  ExprId depth = no_expr;
  int first_step = 0;
  int last_step = 0;
  /// The buffer is allocated only if this expression is not zero.
  ExprId condition = no_expr;
  /// Elements from one row or column to the next. No pitch means a swizzled layout, free of bank conflicts.
  ExprId pitch = no_expr;
  Major major = Major::ByRow;
};

/// A mutable tile (not SSA). A value without a buffer is a temporary between two vector instructions.
struct Value {
  std::string name;
  ElementType type;
  ExprId rows;
  ExprId cols;
  std::optional<Buffer> buffer;
  /// Whether each SIMT warp holds whole rows of it. Warps that get no rows of their own repeat others' work.
  bool is_by_rows = false;
};

/// One dimension (m, n or k) of a matmul tile. If the tile starts at `offset` in a dimension of length
/// `limit`, whatever lies past the limit is padding.
struct Side {
  ExprId size = no_expr;
  ExprId offset = no_expr;
  ExprId limit = no_expr;
};

/// An operation on whole tiles. Constant operands cost nothing, and are left out.
struct Instruction {
  Opcode opcode;
  int result = -1;
  std::vector<int> operands;

  VectorOp vector_op = VectorOp::Move;
  /// Load and Store: the part of the tensor that is transferred.
  Access access;
  /// Load and Store: how many parts of the tile have an address of their own, which came from data.
  ExprId pieces = no_expr;
  /// Store: whether memory reads what it holds, and combines the value with that.
  bool is_atomic = false;
  /// Load: whether a descriptor addresses it (TMA).
  bool is_described = false;
  /// As in `TileInstruction`. Lowering turns them into the depths of buffers, so they are not printed.
  ExprId aligned = no_expr;
  ExprId stages = no_expr;
  /// Matrix: the operands' type, the dimensions m, n and k, and whether it runs on the vector lanes instead.
  ElementType type = ElementType::Fp32;
  std::array<Side, 3> sides;
  bool on_lanes = false;
  /// Matrix: whether the second operand holds only two of each four values along k.
  bool is_sparse = false;
  /// Reduce: whether it runs along each row or each column, and whether it keeps every running sum.
  bool each_row = true;
  bool is_scan = false;
  /// Wait and Signal: a token is a counting semaphore. Its nth Wait completes when the work before its (n -
  /// distance)th Signal has completed.
  int token = -1;
  ExprId distance = no_expr;
  /// Loop: the index and the trip count. A loop with no index is an `if`.
  Grid::Axis counter{no_symbol, no_expr};
  Location where;

  bool is_vector(VectorOp op) const { return opcode == Opcode::Vector && vector_op == op; }
  bool is_on_elements() const { return opcode == Opcode::Vector || opcode == Opcode::Reduce; }
};

/// Instructions that issue in order. A block's streams run concurrently, synchronised only by tokens.
struct Stream {
  std::string name;
  std::vector<Instruction> code;
};

struct Launch {
  Grid grid;
  /// Warps in each block, on a SIMT core.
  ExprId warps = no_expr;
  /// On a systolic core, the blocks whose instructions the compiler interleaves. On a SIMT core, the groups
  /// of a block's warps that run independently, as in ping-pong scheduling. 1 if absent.
  ExprId interleave = no_expr;
  /// Whether a block may start while the one before it on its core is still storing.
  bool overlaps_blocks = false;
  /// A cap on each SIMT thread's registers, below the chip's own; 0 for none.
  std::int64_t max_registers = 0;
  std::vector<Value> values;
  std::vector<std::string> tokens;
  std::vector<Stream> streams;
};

/// A kernel lowered for one chip, still symbolic in its sizes and knobs. Launches run one after another.
struct Program {
  struct Storage {
    ElementType type;
    TensorPlacement place;
  };

  Signature signature;
  hardware::CoreStyle style = hardware::CoreStyle::Systolic;
  /// One for each tensor of the signature.
  std::vector<Storage> storage;
  std::vector<Launch> launches;
  CodeQuality code;
};

}  // namespace tcosim::kernel
