#pragma once

#include <map>
#include <string>
#include <vector>

#include "tcosim/validate/calibrate.hpp"

namespace tcosim {

/// The bytes of each file that states one of these constants, with only their values changed. A file of the
/// catalogue is looked for from the working folder. Throws if a file does not hold the value that was read.
std::map<std::string, std::string> with_fitted_values(std::vector<Constant> constants);

/// What `base:` must say for `chip` in the file `out`, or with no `out`, in a file anywhere. Throws if `out`
/// is that chip's own file.
std::string base_from(const std::string& chip, const std::string& out);

}  // namespace tcosim
