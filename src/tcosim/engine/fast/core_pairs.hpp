#pragma once

#include <array>
#include <vector>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {

/// Two-core MMA. Neighbouring blocks of a GEMM want the same tile of one operand. Where cores share an
/// instruction, each loads, holds and reads only its part of that tile.
///
/// Example: two blocks of 128 x 256 make one instruction of 256 x 256, and each core reads 128 rows and 128
/// columns.
class SharedOperands {
 public:
  /// Groups the cores along the grid axis on which they share most. `counts` are the blocks along each axis.
  void find(const hardware::Core& core, const kernel::Launch& launch, const kernel::Evaluator& values,
            const std::array<std::int64_t, kernel::rank_limit>& counts);

  /// The cores among which a value of the launch is divided.
  double cores_of(int value) const { return !is_shared_.empty() && is_shared_[value] ? cores_ : 1; }

 private:
  std::vector<bool> is_shared_;
  std::vector<bool> is_factor_;
  double cores_ = 1;
};

/// Whether blocks that differ along this axis of the grid access different addresses.
bool moves_along(const kernel::Access& access, const kernel::Grid::Axis& axis,
                 const kernel::Evaluator& values);

}  // namespace tcosim::engine
