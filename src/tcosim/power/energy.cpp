#include "tcosim/power/energy.hpp"

namespace tcosim {

Joules energy_of(const Machine& machine, const Activity& activity, Seconds time) {
  const Energies& each = machine.energy;
  Joules energy = machine.idle_power * time + each.lane_op * activity.lane_ops +
                  each.scratchpad * activity.scratchpad + each.transfer * activity.transferred +
                  each.dram * activity.dram;
  for (const ElementType type : values_of<ElementType>())
    energy += each.mac[type] * activity.matrix_macs[type];
  return energy;
}

}  // namespace tcosim
