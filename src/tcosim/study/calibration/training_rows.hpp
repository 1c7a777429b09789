#pragma once

#include "tcosim/study/calibration/kernel_table.hpp"
#include "tcosim/study/calibration/table_cells.hpp"

namespace tcosim::study {

/// Reads a row's workload keys. Whatever it leaves empty, or has no column for, is searched.
void read_training(const Cells& cells, KernelCall& call);

}  // namespace tcosim::study
