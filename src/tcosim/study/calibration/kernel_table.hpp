#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/csv/csv.hpp"
#include "tcosim/system/network/collective.hpp"
#include "tcosim/workload/graph/graph.hpp"
#include "tcosim/workload/graph/numerics.hpp"

namespace tcosim::study {

/// One row of a table, as a call of a library kernel, a collective, a server under load, or a step of
/// training.
struct KernelCall {
  struct Operand {
    std::string tensor;
    double bytes;
    bool is_weight = false;
  };

  /// Operators of a model, whose kernels depend on how the chip takes their number formats.
  struct Layer {
    workload::OperatorGraph graph;
    workload::Numerics numerics;
  };

  hardware::WorkKind work;
  std::string chip;
  /// The name of the measurement set-up; empty for none.
  std::string source;
  ElementType dtype;
  /// A kernel of the catalogue, with its sizes and its useful multiply-adds.
  struct {
    std::string kernel;
    kernel::Sizes sizes;
    double macs = 0;
  } op;
  /// What sets the row apart from others of its work and type: a weight format, a phase, a direction, or two
  /// pools.
  std::string variant;
  /// If set, this runs, and `op` only describes it.
  std::shared_ptr<Layer> layer;
  kernel::Sizes pins;
  /// The inputs, then the result.
  std::vector<Operand> operands;
  std::optional<engine::Collective> collective;
  std::optional<std::int64_t> ranks_per_node;
  /// The keys of a workload that serves or trains, the model first.
  Settings keys;
  /// For such a row, a software that takes the place of the set-up's; empty for none.
  std::string software;
};

/// The suffix of the measured and predicted columns for this kind of work, and its unit in seconds or watts.
std::pair<std::string, double> column_of(hardware::WorkKind work);

/// Describes the call's work and sizes, without the chip.
std::string describe(const KernelCall& call);

/// A CSV table of GEMMs, attention, vector operators, convolutions, MoE layers, MLA, collectives, expert
/// exchange, serving or training. Its header determines which.
struct KernelTable {
  Csv csv;
  /// One for each row.
  std::vector<KernelCall> calls;
  /// One for each row, in seconds or watts, once `read_measured` has run.
  std::vector<double> measured;
  /// Likewise, the median TTFT, where a row of serving has one.
  std::vector<std::optional<double>> measured_ttft;
  /// Headings of the columns that this kind of table does not use.
  std::vector<std::string> unread;
};

/// Throws on an unknown header or a bad cell. It never reads the measured column.
/// It also takes results of `vllm bench serve`. `given` are added to every row as columns.
KernelTable parse_kernel_table(const SourceFile& file, const Settings& given = {});
KernelTable read_kernel_table(const InputPath& path, const Settings& given = {});
/// Fills in `measured`. Throws if the column is missing, or one of its cells is not a positive number.
void read_measured(KernelTable& table);

}  // namespace tcosim::study
