#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/base/units.hpp"

// The cores of a chip. chip_keys.cpp documents each member.

namespace tcosim::hardware {

enum class CoreStyle : std::uint8_t { Systolic, Simt };
constexpr auto names_of(CoreStyle /*unused*/) { return name_list("systolic", "simt"); }

/// The family of instruction sets, which decides whose libraries run on a SIMT core.
enum class Isa : std::uint8_t { Ptx, Amdgpu };
constexpr auto names_of(Isa /*unused*/) { return name_list("ptx", "amdgpu"); }

enum class Dataflow : std::uint8_t { WeightStationary, OutputStationary, InputStationary };
constexpr auto names_of(Dataflow /*unused*/) { return name_list("ws", "os", "is"); }

enum class IssueClass : std::uint8_t {
  Fp32,
  Fp16,
  Fp64,
  IntAdd,
  IntMul,
  IntMulHigh,
  Int24Mul,
  Special,
  Convert,
  Shuffle
};
constexpr auto names_of(IssueClass /*unused*/) {
  return name_list("fp32", "fp16", "fp64", "int_add", "int_mul", "int_mul_high", "int24_mul", "special",
                   "convert", "shuffle");
}

/// Where in a VLIW word an instruction may go.
enum class Slot : std::uint8_t { Any, Last, NotLast };
constexpr auto names_of(Slot /*unused*/) { return name_list("any", "last", "not_last"); }

/// Systolic arrays or tensor cores.
struct MatrixUnits {
  std::int64_t count = 0;
  std::int64_t rows = 1;
  std::int64_t cols = 1;
  EnumArray<ElementType, double> rate;
  double efficiency = 1;
  bool swap_operands = false;
  bool fp16_sums = false;
  bool sparse = false;
  double sparse_efficiency = 0.65;
  std::int64_t least_scale_block = 16;

  bool supports(ElementType type) const { return count > 0 && rate[type] > 0; }
  /// Whether the units apply block scales themselves. Those with fp4 or fp6 do, since neither works without.
  bool scales_blocks() const { return supports(ElementType::Fp4) || supports(ElementType::Fp6); }
  /// Multiply-add cells in all the units.
  double cells() const { return static_cast<double>(count) * rows * cols; }
  bool operator==(const MatrixUnits&) const = default;
};

struct VectorUnit {
  std::int64_t lanes = 128;
  std::int64_t sublanes = 1;
  std::int64_t alus = 1;

  bool operator==(const VectorUnit&) const = default;
};

/// Parameters specific to a TPU-style core: systolic arrays beside a vector unit.
struct SystolicCore {
  Dataflow dataflow = Dataflow::WeightStationary;
  bool shadow_weights = false;
  bool overlapped_drain = false;
  bool partial_loads = false;
  bool whole_tiles = false;
  bool fixed_folds = false;
  bool narrows_results = false;
  double weight_rows_per_cycle = 1;
  double load_efficiency = 1;
  VectorUnit vector;

  bool operator==(const SystolicCore&) const = default;
};

/// The bits that an element takes in a matrix instruction, which pads fp6 to a byte.
constexpr int operand_bits(ElementType type) { return type == ElementType::Fp6 ? 8 : bits_of(type); }

/// The smallest instruction of a tensor core, such as `mma` or `wgmma`.
struct MatrixInstruction {
  std::int64_t m = 16;
  std::int64_t n = 8;
  std::int64_t k = 16;
  std::int64_t warps = 1;
  std::int64_t cores = 1;
  double latency = 32;
  bool asynchronous = false;

  std::int64_t depth_in(ElementType type) const {
    return (k * 16 + operand_bits(type) - 1) / operand_bits(type);
  }
  bool operator==(const MatrixInstruction&) const = default;
};

/// Parameters specific to a GPU-style (SIMT) core, such as an SM.
struct SimtCore {
  std::int64_t schedulers = 4;
  std::int64_t lanes = 32;
  std::int64_t warp_size = 32;
  std::int64_t max_warps = 64;
  std::int64_t max_blocks = 32;
  Bytes registers{0x1p18};
  std::int64_t registers_per_thread = 255;
  Bytes tensor_memory;
  bool loads_through_registers = false;
  Isa isa = Isa::Ptx;
  bool scalar_unit = true;
  std::int64_t slots = 1;
  EnumArray<IssueClass, Slot> slot;
  MatrixInstruction instruction;

  /// The cycles for which one full-rate instruction, or one VLIW word, holds a scheduler's lanes.
  double warp_issue_cycles() const { return static_cast<double>(warp_size) / static_cast<double>(lanes); }

  bool operator==(const SimtCore&) const = default;
};

struct Scratchpad {
  Bytes size;
  double bytes_per_cycle = 0;
  std::int64_t banks = 32;

  bool operator==(const Scratchpad&) const = default;
};

struct Dma {
  double load_bytes_per_cycle = 0;
  double store_bytes_per_cycle = 0;
  double load_efficiency = 1;
  double store_efficiency = 1;
  double setup_cycles = 0;
  double gather_cycles = 8;
  Bytes granule{32};

  bool operator==(const Dma&) const = default;
};

struct Core {
  /// In the order of `CoreStyle`.
  std::variant<SystolicCore, SimtCore> variant;
  MatrixUnits matrix;
  EnumArray<IssueClass, double> issue{{1, 1, 0, 1, 4, 0, 0, 8, 1, 4}};
  EnumArray<IssueClass, double> latency{{4, 4, 8, 4, 4, 4, 4, 20, 8, 24}};
  bool int_mul_adds = true;
  double lane_efficiency = 1;
  double emulated_fp64 = 0;
  double emulated_fp16_convert = 0;
  Scratchpad scratchpad;
  Dma dma;
  double sync_cycles = 0;

  CoreStyle style() const { return static_cast<CoreStyle>(variant.index()); }
  bool is_simt() const { return style() == CoreStyle::Simt; }
  // Each accessor throws if the core has the other style.
  const SimtCore& simt() const { return std::get<SimtCore>(variant); }
  const SystolicCore& systolic() const { return std::get<SystolicCore>(variant); }

  /// Instructions in one VLIW word; 1 if the core is not VLIW.
  std::int64_t vliw_slots() const { return is_simt() ? simt().slots : 1; }
  /// Whether index arithmetic runs beside the vector lanes, and not on them.
  bool has_scalar_unit() const { return !is_simt() || simt().scalar_unit; }
  bool has_async_tensor_cores() const { return is_simt() && simt().instruction.asynchronous; }
  bool has_tensor_memory() const { return is_simt() && simt().tensor_memory.value > 0; }
  bool fetches_whole_tiles() const { return !is_simt() && systolic().whole_tiles; }
  /// Whether the systolic arrays convert accumulators of type `from` to `to` as they drain, at no extra cost.
  bool narrows(ElementType from, ElementType to) const {
    return !is_simt() && systolic().narrows_results && matrix.supports(to) && from == accumulator_of(to);
  }

  /// The issue slots that one instruction takes, or the software that emulates it; 0 if there is neither.
  double slots_of(IssueClass kind) const {
    return issue[kind] > 0 || kind != IssueClass::Fp64 ? issue[kind] : emulated_fp64;
  }
  /// Steady-state issue slots per instruction in a run of only this class: `slots_of`, plus the slots of each
  /// VLIW word that must stay empty.
  double cost_of(IssueClass kind) const {
    const double taken = slots_of(kind);
    if (vliw_slots() == 1 || taken == 0) return taken;
    const auto all = static_cast<double>(vliw_slots());
    const Slot slot = simt().slot[kind];
    const double open = slot == Slot::Any ? all : slot == Slot::Last ? 1 : all - 1;
    return taken > open ? all * std::ceil(taken / open) : all / std::floor(open / taken);
  }
  /// Whether a multiply-add of this class needs a separate add instruction.
  bool needs_separate_add(IssueClass kind) const { return kind == IssueClass::IntMul && !int_mul_adds; }
  /// The core's vector throughput: results per cycle of full-rate instructions.
  double lanes() const {
    if (is_simt()) return static_cast<double>(simt().schedulers * simt().lanes * simt().slots);
    const VectorUnit& vector = systolic().vector;
    return static_cast<double>(vector.lanes * vector.sublanes * vector.alus);
  }
  bool operator==(const Core&) const = default;
};

/// A two-dimensional mesh that joins the cores, in place of a crossbar. A width of 0 means none.
struct CoreMesh {
  /// Those that leave each core.
  static constexpr double links = 4;

  double bytes_per_cycle = 0;
  double hop_cycles = 5;

  bool operator==(const CoreMesh&) const = default;
};

struct Microarchitecture {
  Hertz clock;
  /// The fixed time of a kernel launch.
  Seconds launch{2e-6};
  std::int64_t cores = 1;
  Core core;
  CoreMesh mesh;

  bool has_mesh() const { return mesh.bytes_per_cycle > 0 && cores > 1; }
  /// The cores along one side of the mesh, which is taken to be square.
  double mesh_side() const { return std::sqrt(static_cast<double>(cores)); }
  /// The mean distance between two cores is a third of each side.
  double mean_hops() const { return 2 * mesh_side() / 3; }

  /// Peak MACs per second of all the chip's matrix units.
  double peak_macs(ElementType type) const {
    return static_cast<double>(cores) * core.matrix.cells() * core.matrix.rate[type] * clock.value;
  }
  /// Peak MACs per second of all the chip's vector lanes.
  double peak_lane_macs() const { return static_cast<double>(cores) * core.lanes() * clock.value; }
  bool operator==(const Microarchitecture&) const = default;
};

}  // namespace tcosim::hardware
