#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tcosim/engine/libraries/collective.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/workload/graph/op_kinds.hpp"
#include "tcosim/workload/graph/value.hpp"
#include "tcosim/workload/graph/weight_format.hpp"

// The `workload` group turns a model file into a typed operator graph, and a workload's keys into a `Job`.
//
//   graph/        operators and their kinds (op_kinds.hpp); passes for fusion, sharding and gradients
//   layers/       transformers as lists of blocks (attention, MLA, MLP, MoE); block.hpp says how to add one
//   huggingface/  reads a `config.json` and its quantisation settings into a `Transformer`
//   onnx/         reads an ONNX file into a graph, with one rule for each ONNX operator
//   import/       `load_model`, which picks the importer; YAML networks and SCALE-Sim topologies
//   traces/       reads request traces for serving, from CSV or JSON lines
//   job/          the keys of a workload, and `load_job`, which checks them and reads the files they name
//
//   const Pass decode{.decodes = {32, 1, 1024}, .predictions = 32};  // 32 sequences with 1,024 of context.
//   OperatorGraph whole = logical_graph(transformer, decode);
//   OperatorGraph local = shard(whole, Mesh{.tensor = 8});  // What one chip runs, with its collectives.

namespace tcosim::workload {

/// Importers refuse a model with more parameters, so that counts stay exact.
inline constexpr double parameter_limit = 1e15;

/// The part of a transformer that an operator belongs to. Parts scale differently: `Attention` with the
/// context length, `Head` with the tokens predicted, `Experts` with the tokens of all ranks that share them,
/// and the others with the tokens in the batch. `Exchange` is the experts' dispatch and combine.
enum class Part : std::uint8_t { Layer, Attention, Experts, Exchange, Embedding, Head };
constexpr auto names_of(Part /*unused*/) {
  return name_list("layer", "attention", "experts", "exchange", "embedding", "head");
}

constexpr bool is_in_layers(Part part) { return part < Part::Embedding; }

/// Lets a collective run in pieces beside the nearest operator that multiplies, before or after it.
struct Overlap {
  enum class With : std::uint8_t { Nothing, Next, Previous };

  With with = With::Nothing;
  /// The most of its time that can be hidden; its first or its last piece cannot be.
  double share = 1;
};

/// One call of a kernel, or a collective.
struct Operator {
  std::string name;
  OpKind kind = OpKind::Wait;
  /// The kernel's size arguments. Those that depend on a logical axis are also in `splittable_sizes`.
  kernel::Sizes sizes;
  std::vector<std::pair<std::string, Extent>> splittable_sizes;
  /// Identical layers appear once in a graph. This is how many there are.
  std::int64_t count = 1;
  /// Calls per layer that reuse the same weights, such as the time steps of a recurrent layer.
  std::int64_t steps = 1;
  /// The useful multiply-adds of one call.
  double macs = 0;

  Value result;
  /// The weight matrix or embedding table, and the small parameters, such as biases and gains.
  Value weights{.role = ValueRole::Weight};
  Value vectors{.role = ValueRole::Weight};
  /// The per-request state that the operator reads, such as the KV cache.
  Value state{.role = ValueRole::State};
  /// Whether an earlier operator owns `weights`, as when the LM head is tied to the embedding.
  bool shares_weights = false;

  /// For each input in the graph, in order, the name of the kernel tensor that it binds to.
  std::vector<std::string> reads;
  /// The name of the kernel tensor that `weights` binds to; empty if there are no weights.
  std::string weight;
  /// The name of the size that scales with the batch; empty if none does.
  std::string batch_size;
  /// The storage format of the weights, if it differs from the compute type.
  std::optional<WeightFormat> format;
  /// The type to which the model's file quantises this matmul's input.
  std::optional<ElementType> quantised_input;
  /// Whether the workload keys `dtype` and `weights` leave this operator unquantised, as for a router.
  bool stays_unquantised = false;
  /// The operands' type, if it differs from the graph's.
  std::optional<ElementType> dtype;
  Part part = Part::Layer;
  /// Whether it is an MLP's matmul whose result goes to the activation.
  bool widens = false;
  /// Whether it needs nothing from the operators just before it, so that a second stream can run it beside
  /// them.
  bool is_side_branch = false;
  Overlap overlap;
  /// For a softmax of an exported model whose input has a causal mask: its window, or 0 if it has none.
  std::optional<std::int64_t> causal_window;
  /// The axis along which a collective runs.
  MeshAxis axis = MeshAxis::Tensor;

  // Extra data for the kinds that `OpTraits` does not fully describe.
  std::shared_ptr<const kernel::Kernel> kernel;
  std::optional<workload::Primitive> primitive;
  std::optional<engine::Collective> collective;

  const OpTraits& traits() const { return traits_of(kind); }
  /// The name of its kernel or its collective; empty for a wait.
  std::string_view kernel_name() const;
  const kernel::Kernel& resolved_kernel() const;

  double calls() const { return static_cast<double>(count) * static_cast<double>(steps); }
  /// The parameters that the operator owns in one layer, so not multiplied by `count`.
  std::int64_t parameters() const;
  /// Sets the parameter count, for importers that take it from the model file.
  void set_parameters(std::int64_t owned);

  /// The size named `key`, or `fallback` if the operator does not set it.
  std::int64_t size(std::string_view key, std::int64_t fallback = 0) const;
  Extent extent(std::string_view key, std::int64_t fallback = 0) const;
  void set_size(std::string_view key, const Extent& value);
  /// Gives it `factor` times as many samples.
  void scale_batch(std::int64_t factor);
  /// Computes the shapes and MACs from the sizes, using the kind's `OpTraits`.
  Operator& derive();
};

/// A model dimension that a mesh can split, such as a layer's attention heads.
struct LogicalAxis {
  MeshAxis mesh_axis;
  /// The dimension's size on the busiest chip of a mesh.
  std::function<std::int64_t(const Mesh&)> local;
};

/// A dataflow graph of operators, in topological order.
class OperatorGraph {
 public:
  using Id = std::size_t;
  /// Stands for an input that comes from outside the graph.
  static constexpr Id outside = static_cast<Id>(-1);

  Id add(Operator op, std::vector<Id> inputs = {});

  std::vector<Operator>& operators() { return operators_; }
  const std::vector<Operator>& operators() const { return operators_; }
  const std::vector<Id>& inputs(Id id) const { return inputs_[id]; }
  Extent add_axis(LogicalAxis axis);
  /// An axis that the tensor-parallel chips split evenly.
  Extent add_tensor_axis(std::int64_t whole);
  /// The logical axes. A sharded graph has none.
  const std::vector<LogicalAxis>& axes() const { return axes_; }

  /// A graph with the same logical axes, and no operators.
  OperatorGraph axes_only() const;

  /// For each operator, the last one that reads its result; itself if none does.
  std::vector<Id> last_readers() const;

  /// The peak number of elements in intermediate tensors that are live at once.
  double peak_live_elements() const;
  std::int64_t parameters() const;
  double macs() const;
  /// The same work on `factor` times as many samples.
  Feasible<OperatorGraph> batched(std::int64_t factor) const;

 private:
  std::vector<Operator> operators_;
  std::vector<std::vector<Id>> inputs_;
  std::vector<LogicalAxis> axes_;
};

}  // namespace tcosim::workload
