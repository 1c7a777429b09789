#pragma once

#include <map>
#include <string>
#include <vector>

#include "tcosim/study/calibration/calibrate.hpp"

namespace tcosim::app {

/// The new content, by path, of each file that states one of these constants; only the values change.
/// Catalogue files are looked up from the working folder. Throws if a file lacks the value that was read.
std::map<std::string, std::string> with_fitted_values(std::vector<study::Constant> constants);

/// The line `base: ...` that names `chip` relative to the file `out`, or absolutely if `out` is empty.
std::string base_by_name(const std::string& chip, const std::string& out);

/// Likewise, the line `include: ...` for a software; empty if it has no name. Throws if it is the file `out`.
std::string include_by_name(const Reference& software, const std::string& out);

/// A `base:` block that inlines the chip and its ancestors, for a file that will overwrite one of them.
std::string base_in_full(const hardware::ChipDescription& chip);

/// Whether this text has only the lines that `calibrate --out` writes. Their values may have been edited.
bool has_only_fitted_lines(const std::string& text);

}  // namespace tcosim::app
