#pragma once

#include "tcosim/study/calibration/kernel_table.hpp"
#include "tcosim/study/calibration/table_cells.hpp"

namespace tcosim::study {

/// Reads a row's workload keys. With no column for them, a row has one chip, one stage, no expert
/// parallelism, and tensor parallelism over all its chips. An empty cell in such a column is searched.
void read_serving(const Cells& cells, KernelCall& call);

/// A table of serving with a row for each result of `vllm bench serve` in a file. Such a result does not
/// record its chip or plan, so those columns come from its `--metadata`, or from `given`.
Csv bench_table(const SourceFile& file, const Settings& given);

/// Adds each setting to a table as a column with that value in every row. Throws if the table has the column.
void add_columns(Csv& table, const Settings& given);

}  // namespace tcosim::study
