#include "tcosim/workload/import/kernel_call.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/workload/graph/operators.hpp"

namespace tcosim::workload {
namespace {

constexpr double result_limit = 1e18;

/// Counts a kernel's MACs from its IR. With every knob at 1 no tile is padded, so every `dot` is useful work.
/// A loop whose trip count depends on an index counts with the mean of its shortest and longest.
double count_macs(const kernel::Kernel& kernel, kernel::Evaluator& values) {
  const auto trips = [&](kernel::Grid::Axis counter) {
    const auto [low, high] = values.range(counter.count);
    if (counter.index != kernel::no_symbol)
      values.set_index(counter.index, {0, std::max<std::int64_t>(high - 1, 0)});
    return (static_cast<double>(kernel::trips_of(counter, low)) + kernel::trips_of(counter, high)) / 2;
  };
  double macs = 0;
  for (const auto& [grid, code, threads] : kernel.grids) {
    if (grid.condition != kernel::no_expr && values[grid.condition] == 0) continue;
    std::vector<double> runs{1};
    for (const kernel::Grid::Axis axis : grid.axes) runs[0] *= trips(axis);
    for (const kernel::TileInstruction& each : code) {
      if (each.op == kernel::TileOp::Loop) runs.push_back(runs.back() * trips(each.counter));
      if (each.op == kernel::TileOp::End) runs.pop_back();
      if (kernel::is_matmul(each.op))
        macs += runs.back() * values[each.type.rows] * values[each.type.cols] *
                values[code[each.operands[0].payload()].type.cols];
    }
  }
  return macs;
}

/// Corrects what cannot be read from a catalogue kernel's IR alone.
void refine(Operator& op) {
  if (op.kind == OpKind::Conv) {
    const Operator built = convolution({}, op.sizes);
    op.kind = built.kind;
    op.sizes = built.sizes;
  } else if (op.traits().is_attention) {
    // The IR of these kernels also multiplies masked positions, which are not useful MACs.
    if (op.kind != OpKind::LatentAttention) op.macs = op.traits().macs(op);
    op.part = Part::Attention;
  } else if (op.kind == OpKind::DepthwiseConv) {
    op.macs = op.result.elements() * op.size("filter_h") * op.size("filter_w");
  } else if (op.kind == OpKind::Gather) {
    op.stays_unquantised = true;
  } else if (op.kind == OpKind::Elementwise && op.parameters() == 0) {
    op.reads.resize(op.size("inputs", 2));
  } else if (op.kind == OpKind::Chain && op.parameters() == 0) {
    op.reads = chain({}, 1, 1, {.inputs = std::min<std::int64_t>(op.size("inputs", 1), 1000)}).reads;
  }
}

}  // namespace

Operator call_of(const kernel::Kernel& kernel, bool is_users, const Settings& sizes,
                 const std::optional<std::vector<std::string>>& weights) {
  const kernel::Signature& signature = kernel.signature;
  kernel::SymbolValues symbols = signature.bind(sizes);
  Operator op{.kind = is_users ? OpKind::UserKernel : kind_of_kernel(signature.name)};
  for (const Setting& size : sizes) op.set_size(size.path, symbols[signature.find_symbol(size.path)]);
  for (std::size_t id = 0; id < symbols.size(); ++id)
    if (signature.symbols[id].kind == kernel::SymbolKind::Knob) symbols[id] = 1;
  kernel::Evaluator values;
  values.bind(signature.pool, symbols, signature.symbols_of(kernel::SymbolKind::Index));
  op.macs = count_macs(kernel, values);

  std::vector<std::string> held =
      weights.value_or(std::vector<std::string>{"filters", "table", "gain", "scale", "bias"});
  if (!weights && !is_users &&
      (op.kind == OpKind::Matmul || op.kind == OpKind::ScaledMatmul || op.kind == OpKind::GroupedMatmul))
    held.emplace_back("b");
  double parameters = 0;
  double largest = 0;
  double results = 0;
  for (const kernel::Tensor& tensor : signature.tensors) {
    double elements = 1;
    for (const kernel::ExprId side : tensor.shape) elements *= values[side];
    if (tensor.is_output()) results += elements;
    const kernel::SymbolId option = signature.find_symbol("with_" + tensor.name);
    if (!tensor.is_input() || (option != kernel::no_symbol && symbols[option] == 0)) continue;
    if (std::ranges::count(held, tensor.name) == 0) {
      op.reads.push_back(tensor.name);
      continue;
    }
    parameters += elements;
    if (tensor.shape.size() > 1 && elements > largest) {
      largest = elements;
      op.weight = tensor.name;
    }
  }
  if (parameters > parameter_limit)
    throw InputError({}, fmt::format("it is over the limit of {:g} parameters", parameter_limit));
  if (results > result_limit)
    throw InputError({}, fmt::format("its result is over the limit of {:g} elements", result_limit));
  op.traits().set_shapes(op);
  // A kernel may have further results, such as attention's log-sum-exp.
  if (op.result.elements() != results) op.result.shape = {std::llround(results)};
  op.set_parameters(std::llround(parameters));
  if (!is_users) refine(op);
  return op;
}

}  // namespace tcosim::workload
