#pragma once

#include <memory>

#include "tcosim/hardware/chip/chip.hpp"

namespace tcosim::hardware {

class MaterialFiles;

/// One file, or one set of changes, on what it starts from.
struct ChipLayer {
  /// If it is a chip of the catalogue, that is all.
  std::string catalogue_name;
  Settings settings;
  std::shared_ptr<const ChipLayer> base;
  std::shared_ptr<const ChipLayer> constants_from;
};

/// A chip with its history: files that inherit through `base:`, then any changes.
struct ChipDescription {
  Chip chip;
  /// The names of its bases, oldest first, then its own.
  std::vector<std::string> lineage;
  /// Every setting, oldest first, with its source.
  Settings settings;
  std::shared_ptr<const ChipLayer> layers;
  /// What a file of another tool left unsaid, or said and was not followed.
  std::vector<std::string> assumptions;

  // The chip as it stood when each published figure was stated; null if none was.
  std::shared_ptr<const Chip> area_anchor;
  std::shared_ptr<const Chip> tdp_anchor;
  std::shared_ptr<const Chip> price_anchor;
  /// The chip as it stood when `dram.stacks` was stated; null if it was not.
  std::shared_ptr<const Chip> stacks_anchor;
  /// Shared by all that derive from one description.
  std::shared_ptr<MaterialFiles> material_files;
  /// The sizes for which `core.sync_cycles` and `on_chip.latency_cycles` were stated.
  Bytes timed_scratchpad;
  Bytes timed_on_chip;
  /// For each kind of work, the chip whose measurements its constants were fitted to; null if there is none.
  EnumArray<WorkKind, std::shared_ptr<const Chip>> measured_on;

  /// This chip with some keys changed.
  ChipDescription with(const Settings& changes) const;
};

/// Whether two chips agree in all the keys that `counts` picks.
bool agree(Chip one, Chip other, bool (*counts)(Affects));

ChipDescription load_chip(const Reference& reference);
ChipDescription parse_chip(const SourceFile& file);

}  // namespace tcosim::hardware
