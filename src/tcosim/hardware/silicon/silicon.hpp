#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "tcosim/hardware/chip/description.hpp"
#include "tcosim/hardware/silicon/blocks.hpp"

namespace tcosim::hardware {

/// A modelled area or power: for this design, and for the real chip with a published figure (0 if none).
template <class Figure>
struct Modelled {
  Figure own;
  Figure anchor;

  /// Returns `published x own / anchor`, or `own` if nothing is published. `error` perturbs only the modelled
  /// part: it multiplies `own`, or is the exponent of `own / anchor`.
  Figure resolve(std::optional<Figure> published, double error = 1) const {
    if (!published) return own * error;
    return own == anchor ? *published : *published * std::pow(own / anchor, error);
  }
};

/// A chip's area, power and `Machine`, computed from its description. Published area and power anchor the
/// model: a design derived from a real chip gets `published x model(design) / model(real chip)`.
struct Silicon {
  explicit Silicon(const ChipDescription& description);

  /// The first physical limit that the chip breaks, if any. limits.cpp has them all.
  std::optional<Infeasible> violated_limit() const;

  Area one_die() const { return die_area / physical.dies; }
  /// Power with every unit at its peak at once, and no power cap.
  Watts peak_power() const;

  PhysicalDesign physical;
  Materials materials;
  BlockModel blocks;
  Modelled<Area> modelled_area;
  Modelled<Watts> modelled_tdp;
  /// The total over all dies.
  Area die_area;
  Machine machine;
};

/// The area that the package must carry: the dies, and any HBM stacks beside them.
Area package_area(Area dies, const MemoryBill& memory, const Materials& materials);

}  // namespace tcosim::hardware
