#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tcosim/engine/libraries/collective.hpp"
#include "tcosim/kernel/blocked/kernel.hpp"
#include "tcosim/kernel/expr/signature.hpp"
#include "tcosim/workload/graph/weight_format.hpp"

namespace tcosim::workload {

/// Importers refuse a model with more parameters, so that counts stay exact.
inline constexpr double parameter_limit = 1e15;

/// What an operator's time grows with, in a model that is made of layers.
enum class Part : std::uint8_t { Layer, Attention, Embedding, Head };
constexpr auto names_of(Part /*unused*/) { return name_list("layer", "attention", "embedding", "head"); }

/// One call of a kernel, or a collective.
struct Operator {
  std::string name;
  std::string kernel;
  kernel::Sizes sizes;
  /// Like layers appear once in a graph, and run this many times.
  std::int64_t count = 1;
  /// Each of those runs this often with the same weights, as in a recurrent layer.
  std::int64_t steps = 1;
  /// For one call. A table that two operators share belongs to the first.
  std::int64_t parameters = 0;
  double macs = 0;
  double output_elements = 0;

  /// The kernel's tensors that its inputs in the graph fill, in their order.
  std::vector<std::string> reads;
  /// The kernel's tensor that holds most of its parameters; empty if they are few.
  std::string weight;
  /// The size that grows with the batch; empty if none does.
  std::string batch_size;
  /// How its weights are stored; null for the type in which it runs.
  const WeightFormat* format = nullptr;
  /// The type to which the model's file quantises this matmul's input.
  std::optional<ElementType> quantised_input;
  /// Whether the keys `dtype` and `weights` leave its weights unquantised.
  bool stays_wide = false;
  /// The types of its operands and of its result, if they are not the graph's.
  std::optional<ElementType> dtype;
  std::optional<ElementType> result;
  Part part = Part::Layer;
  /// A user's kernel, in place of the catalogue's.
  std::shared_ptr<const kernel::Kernel> own_kernel;
  std::optional<engine::Collective> collective;
  /// Whether later operators go on while it runs, until one needs its result. Otherwise it holds up the
  /// stream.
  bool is_async = false;

  double calls() const { return static_cast<double>(count) * static_cast<double>(steps); }
  const kernel::Kernel& resolved_kernel() const;
  /// `fallback` if it does not state that size.
  std::int64_t size(std::string_view key, std::int64_t fallback = 0) const;
  void set_size(std::string_view key, std::int64_t value);
};

/// Operators, joined by the tensors that one makes and others read. Each comes after its inputs.
class OperatorGraph {
 public:
  using Id = std::size_t;
  /// Stands for an input that comes from outside the graph.
  static constexpr Id outside = static_cast<Id>(-1);

  Id add(Operator op, std::vector<Id> inputs = {});

  std::vector<Operator>& operators() { return operators_; }
  const std::vector<Operator>& operators() const { return operators_; }
  const std::vector<Id>& inputs(Id id) const { return inputs_[id]; }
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
};

}  // namespace tcosim::workload
