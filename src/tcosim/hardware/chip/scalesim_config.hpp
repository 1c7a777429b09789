#pragma once

#include <string>
#include <vector>

#include "tcosim/support/config/setting.hpp"

namespace tcosim::hardware {

/// Another tool's configuration as chip settings, with notes on what had to be assumed.
struct Translation {
  Settings settings;
  std::vector<std::string> assumptions;
};

/// Recognises the extension `.cfg`, or the `[architecture_presets]` section that every version has.
bool is_scalesim_config(const SourceFile& file);

/// Reads a `.cfg` of SCALE-Sim 1, 2 or 3. docs/scalesim.md describes the chip that it becomes.
Translation translate_scalesim_config(const SourceFile& file);

}  // namespace tcosim::hardware
