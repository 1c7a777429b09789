#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/support/base/element_type.hpp"

// The `kernel` group is a small compiler: it turns a chip-independent tile kernel into a program for one
// chip, which the engines time.
//
//   expr/     What both IRs share: integer expressions, signatures (sizes, knobs, tensors), and the lexer.
//   blocked/  The Triton-like SSA IR that people write in `.tile` files. This header defines it.
//   triton/   Imports Triton's own IR (TTIR) into the blocked IR.
//   passes/   Lowering: instruction selection, fusion, buffer allocation, software pipelining and tiling.
//   lowered/  The result: streams of load, compute and store instructions, symbolic in sizes and knobs.
//
//   Kernel gemm = parse_kernel(open_source(CatalogueKind::Kernel, {"gemm"}));  // kernels/gemm.tile
//   Program program = lower(gemm, chip, {.dtype = ElementType::Bf16}).or_throw();
//   std::string text = print_program(program);
//
// docs/ir.md describes the syntax of both IRs.

namespace tcosim::kernel {

inline constexpr std::int64_t kernel_version = 1;
/// The most instructions in a grid.
inline constexpr std::size_t instruction_limit = 4000;

/// An element type: `fixed`, or the kernel's type parameter `parameter`, or with `wide` its accumulator type.
struct TypeName {
  ElementType fixed = ElementType::Fp32;
  int parameter = -1;
  bool wide = false;

  bool operator==(const TypeName&) const = default;
  TypeName widened() const {
    return parameter < 0 ? TypeName{accumulator_of(fixed)} : TypeName{fixed, parameter, true};
  }
};

struct TypeParameter {
  std::string name;
  /// The default. Without one, the parameter takes the caller's `dtype`.
  std::optional<TypeName> fallback;
};

/// Every value is a 2-D tile. A side of 1 broadcasts to match the other operand.
struct TileType {
  TypeName element;
  ExprId rows = no_expr;
  ExprId cols = no_expr;
  /// A scalar computed from constants and indices alone. It takes the element type of the other operand.
  bool uniform = false;

  bool operator==(const TileType&) const = default;
};

/// Two tag bits and a 30-bit payload.
class Operand {
 public:
  enum class Kind : std::uint8_t { Value, Immediate, Literal, Index };
  static constexpr std::int64_t payload_limit = 1 << 30;

  constexpr Operand(Kind kind, std::int64_t payload)
      : bits_(static_cast<std::uint32_t>(payload) << 2 | static_cast<std::uint32_t>(kind)) {
    assert(payload >= 0 && payload < payload_limit);
  }
  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 3); }
  constexpr int payload() const { return static_cast<int>(bits_ >> 2); }
  constexpr bool is_value() const { return kind() == Kind::Value; }

 private:
  std::uint32_t bits_;
};

// clang-format off
enum class TileOp : std::uint8_t {
  Load, Store, Loop, Carry, Yield, End,
  Fill, Rows, Cols, Cast, Dot, DotScaled, DotSparse, Transpose, Select, Unpack, Repeat, Deinterleave, Lookup,
  Histogram, Bitcast, View, Shuffle,
  RowSum, RowMax, RowMin, ColSum, ColMax, ColMin,
  RowCumsum, ColCumsum, RowTop, RowTopTags,
  Negate, Abs, Popcount, Floor, Round, Exp, Exp2, Log, Log2, Sin, Cos, Atan, Erf,
  Sqrt, Rsqrt, Tanh, Sigmoid, Relu, Gelu, Silu,
  Add, Subtract, Multiply, Divide, Min, Max, Less, LessEqual, Equal, NotEqual, Opaque,
  MultiplyLow, MultiplyHigh, AddHigh, ShiftRight, ShiftRightSigned, ShiftLeft, And, Or, Xor,
};
constexpr auto names_of(TileOp /*unused*/) {
  return name_list("load", "store", "for", "carry", "yield", "end",
                   "fill", "rows", "cols", "cast", "dot", "dot_scaled", "dot_sparse", "transpose", "select",
                   "unpack", "repeat", "deinterleave", "lookup",
                   "histogram", "bitcast", "view", "shuffle",
                   "row_sum", "row_max", "row_min", "col_sum", "col_max", "col_min",
                   "row_cumsum", "col_cumsum", "row_top", "row_top_tags",
                   "neg", "abs", "popcount", "floor", "round", "exp", "exp2", "log", "log2", "sin", "cos", "atan",
                   "erf", "sqrt", "rsqrt", "tanh", "sigmoid", "relu", "gelu", "silu",
                   "add", "sub", "mul", "div", "min", "max", "lt", "le", "eq", "ne", "opaque",
                   "mul_lo", "mul_hi", "add_hi", "shr", "sar", "shl", "and", "or", "xor");
}
// clang-format on

constexpr bool is_matmul(TileOp op) { return op >= TileOp::Dot && op <= TileOp::DotSparse; }
/// Operations written `op(TILE, INDEX, TYPE[ROWS, COLS])`.
constexpr bool is_reshaping(TileOp op) { return op >= TileOp::Unpack && op <= TileOp::Deinterleave; }
constexpr bool is_view(TileOp op) { return op == TileOp::View || op == TileOp::Shuffle; }
constexpr bool is_reduction(TileOp op) { return op >= TileOp::RowSum && op <= TileOp::ColMin; }
constexpr bool reduces_rows(TileOp op) { return op >= TileOp::RowSum && op <= TileOp::RowMin; }
constexpr bool is_scan(TileOp op) { return op == TileOp::RowCumsum || op == TileOp::ColCumsum; }
constexpr bool is_unary(TileOp op) { return op >= TileOp::Negate && op <= TileOp::Silu; }
constexpr bool is_binary(TileOp op) { return op >= TileOp::Add; }
/// Operations on the bits of integers, which floats do not have.
constexpr bool is_on_bits(TileOp op) { return op >= TileOp::MultiplyLow; }
constexpr bool is_mul_lo_or_hi(TileOp op) { return op == TileOp::MultiplyLow || op == TileOp::MultiplyHigh; }

/// How a view picks from the elements of its operands, laid end to end in row-major order. It reads like a
/// nest of loops from `start` on, the last axis fastest.
struct View {
  struct Axis {
    std::int64_t count;
    std::int64_t stride;
  };
  std::int64_t start = 0;
  std::vector<Axis> axes;
};

/// An offset that a tile adds along one axis of an access, such as a loaded page number. Time cannot depend
/// on data, so the access is timed with the offset `typical`.
struct Shift {
  std::size_t axis;
  ExprId typical;
};

/// One SSA instruction: value n of a grid is the result of its instruction n.
///
/// A loop is `Loop`, a `Carry` for each loop-carried value, the body, a `Yield` (carry, next value) for each,
/// and `End`. After the loop a carry holds its last value. An `if` is a loop with no index, run 0 or 1 times.
struct TileInstruction {
  TileOp op;
  std::vector<Operand> operands;
  TileType type;
  Access access;
  Grid::Axis counter{no_symbol, no_expr};
  std::string name;
  Location where;
  /// Marks a `Dot` written as `mma`: it keeps its accumulator's type, and must run on a matrix unit.
  bool is_native = false;
  View view;
  /// The last operands of a load or a store are a tile for each of its shifts, and then its masks.
  std::vector<Shift> shifts;
  std::size_t masks = 0;
  /// For an atomic store: how it combines its value with what memory holds.
  std::optional<TileOp> atomic;
  /// For a load: 0 if it is too poorly aligned for a SIMT core to copy it asynchronously.
  ExprId aligned = no_expr;
  /// For a load: whether a descriptor addresses it (TMA), so that threads keep no pointers for it.
  bool is_described = false;
  /// For a loop or a load: the depth of its pipeline on a SIMT core, in place of the knob `stages`.
  ExprId stages = no_expr;

  std::span<const Operand> mask_operands() const { return std::span(operands).last(masks); }
  std::span<const Operand> shift_operands() const {
    return std::span(operands).last(shifts.size() + masks).first(shifts.size());
  }
  /// The positions of a gather or a scatter.
  Operand gathered() const { return operands[op == TileOp::Store ? 1 : 0]; }
};

struct GridCode {
  Grid grid;
  std::vector<TileInstruction> code;
  /// Threads per block on a SIMT core, if the kernel fixes the number.
  ExprId threads = no_expr;
};

/// A kernel in the blocked IR: grids that run one after another. It is independent of any chip.
struct Kernel {
  Signature signature;
  std::vector<TypeParameter> type_parameters;
  /// One for each tensor of the signature.
  std::vector<TypeName> tensor_types;
  std::vector<double> literals;
  std::vector<GridCode> grids;

  /// An operand for a constant. Small whole numbers are immediates; others go into `literals`, once each.
  Operand constant(double value);
  /// The type that `name` stands for when the caller asks for `dtype`.
  ElementType resolve(TypeName name, ElementType dtype) const;
};

}  // namespace tcosim::kernel
