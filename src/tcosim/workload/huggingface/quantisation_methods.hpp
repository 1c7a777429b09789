#pragma once

#include "tcosim/support/config/yaml.hpp"
#include "tcosim/workload/huggingface/quantisation.hpp"

namespace tcosim::workload {

/// Reads one map of quantisation settings, in the schema of whichever tool wrote it. `source` names the map
/// in notes, and `usual_method` applies if it names no method. Throws for a method or value that is not
/// understood, and for an unknown key whose name suggests that it changes the arithmetic.
Quantisation read_quantisation_method(const Node& config, const std::string& source,
                                      std::string_view usual_method);

}  // namespace tcosim::workload
