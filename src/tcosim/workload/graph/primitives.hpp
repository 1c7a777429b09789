#pragma once

#include <optional>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {

/// `vectors` counts its operands that are short rows of constants, and so are not inputs in the graph.
Operator primitive(std::string name, Primitive kind, std::int64_t elements, std::int64_t vectors = 0);

/// The steps and special functions that it takes for each element.
ChainWork work_of(Primitive kind);

}  // namespace tcosim::workload
