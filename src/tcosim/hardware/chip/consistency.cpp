#include "tcosim/hardware/chip/consistency.hpp"

#include <fmt/format.h>

namespace tcosim::hardware {

void check_parts(const ChipDescription& description) {
  const Chip& chip = description.chip;
  const Location where = description.settings.front().key_where;
  const auto refuse = [&](std::string_view path, const std::string& cause, std::string_view help) {
    const Setting* setting = find_setting(description.settings, path);
    throw InputError(setting != nullptr ? setting->key_where : where, cause, help);
  };
  const MemorySystem& memory = chip.memory;
  const auto require = [&](bool is_stated, std::string_view path) {
    if (!is_stated)
      refuse(fmt::format("{}.size", path.substr(0, path.find('.'))), fmt::format("missing {}", path),
             "docs/keys.md explains each key");
  };
  if (memory.has_dram()) {
    require(!chip.physical.dram_type.name.empty(), "dram.type");
    require(memory.dram().bandwidth.value > 0, "dram.bandwidth");
  } else if (memory.on_chip().size.value == 0) {
    refuse("dram.size", "a chip with no DRAM keeps its tensors in its on-chip memory, but this has none",
           "add 'on_chip.size'");
  }
  if (!memory.has_dram() && memory.dram().prefetch_buffer.value > 0)
    refuse("dram.prefetch_buffer", "a chip with no DRAM has no weights to fetch ahead", "set it to 0");
  if (memory.has_far_memory()) {
    require(!chip.physical.far_type.name.empty(), "far_memory.type");
    require(memory.far().bandwidth.value > 0, "far_memory.bandwidth");
  }
  if (chip.compute.has_mesh() && chip.compute.core.is_simt())
    refuse("core.style", "only systolic cores can have a mesh", "set 'mesh.bytes_per_cycle' to 0 first");
  if (chip.compute.has_mesh() && memory.has_dram() && memory.on_chip().size.value > 0)
    refuse("mesh.bytes_per_cycle", "beside DRAM, the cores of a mesh share no memory but their scratchpads",
           "set 'on_chip.size' to 0, and add that memory to 'core.scratchpad.size'");
  if (chip.physical.wafer_scale && chip.physical.dies > 1)
    refuse("wafer_scale", "a wafer-scale chip is one die", "set 'dies' to 1");
  const NetworkTier& links = chip.network.scale_up();
  if (links.topology != Topology::Torus) return;
  double chips = 1;
  for (std::int64_t axis = 0; axis < links.axes(); ++axis)
    chips *= links.sides.at(axis) > 0 ? static_cast<double>(links.sides.at(axis)) : HUGE_VAL;
  if (chips < static_cast<double>(chip.network.scale_up_domain()))
    refuse("links.sides.x",
           fmt::format("a torus with these sides on its {} axes has {} chips, but 'links.domain' is {}",
                       links.axes(), with_commas(chips), with_commas(chip.network.scale_up_domain())),
           "make them agree");
}

}  // namespace tcosim::hardware
