#include "tcosim/engine/fast/core_pairs.hpp"

#include <algorithm>

namespace tcosim::engine {

bool moves_along(const kernel::Access& access, const kernel::Grid::Axis& axis,
                 const kernel::Evaluator& values) {
  const auto moves = [&](const auto& part) {
    return (values.indices_in(part.offset) & kernel::set_of(axis.index)) != 0;
  };
  return access.is_gather() || std::ranges::any_of(access.axes, moves) ||
         std::ranges::any_of(access.spans, moves);
}

void SharedOperands::find(const hardware::Core& core, const kernel::Launch& launch,
                          const kernel::Evaluator& values,
                          const std::array<std::int64_t, kernel::rank_limit>& counts) {
  is_shared_.clear();
  if (!core.is_simt() || core.simt().instruction.cores == 1) return;
  cores_ = static_cast<double>(core.simt().instruction.cores);
  is_factor_.assign(launch.values.size(), false);
  for (const kernel::Stream& stream : launch.streams)
    for (const kernel::Instruction& each : stream.code)
      if (each.opcode == kernel::Opcode::Matrix && !each.on_lanes)
        is_factor_[each.operands[0]] = is_factor_[each.operands[1]] = true;

  const auto for_each_common = [&](std::size_t axis, auto visit) {
    for (const kernel::Stream& stream : launch.streams)
      for (const kernel::Instruction& load : stream.code)
        if (load.opcode == kernel::Opcode::Load && is_factor_[load.result] &&
            !moves_along(load.access, launch.grid.axes[axis], values))
          visit(load.result);
  };
  double most = 0;
  for (std::size_t axis = 0; axis < launch.grid.axes.size(); ++axis) {
    if (counts[axis] < core.simt().instruction.cores) continue;
    double elements = 0;
    for_each_common(axis, [&](int id) {
      elements += static_cast<double>(values[launch.values[id].rows]) * values[launch.values[id].cols];
    });
    if (elements <= most) continue;
    most = elements;
    is_shared_.assign(launch.values.size(), false);
    for_each_common(axis, [&](int id) { is_shared_[id] = true; });
  }
}

}  // namespace tcosim::engine
