#pragma once

#include "tcosim/support/config/yaml.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::workload {

/// Reads one map of quantisation settings, in the words of whichever tool wrote it. `source` names it in
/// results, and `usual_method` holds if it names no method. Throws at a method or a value that is not
/// understood, and at an unknown key whose name shows that it would change the arithmetic.
Quantisation read_quantisation_method(const Node& config, const std::string& source,
                                      std::string_view usual_method);

}  // namespace tcosim::workload
