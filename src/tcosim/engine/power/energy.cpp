#include "tcosim/engine/power/energy.hpp"

namespace tcosim::engine {

Joules energy_of(const hardware::Machine& machine, const Activity& activity, Seconds time, Hertz clock) {
  const hardware::Energies& each = machine.energy;
  Joules on_chip = machine.idle_power * time + each.lane_op * activity.lane_ops +
                   each.scratchpad * activity.scratchpad + each.transfer * activity.transferred;
  for (const ElementType type : values_of<ElementType>())
    on_chip += each.mac[type] * activity.matrix_macs[type];
  const double voltage = machine.voltage.at(clock) / machine.voltage.at(machine.chip.clock);
  return on_chip * (voltage * voltage) + each.dram * activity.dram;
}

Watts resting_power(const hardware::Machine& machine) {
  return machine.idle_power / std::max(1.0, machine.chip.standing_power);
}

}  // namespace tcosim::engine
