#pragma once

#include <string>
#include <vector>

#include "tcosim/support/config/setting.hpp"

namespace tcosim::hardware {

/// Another tool's file, as keys of a chip.
struct Translation {
  Settings settings;
  std::vector<std::string> assumptions;
};

/// Judges by the extension, or by the section that every version has.
bool is_scalesim_config(const SourceFile& file);

/// Reads a `.cfg` of SCALE-Sim 1, 2 or 3. docs/scalesim.md describes the chip that it becomes.
Translation translate_scalesim_config(const SourceFile& file);

}  // namespace tcosim::hardware
