#pragma once

#include "tcosim/study/tco/build_cost.hpp"
#include "tcosim/study/tco/datacenter.hpp"
#include "tcosim/study/tco/fabric_parts.hpp"

namespace tcosim::study {

/// The inputs to one chip's cost. It owns copies of them all, so a caller can change one and recompute the
/// cost without modelling the chip's blocks again.
struct ChipCost {
  /// Throws `InputError` if the chip is neither bought, rented nor built.
  explicit ChipCost(const hardware::ChipDescription& description);
  ChipCost(const hardware::ChipDescription& description, const hardware::Silicon& silicon);

  hardware::Chip chip;
  BillOfMaterials parts;
  /// The parts of the chip for which the price or rent was stated, if they differ from `parts`.
  std::optional<BillOfMaterials> priced_parts;
  hardware::Modelled<Watts> modelled_tdp;
  /// Whether `volume` was stated for this design, rather than inherited from a catalogue chip.
  bool has_own_volume = false;
  /// The share of a usual board that it needs; less than 1 for a small chip.
  double board_share = 1;
  FabricParts fabric;

  const hardware::Technology& technology() const { return parts.materials.technology; }
  Watts tdp() const { return modelled_tdp.resolve(chip.physical.tdp, technology().error.power); }
  /// Its share of the host and of the scale-up switches.
  Watts shared_power() const;
  Watts system_tdp() const { return tdp() + shared_power(); }
  /// The cost of building `priced_parts`, if there are any.
  std::optional<Dollars> priced_build_cost() const;
  /// Whether the chip has yet to be designed, and its software written.
  bool is_new() const {
    return chip.commercial.payment() == hardware::Payment::Built && !chip.commercial.maturity.shipped;
  }
};

/// Says why the chip cannot be built, or why this datacenter cannot cool or power it.
[[nodiscard]] std::optional<Infeasible> check_ownable(const hardware::Silicon& silicon,
                                                      const ChipCost& chip_cost,
                                                      const Datacenter& datacenter);

}  // namespace tcosim::study
