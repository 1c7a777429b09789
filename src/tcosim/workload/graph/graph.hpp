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

// The `workload` group turns a model's file into a typed graph of operators, and a study's keys into a `Job`.
//
//   OperatorGraph whole = logical_graph(transformer, pass);   // Or a network's, from ONNX or YAML.
//   OperatorGraph own = shard(whole, Mesh{.tensor = 8});      // What one chip runs, with its collectives.
//
// op_kinds.hpp has the table of operator kinds, sharding.hpp the pass, and layers/block.hpp the types of
// layer.

namespace tcosim::workload {

/// Importers refuse a model with more parameters, so that counts stay exact.
inline constexpr double parameter_limit = 1e15;

/// What an operator's time grows with, in a model that is made of layers.
enum class Part : std::uint8_t { Layer, Attention, Embedding, Head };
constexpr auto names_of(Part /*unused*/) { return name_list("layer", "attention", "embedding", "head"); }

/// One call of a kernel, or a collective.
struct Operator {
  std::string name;
  OpKind kind = OpKind::Wait;
  /// The kernel's sizes, and for those that grow with a logical axis, how they do.
  kernel::Sizes sizes;
  std::vector<std::pair<std::string, Extent>> splittable_sizes;
  /// Like layers appear once in a graph, and run this many times.
  std::int64_t count = 1;
  /// Each of those runs this often with the same weights, as in a recurrent layer.
  std::int64_t steps = 1;
  /// The useful multiply-adds of one call.
  double macs = 0;

  Value result;
  /// Its matrix or table, and its small parameters, such as biases and gains.
  Value weights{.role = ValueRole::Weight};
  Value vectors{.role = ValueRole::Weight};
  /// What it reads of the requests' state.
  Value state{.role = ValueRole::State};
  /// Whether `weights` belong to an earlier operator, as those of an output head that is tied to the
  /// embedding do.
  bool shares_weights = false;

  /// The kernel's tensors that its inputs in the graph fill, in their order.
  std::vector<std::string> reads;
  /// The kernel's tensor that `weights` fill; empty if it has none.
  std::string weight;
  /// The size that grows with the batch; empty if none does.
  std::string batch_size;
  /// How its weights are stored, if not in the type in which it runs.
  std::optional<WeightFormat> format;
  /// The type to which the model's file quantises this matmul's input.
  std::optional<ElementType> quantised_input;
  /// Whether the keys `dtype` and `weights` leave its weights unquantised.
  bool stays_wide = false;
  /// The type of its operands, if that is not the graph's.
  std::optional<ElementType> dtype;
  Part part = Part::Layer;
  /// Whether later operators go on while it runs, until one needs its result. Otherwise it holds up the
  /// stream.
  bool is_async = false;

  // What the kinds that the table does not describe need.
  std::shared_ptr<const kernel::Kernel> kernel;
  std::optional<workload::Primitive> primitive;
  std::optional<engine::Collective> collective;

  const OpTraits& traits() const { return traits_of(kind); }
  /// The name of its kernel or its collective; empty for a wait.
  std::string_view kernel_name() const;
  const kernel::Kernel& resolved_kernel() const;

  double calls() const { return static_cast<double>(count) * static_cast<double>(steps); }
  /// Those that it owns, for one of the like layers.
  std::int64_t parameters() const;
  /// For an importer, which counts the parameters in its file.
  void set_parameters(std::int64_t owned);

  /// `fallback` if it does not state that size.
  std::int64_t size(std::string_view key, std::int64_t fallback = 0) const;
  Extent extent(std::string_view key, std::int64_t fallback = 0) const;
  void set_size(std::string_view key, const Extent& value);
  /// Works out its shapes and its work from its sizes, by its kind's row of the table.
  Operator& derive();
};

/// Something that a mesh can split, such as a layer's attention heads.
struct LogicalAxis {
  MeshAxis mesh_axis;
  /// Its size on the busiest chip of a mesh.
  std::function<std::int64_t(const Mesh&)> local;
};

/// Operators, joined by the values that one makes and others read. Each comes after its inputs.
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
  /// None are left once the graph is sharded.
  const std::vector<LogicalAxis>& axes() const { return axes_; }

  /// For each operator, the last one that reads its result; itself if none does.
  std::vector<Id> last_readers() const;

  /// The most elements of intermediate tensors that are alive at once.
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
