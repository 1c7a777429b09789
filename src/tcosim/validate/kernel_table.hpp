#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tcosim/base/csv.hpp"
#include "tcosim/base/element_type.hpp"
#include "tcosim/workload/graph.hpp"

namespace tcosim {

/// One row of a table, as a call of a library kernel.
struct KernelCall {
  struct Operand {
    std::string tensor;
    double bytes;
    bool is_weight = false;
  };

  /// What its times are scored with: "gemm", "prefill", "decode" or "vector".
  std::string work;
  std::string chip;
  /// The measuring set-up; empty for none.
  std::string source;
  ElementType dtype;
  Operator op;
  Sizes pins;
  std::vector<Operand> operands;
};

/// A table of GEMMs, attention or vector operators; its header tells which.
struct KernelTable {
  Csv csv;
  /// One for each row.
  std::vector<KernelCall> calls;
};

/// Throws at an unknown header or a bad cell. It never reads a measured column.
KernelTable parse_kernel_table(const SourceFile& file);
KernelTable read_kernel_table(const std::filesystem::path& path);

}  // namespace tcosim
