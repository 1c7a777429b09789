#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/base/units.hpp"
#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/support/config/keys.hpp"

// A chip as its YAML file describes it. `chip_keys` says what each member means.

namespace tcosim::hardware {

enum class CoreStyle : std::uint8_t { Systolic, Simt };
constexpr auto names_of(CoreStyle /*unused*/) { return name_list("systolic", "simt"); }

enum class Dataflow : std::uint8_t { WeightStationary, OutputStationary, InputStationary };
constexpr auto names_of(Dataflow /*unused*/) { return name_list("ws", "os", "is"); }

enum class OnChipKind : std::uint8_t { Cache, Common };
constexpr auto names_of(OnChipKind /*unused*/) { return name_list("cache", "common"); }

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

/// Kinds of work that are measured apart.
enum class WorkKind : std::uint8_t { Gemm, Prefill, Decode, Vector, Conv, Collective, Serving, Power };
constexpr auto names_of(WorkKind /*unused*/) {
  return name_list("gemm", "prefill", "decode", "vector", "conv", "collective", "serving", "power");
}

enum class Topology : std::uint8_t { Ring, Torus, Mesh, Switch };
constexpr auto names_of(Topology /*unused*/) { return name_list("ring", "torus", "mesh", "switch"); }

struct MatrixUnits {
  std::int64_t count = 0;
  std::int64_t rows = 1;
  std::int64_t cols = 1;
  EnumArray<ElementType, double> rate;
  double efficiency = 1;
  bool swap_operands = false;
  bool fp16_sums = false;

  Dataflow dataflow = Dataflow::WeightStationary;
  bool shadow_weights = false;
  bool overlapped_drain = false;
  bool partial_loads = false;
  bool whole_tiles = false;
  bool fixed_folds = false;
  bool narrows_results = false;
  double weight_rows_per_cycle = 1;
  double load_efficiency = 1;

  struct Instruction {
    std::int64_t m = 16;
    std::int64_t n = 8;
    std::int64_t k = 16;
    std::int64_t warps = 1;
    double latency = 32;
    bool asynchronous = false;

    bool operator==(const Instruction&) const = default;
  } instruction;

  bool supports(ElementType type) const { return count > 0 && rate[type] > 0; }
  /// Whether sums of one type leave the arrays as the other, with no instruction.
  bool narrows(ElementType from, ElementType to) const {
    return narrows_results && supports(to) && from == accumulator_of(to);
  }
  double cells() const { return static_cast<double>(count) * rows * cols; }

  bool operator==(const MatrixUnits&) const = default;
};

struct VectorUnit {
  std::int64_t lanes = 128;
  std::int64_t sublanes = 1;
  std::int64_t alus = 1;

  bool operator==(const VectorUnit&) const = default;
};

struct WarpResources {
  std::int64_t schedulers = 4;
  std::int64_t lanes = 32;
  std::int64_t warp_size = 32;
  std::int64_t max_warps = 64;
  std::int64_t max_blocks = 32;
  Bytes registers{0x1p18};
  std::int64_t registers_per_thread = 255;
  bool scalar_unit = true;
  std::int64_t slots = 1;
  EnumArray<IssueClass, Slot> slot;

  /// For which one full-rate instruction, or one VLIW word, holds a scheduler's lanes.
  double wave_cycles() const { return static_cast<double>(warp_size) / static_cast<double>(lanes); }

  bool operator==(const WarpResources&) const = default;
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
  Bytes granule{32};

  bool operator==(const Dma&) const = default;
};

struct Core {
  CoreStyle style = CoreStyle::Systolic;
  MatrixUnits matrix;
  VectorUnit vector;
  WarpResources simt;
  EnumArray<IssueClass, double> issue{{1, 1, 0, 1, 4, 0, 0, 8, 1, 4}};
  EnumArray<IssueClass, double> latency{{4, 4, 8, 4, 4, 4, 4, 20, 8, 24}};
  bool int_mul_adds = true;
  double lane_efficiency = 1;
  double emulated_fp64 = 0;
  Scratchpad scratchpad;
  Dma dma;
  double sync_cycles = 0;

  /// The cost of an instruction, or of what software does in its place; 0 if there is neither.
  double slots_of(IssueClass kind) const {
    return issue[kind] > 0 || kind != IssueClass::Fp64 ? issue[kind] : emulated_fp64;
  }
  /// The same in a long run of them alone, with the slots of a VLIW word that they must leave empty.
  double cost_of(IssueClass kind) const {
    const double taken = slots_of(kind);
    if (simt.slots == 1 || taken == 0) return taken;
    const auto all = static_cast<double>(simt.slots);
    const double open = simt.slot[kind] == Slot::Any ? all : simt.slot[kind] == Slot::Last ? 1 : all - 1;
    return taken > open ? all * std::ceil(taken / open) : all / std::floor(open / taken);
  }
  /// Whether a multiply-add of this class takes an addition of its own.
  bool adds_apart(IssueClass kind) const { return kind == IssueClass::IntMul && !int_mul_adds; }
  bool is_simt() const { return style == CoreStyle::Simt; }
  /// Results of full-rate vector instructions in one cycle.
  double lanes() const {
    return static_cast<double>(is_simt() ? simt.schedulers * simt.lanes * simt.slots
                                         : vector.lanes * vector.sublanes * vector.alus);
  }

  bool operator==(const Core&) const = default;
};

struct OnChipMemory {
  OnChipKind kind = OnChipKind::Cache;
  Bytes size;
  double usable = 0.75;
  double bytes_per_cycle_per_core = 64;
  double efficiency = 1;
  std::int64_t multicast = 1;
  double latency_cycles = 200;
  Bytes line{128};
  std::int64_t ways = 16;
  std::int64_t slices = 0;

  bool operator==(const OnChipMemory&) const = default;
};

struct Dram {
  Reference type;
  Bytes size;
  Bandwidth bandwidth;
  std::int64_t stacks = 0;
  double efficiency = 0.88;
  Seconds latency{450e-9};
  std::int64_t channels = 0;
  std::int64_t banks = 32;
  Bytes row{1024};
  Seconds row_cycle{45e-9};
  std::int64_t queue = 64;
};

struct Links {
  std::int64_t count = 0;
  Bandwidth bandwidth{50e9};
  double efficiency = 0.8;
  Seconds latency{1e-6};
  bool reduce_in_switch = false;
  Topology topology = Topology::Ring;
  std::int64_t domain = 0;
  std::int64_t wrap = 4;

  Bandwidth peak() const { return bandwidth * count; }
};

struct NetworkPort {
  Bandwidth bandwidth{25e9};
  double efficiency = 0.9;
  Seconds latency{5e-6};
};

struct Host {
  std::int64_t chips = 8;
  Dollars price{12'000};
  Watts power{800};
};

/// What a chip's file says of its software; zeros, and a gain below zero, where it says nothing.
struct Maturity {
  double shipped = 0;
  double share = 0;
  double gain = -1;
  double ceiling = 0;
};

enum class Payment : std::uint8_t { Built, Bought, Rented };
constexpr auto names_of(Payment /*unused*/) { return name_list("built", "bought", "rented"); }

struct Chip {
  std::int64_t version = 1;
  std::string name;
  std::string about;
  Reference process;
  Reference technology{"default"};
  Hertz clock;
  std::int64_t cores = 1;
  Core core;
  OnChipMemory on_chip;
  Dram dram;
  Links links;
  NetworkPort network;
  Seconds launch{2e-6};
  EnumArray<WorkKind, std::string> calibrated;
  Host host;
  std::int64_t dies = 1;
  std::int64_t spare_cores = 0;
  Maturity maturity;
  bool rent_reserved = false;

  // Zero where the description does not state them.
  double switching_energy = 0;
  double standing_power = 0;
  double dram_energy = 0;
  Area die_area;
  Watts tdp;
  Dollars price;
  Per<Dollars, Seconds> rent;
  std::int64_t volume = 0;
  Dollars nre;

  Payment payment() const {
    return price.value > 0 ? Payment::Bought : rent.value > 0 ? Payment::Rented : Payment::Built;
  }

  /// The most chips that links join.
  std::int64_t link_domain() const {
    return links.peak().value == 0 ? 1 : links.domain > 0 ? links.domain : host.chips;
  }

  /// What the shared on-chip memory sustains, over what DRAM does.
  double on_chip_speedup() const {
    return on_chip.bytes_per_cycle_per_core * on_chip.efficiency * cores * clock.value /
           (dram.bandwidth.value * dram.efficiency);
  }

  /// Multiply-adds a second on all matrix units.
  double peak_macs(ElementType type) const {
    return static_cast<double>(cores) * core.matrix.cells() * core.matrix.rate[type] * clock.value;
  }
};

Keys chip_keys(Chip& chip);

/// Whether this key can change how long a kernel takes.
bool bears_on_time(std::string_view path);

}  // namespace tcosim::hardware
