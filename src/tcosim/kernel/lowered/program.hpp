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

/// Knobs that lowering adds: copies of each pipelined buffer, the warps of a SIMT block, and the blocks or
/// parts of one that a core works on at once.
inline constexpr std::string_view stages_knob = "stages";
inline constexpr std::string_view warps_knob = "warps";
inline constexpr std::string_view interleave_knob = "interleave";
inline constexpr std::array added_knobs{stages_knob, warps_knob, interleave_knob};

/// Where a tensor is when the program starts, and stays. A fresh or warm one is in DRAM, and partly in a
/// cache: the kernel before wrote a fresh one, and the same kernel used a warm one in its last run.
enum class Placement : std::uint8_t { Dram, Fresh, Warm, OnChip, Scratchpad };
constexpr auto names_of(Placement /*unused*/) {
  return name_list("dram", "fresh", "warm", "on_chip", "scratchpad");
}

struct TensorPlacement {
  Placement placement = Placement::Dram;
  /// Warm copies that take turns, of which a run uses one.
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

/// Room for a value. Buffers whose steps do not overlap share memory.
struct Buffer {
  Space space = Space::Scratchpad;
  /// Copies, so that one can fill while another is in use.
  ExprId depth = no_expr;
  int first_step = 0;
  int last_step = 0;
  /// It exists only if this is not zero.
  ExprId condition = no_expr;
  /// Elements from each of its rows or columns to the next. With none it is swizzled, and banks never
  /// conflict.
  ExprId pitch = no_expr;
  Major major = Major::ByRow;
};

/// A tile that instructions read and write, any number of times. Without a buffer it only passes from one
/// vector instruction to the next.
struct Value {
  std::string name;
  ElementType type;
  ExprId rows;
  ExprId cols;
  std::optional<Buffer> buffer;
};

/// One side of a matrix product. If it is the part at `offset` of something `limit` long, the rest is
/// padding.
struct Side {
  ExprId size = no_expr;
  ExprId offset = no_expr;
  ExprId limit = no_expr;
};

/// A whole tile operation. Constant operands cost nothing, and are left out.
struct Instruction {
  Opcode opcode;
  int result = -1;
  std::vector<int> operands;

  VectorOp vector_op = VectorOp::Move;
  /// Load and Store.
  Access access;
  /// Matrix: the operands' type, the sides m, n and k, and whether vector lanes stand in for a matrix unit.
  ElementType type = ElementType::Fp32;
  std::array<Side, 3> sides;
  bool on_lanes = false;
  /// Reduce: whether each row gives one result, or each column.
  bool each_row = true;
  /// The nth Wait for a token ends when the work before its (n - distance)th Signal has.
  int token = -1;
  ExprId distance = no_expr;
  /// Loop. With no index it is a condition.
  Grid::Axis counter{no_symbol, no_expr};
  Location where;

  bool is_vector(VectorOp op) const { return opcode == Opcode::Vector && vector_op == op; }
  bool is_on_elements() const { return opcode == Opcode::Vector || opcode == Opcode::Reduce; }
};

/// Instructions that issue in order. A block's streams run side by side, tied only by tokens.
struct Stream {
  std::string name;
  std::vector<Instruction> code;
};

struct Launch {
  Grid grid;
  /// Warps in each block, on a SIMT core.
  ExprId warps = no_expr;
  /// Blocks whose instructions a systolic core's compiler weaves together, or parts of a SIMT block whose
  /// warps run
  /// apart; 1 if absent.
  ExprId interleave = no_expr;
  /// Whether a block may start while the one before it on its core is still storing.
  bool overlaps_blocks = false;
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
