#pragma once

#include "tcosim/engine/fast/estimate.hpp"
#include "tcosim/hardware/chip/machine.hpp"

namespace tcosim::engine {

enum class PowerComponent : std::uint8_t { Matrix, Vector, Scratchpad, Transfers, Dram, Standing };
constexpr auto names_of(PowerComponent /*unused*/) {
  return name_list("matrix units", "vector lanes", "scratchpads", "network and shared memory", "DRAM",
                   "leakage and clocks");
}

/// Event counts times their energies, at the nominal clock. Padding multiplies zeros, and costs only time.
EnumArray<PowerComponent, Joules> energy_by_component(const hardware::Machine& machine,
                                                      const Activity& activity, Seconds time);

/// The part of some work's energy that does not depend on how long it takes.
struct DynamicEnergy {
  /// At the chip's nominal voltage.
  Joules switching;
  /// The energy of DRAM and links, which the cores' voltage does not change.
  Joules fixed;
};

DynamicEnergy dynamic_energy(const hardware::Machine& machine, const Activity& activity);

/// Adds idle power for the whole time, and scales all but the fixed part by the square of the voltage that
/// `clock` needs.
Joules energy_of(const hardware::Machine& machine, const DynamicEnergy& dynamic, Seconds time, Hertz clock);

inline Joules energy_of(const hardware::Machine& machine, const Activity& activity, Seconds time,
                        Hertz clock) {
  return energy_of(machine, dynamic_energy(machine, activity), time, clock);
}

}  // namespace tcosim::engine
