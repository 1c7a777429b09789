#include "tcosim/engine/fast/mesh.hpp"

#include <algorithm>
#include <cmath>

#include "tcosim/engine/fast/core_pairs.hpp"

namespace tcosim::engine {

void route_on_mesh(const kernel::Program& program, const hardware::Architecture& chip,
                   const kernel::Evaluator& values, ConcreteLaunch& bound) {
  const std::vector<kernel::Grid::Axis>& grid = bound.launch->grid.axes;
  const std::size_t last = grid.size() - 1;
  std::array<double, kernel::rank_limit> together{};
  auto left = static_cast<double>(chip.compute.cores);
  const auto take = [&](std::size_t axis, double most) {
    left /= together.at(axis) = std::clamp<double>(most, 1, bound.counts.at(axis));
  };
  // The last axis takes one side of the mesh, and more if the axis before is too short for the other.
  take(last, last == 0 ? left : std::max(chip.compute.mesh_side(), left / bound.counts.at(last - 1)));
  for (std::size_t axis = last; axis-- > 0;) take(axis, left);

  for (Transfer& transfer : bound.transfers) {
    transfer.sharers = 1;
    for (std::size_t axis = 0; axis < grid.size() && !transfer.is_store; ++axis)
      if (!moves_along(*transfer.access, grid[axis], values)) transfer.sharers *= together.at(axis);
    const bool is_on_chip =
        chip.memory.dram().is_sram ||
        program.storage[transfer.access->tensor].place.placement == kernel::Placement::OnChip;
    const bool is_local =
        is_on_chip && !transfer.is_store && transfer.sharers == 1 && !transfer.access->is_gather();
    transfer.mesh_hops = is_local ? 0 : (chip.compute.mean_hops() + transfer.sharers - 1) / transfer.sharers;
  }
}

}  // namespace tcosim::engine
