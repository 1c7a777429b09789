#include "tcosim/study/definition/constraints.hpp"

#include <fmt/format.h>

#include "tcosim/study/tco/ownership.hpp"

namespace tcosim::study {

std::optional<Infeasible> Constraints::check(const hardware::Silicon& silicon, const ChipCost& chip_cost,
                                             const Datacenter& datacenter) const {
  std::optional<Infeasible> broken;
  const auto hold = [&](std::string_view what, auto own, auto most, std::string_view unit) {
    if (broken || !most || own <= *most) return;
    broken = {Obstacle::Constraint,
              fmt::format("its {} of {} is over the study's limit of {}", what,
                          format_quantity(own.value, unit, 5), format_quantity(most->value, unit)),
              own / *most};
  };
  hold("die area", silicon.die_area, die_area, "mm2");
  hold("TDP", chip_cost.tdp(), tdp, "W");
  if (!build_cost && !capex) return broken;
  const Ownership own = cost_to_own(chip_cost, datacenter, usual_usage(chip_cost, datacenter));
  hold("build cost", own.build.total(), build_cost, "USD");
  hold("CapEx", own.capex, capex, "USD");
  return broken;
}

Keys constraint_keys(Constraints& constraints) {
  Keys keys;
  keys.add("die_area", constraints.die_area, "mm2", "The most for all of a chip's dies.").positive();
  keys.add("tdp", constraints.tdp, "W", "The highest TDP of a chip.").positive();
  keys.add("build_cost", constraints.build_cost, "USD",
           "The most for a chip's silicon, memory, package and test.")
      .positive();
  keys.add("capex", constraints.capex, "USD", "The most for one chip, as `tcosim cost` gives it.").positive();
  return keys;
}

}  // namespace tcosim::study
