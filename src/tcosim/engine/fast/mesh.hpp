#pragma once

#include "tcosim/engine/fast/concrete_launch.hpp"

namespace tcosim::engine {

/// Finds, for each of a launch's transfers, the cores that share it and the links of the mesh that it
/// crosses.
///
/// The blocks that run together form a rectangle of the grid, which is laid over the cores. A tile that
/// several of them want is read once and multicast: in a GEMM on 8 x 8 cores, each tile of one factor goes
/// along a row, and each of the other along a column. A tile on chip that only one block reads lies in that
/// block's core, since the kernel that wrote it sent it there.
void route_on_mesh(const kernel::Program& program, const hardware::Architecture& chip,
                   const kernel::Evaluator& values, ConcreteLaunch& bound);

}  // namespace tcosim::engine
