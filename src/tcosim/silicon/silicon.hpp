#pragma once

#include <optional>
#include <string>

#include "tcosim/arch/description.hpp"
#include "tcosim/silicon/blocks.hpp"

namespace tcosim {

/// A described chip, resolved. Published area and power anchor the model: a design derived from a real chip
/// gets `published x model(design) / model(real chip)`.
struct Silicon {
  explicit Silicon(const ChipDescription& description);

  /// The limit that keeps it from being built, with the numbers: the reticle, the top clock or the die's
  /// edge.
  std::optional<std::string> broken_limit() const;

  Area one_die() const { return die_area / machine.chip.dies; }

  Materials materials;
  BlockModel blocks;
  /// Of all its dies.
  Area die_area;
  Machine machine;
};

/// Whole dies on a 300 mm wafer, on average over placements, with a 5 mm rim and 0.2 mm scribe lines.
double dies_per_wafer(Area die);

/// The share of dies with no defect.
double die_yield(Area die, double defects_per_cm2, double clustering);

}  // namespace tcosim
