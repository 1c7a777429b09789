#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "tcosim/hardware/chip/description.hpp"
#include "tcosim/hardware/silicon/blocks.hpp"

namespace tcosim::hardware {

/// A sum of blocks, and the same sum for the real chip whose figure is published; zero if none is.
template <class Figure>
struct Modelled {
  Figure own;
  Figure anchor;

  /// `published x own / anchor`, or else the sum itself. `error` scales what rests on the model alone: the
  /// sum, or the logarithm of its ratio to the anchor's.
  Figure resolve(std::optional<Figure> published, double error = 1) const {
    if (!published) return own * error;
    return own == anchor ? *published : *published * std::pow(own / anchor, error);
  }
};

/// A described chip, resolved. Published area and power anchor the model: a design derived from a real chip
/// gets `published x model(design) / model(real chip)`.
struct Silicon {
  explicit Silicon(const ChipDescription& description);

  /// The limit that keeps it from being built, with the numbers: the reticle, the top clock, the TDP, the
  /// die's edge or the package.
  std::optional<Infeasible> broken_limit() const;

  Area one_die() const { return die_area / physical.dies; }
  /// With every unit at its peak at once, and no cap on the power.
  Watts peak_power() const;

  PhysicalDesign physical;
  Materials materials;
  BlockModel blocks;
  Modelled<Area> modelled_area;
  Modelled<Watts> modelled_tdp;
  /// Of all its dies.
  Area die_area;
  Machine machine;
};

/// What a package carries: the dies, and memory that is stacked beside them.
Area carried_area(Area dies, const MemoryBill& memory, const Materials& materials);

}  // namespace tcosim::hardware
