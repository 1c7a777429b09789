#pragma once

#include "tcosim/kernel/triton/transfer.hpp"

namespace tcosim::kernel::ttir {

/// Declares the kernel's tensors, whose shapes follow from all of their transfers, and gives each transfer's
/// instruction its access. `values` are those of the sizes that the caller gave.
void declare_tensors(Builder& builder, const std::vector<Buffer>& buffers, std::vector<Transfer>& transfers,
                     const std::map<Poly, std::int64_t>& values);

/// Marks the loads that Triton cannot pipeline for some sizes. It may use sizes that nothing else does.
void mark_alignment(Builder& builder, const std::vector<Buffer>& buffers,
                    const std::vector<Transfer>& transfers);

}  // namespace tcosim::kernel::ttir
