#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim {

/// The class of instruction with which this core does a vector operation on elements of `type`.
IssueClass issue_class(const Core& core, VectorOp op, ElementType type);

}  // namespace tcosim
