#include "tcosim/engine/power/energy.hpp"

namespace tcosim::engine {

EnumArray<PowerComponent, Joules> energy_by_component(const hardware::Machine& machine,
                                                      const Activity& activity, Seconds time) {
  const hardware::Energies& each = machine.energy;
  Joules matrix;
  for (const ElementType type : values_of<ElementType>())
    matrix += each.mac[type] * activity.matrix_macs[type];
  return {{matrix, each.lane_op * activity.lane_ops, each.scratchpad * activity.scratchpad,
           each.transfer * activity.transferred, each.dram * activity.dram, machine.static_power * time}};
}

DynamicEnergy dynamic_energy(const hardware::Machine& machine, const Activity& activity) {
  const EnumArray<PowerComponent, Joules> parts = energy_by_component(machine, activity, {});
  DynamicEnergy energy;
  for (const PowerComponent part : values_of<PowerComponent>())
    (part == PowerComponent::Dram ? energy.fixed : energy.switching) += parts[part];
  return energy;
}

Joules energy_of(const hardware::Machine& machine, const DynamicEnergy& dynamic, Seconds time, Hertz clock) {
  const double voltage = machine.voltage.at(clock) / machine.voltage.at(machine.chip.compute.clock);
  return (dynamic.switching + machine.static_power * time) * (voltage * voltage) + dynamic.fixed;
}

}  // namespace tcosim::engine
