#pragma once

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::kernel {

/// The class of instruction with which this core does a vector operation on elements of `type`.
hardware::IssueClass issue_class(const hardware::Core& core, VectorOp op, ElementType type);

}  // namespace tcosim::kernel
