#pragma once

#include <memory>

#include "tcosim/hardware/chip/chip.hpp"

namespace tcosim::hardware {

class MaterialFiles;

/// One step of a chip's inheritance chain: a file or a set of overrides, on top of its base.
struct ChipLayer {
  /// Set for a catalogue chip, in which case the other members are empty.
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
  /// Notes from importing another tool's file (SCALE-Sim): values assumed, and options ignored.
  std::vector<std::string> assumptions;

  // Anchors: snapshots of the chip at the layer that stated each published figure, or null if none did. A
  // derived design scales the figure by model(design) / model(anchor).
  std::shared_ptr<const Chip> area_anchor;
  std::shared_ptr<const Chip> tdp_anchor;
  std::shared_ptr<const Chip> price_anchor;
  /// The snapshot at the layer that stated `dram.stacks`, or null.
  std::shared_ptr<const Chip> stacks_anchor;
  /// Cache of parsed process, memory and technology files, shared by all descriptions derived from one.
  std::shared_ptr<MaterialFiles> material_files;
  /// The SRAM sizes at which `core.sync_cycles` and `on_chip.latency_cycles` were stated. `Silicon` adjusts
  /// both latencies if the sizes have changed.
  Bytes scratchpad_size_anchor;
  Bytes on_chip_size_anchor;
  /// For each kind of work, the chip on which this one's constants were calibrated, or null.
  EnumArray<WorkKind, std::shared_ptr<const Chip>> measured_on;

  /// This chip with some keys changed.
  ChipDescription with(const Settings& changes) const;
  /// A chip that can only be rented, at what it costs its owner to build. Any other stays as it is.
  ChipDescription as_built() const;
};

/// Whether two chips have equal values for every key whose `Affects` passes the filter `counts`.
bool agree(Chip one, Chip other, bool (*counts)(Affects));

ChipDescription load_chip(const Reference& reference);
ChipDescription parse_chip(const SourceFile& file);

}  // namespace tcosim::hardware
