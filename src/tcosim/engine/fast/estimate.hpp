#pragma once

#include <cstdint>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/base/units.hpp"

namespace tcosim::engine {

/// Events on the whole chip.
struct Activity {
  /// Useful multiply-adds on the matrix units, by the type in which they ran.
  EnumArray<ElementType, double> matrix_macs;
  /// Useful multiply-adds of all matmuls, on the matrix units or on the lanes.
  double macs = 0;
  double issued_macs = 0;
  double lane_ops = 0;
  /// Element-wise multiply-adds, outside matmuls.
  double lane_macs = 0;
  Bytes scratchpad;
  /// Loaded and stored by the cores.
  Bytes transferred;
  Bytes dram;

  void add(const Activity& other, double times) {
    for (const ElementType type : values_of<ElementType>())
      matrix_macs[type] += other.matrix_macs[type] * times;
    macs += other.macs * times;
    issued_macs += other.issued_macs * times;
    lane_ops += other.lane_ops * times;
    lane_macs += other.lane_macs * times;
    scratchpad += other.scratchpad * times;
    transferred += other.transferred * times;
    dram += other.dram * times;
  }
};

/// The units that instructions queue for. Each core has its own share of DRAM's bandwidth.
enum class Unit : std::uint8_t { Matrix, Vector, Special, Load, Store, Dram };
constexpr auto names_of(Unit /*unused*/) {
  return name_list("matrix", "vector", "special", "load", "store", "dram");
}

/// What limits a kernel: the busiest unit; latency, if no unit is busy for most of the time; or launch
/// overhead. Between kernels, it may be the links to other chips, the host, or far memory. `Sram`
/// stands for `Dram` on a chip that has none.
enum class Bottleneck : std::uint8_t {
  Matrix,
  Vector,
  Special,
  Load,
  Store,
  Dram,
  Latency,
  Launch,
  Links,
  Host,
  Sram,
  FarMemory

};
constexpr auto names_of(Bottleneck /*unused*/) {
  return name_list("matrix", "vector", "special", "load", "store", "dram", "latency", "launch", "links",
                   "host", "sram", "far_memory");
}

struct Estimate {
  double cycles = 0;
  /// The part of `cycles` that launching takes.
  double launch_cycles = 0;
  int launches = 0;
  Hertz clock;
  Seconds time;
  /// Cycles for which the busiest core's units are in use.
  EnumArray<Unit, double> busy;
  Bottleneck bottleneck = Bottleneck::Latency;
  Activity activity;
  /// Whether extrapolation or averaging stood in for executing every step.
  bool approximate = false;
};

}  // namespace tcosim::engine
