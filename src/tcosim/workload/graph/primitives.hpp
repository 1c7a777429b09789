#pragma once

#include <optional>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {

/// A primitive operator. `vectors` counts its broadcast rows of constants, which are not inputs in the graph.
Operator primitive(std::string name, Primitive kind, std::int64_t elements, std::int64_t vectors = 0);

/// The arithmetic instructions and special functions that a primitive costs per element.
ChainWork work_of(Primitive kind);

}  // namespace tcosim::workload
