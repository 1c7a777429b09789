#pragma once

#include "tcosim/study/calibration/kernel_table.hpp"
#include "tcosim/study/calibration/table_cells.hpp"

// Rows that time a part of a model's layer. They become the operators that a model's graph has there.

namespace tcosim::study {

/// Makes a GEMM's row one with quantised weights, if its column `weights` says so.
void read_gemm_weights(const Cells& cells, KernelCall& call);
void read_moe(const Cells& cells, KernelCall& call);
void read_mla(const Cells& cells, KernelCall& call);
void read_exchange(const Cells& cells, KernelCall& call);

}  // namespace tcosim::study
