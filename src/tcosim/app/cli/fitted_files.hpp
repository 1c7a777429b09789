#pragma once

#include <map>
#include <string>
#include <vector>

#include "tcosim/study/calibration/calibrate.hpp"

namespace tcosim::app {

/// The bytes of each file that states one of these constants, with only their values changed. A file of the
/// catalogue is looked for from the working folder. Throws if a file does not hold the value that was read.
std::map<std::string, std::string> with_fitted_values(std::vector<study::Constant> constants);

/// The line `base: ...` that names `chip` from the file `out`, or with no `out`, from a file anywhere.
std::string base_by_name(const std::string& chip, const std::string& out);

/// The lines `base: ...` that spell out the chip and its ancestors, for a file that replaces one of them.
std::string base_in_full(const hardware::ChipDescription& chip);

/// Whether this text has only the lines that `calibrate --out` writes. Their values may still be edited.
bool has_only_fitted_lines(const std::string& text);

}  // namespace tcosim::app
