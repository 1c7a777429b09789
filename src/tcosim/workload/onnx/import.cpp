#include "tcosim/workload/onnx/import.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "tcosim/workload/graph/fuse.hpp"
#include "tcosim/workload/layers/traced_decoder.hpp"
#include "tcosim/workload/onnx/inputs.hpp"
#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload {
namespace onnx {
namespace {

std::string full_name(const GraphNode& node) {
  return node.domain.empty() ? node.type : node.domain + "." + node.type;
}

const Rules::mapped_type* find_rule(const GraphNode& node) {
  static const Rules rules = [] {
    Rules all;
    for (const auto part :
         {layout_rules, pointwise_rules, row_rules, matmul_rules, attention_rules, window_rules})
      all.merge(part());
    return all;
  }();
  // These mean the same in whichever domain a tool defines them.
  static const std::set<std::string_view> common{"BiasGelu",       "DequantizeLinear", "FastGelu", "Gelu",
                                                 "QuantizeLinear", "QuickGelu",        "Silu",     "Swish"};
  const auto found = rules.find(common.contains(node.type) ? node.type : full_name(node));
  return found == rules.end() ? nullptr : &found->second;
}

void list_unknown(const Graph& graph, std::set<std::string>& unknown) {
  for (const GraphNode& node : graph.nodes) {
    if (find_rule(node) == nullptr && full_name(node) != "If") unknown.insert(full_name(node));
    for (const auto& [name, attribute] : node.attributes)
      for (const Graph& branch : attribute.graphs) list_unknown(branch, unknown);
  }
}

/// Infers shapes through a file's graph for one batch size, and builds the operator graph.
class Tracer {
 public:
  Tracer(const File& file, const GraphInputs& inputs, std::int64_t batch)
      : trace_{file}, inputs_(inputs), batch_(batch) {
    for (const auto& [declared, is_weight, given] : inputs.all()) {
      Value value =
          trace_.tensor(declared->name, inputs.shape_of(*declared, batch).value_or(Shape{}), declared->type);
      if (given) {
        value.numbers = Numbers{*given};
      } else if (is_weight) {
        trace_.add_weight(value, true);
      } else {
        value.producer = trace_.graph.add(primitive(declared->name, Primitive::Input, value.elements()));
        if (!value.type.is_index) input_types_.push_back(value.type.element);
      }
      trace_.values[declared->name] = std::move(value);
    }
    run(file.graph);
    for (const Declared& output : file.graph.outputs)
      if (const Value& result = value_of(output); !result.is_constant())
        trace_.graph.add(primitive(output.name, Primitive::Output, result.elements()), {result.producer});
  }

  const std::set<std::string>& assumptions() const { return trace_.assumptions; }

  /// The type in which most MACs are done, or else that of the first input.
  ElementType main_type() const {
    EnumArray<ElementType, double> macs;
    if (!input_types_.empty()) macs[input_types_[0]] = 0.5;
    macs[ElementType::Fp32] += 0.25;
    for (const Operator& op : trace_.graph.operators())
      if (op.dtype) macs[*op.dtype] += op.macs * op.calls();
    return macs.largest();
  }

  OperatorGraph fused(ElementType dtype) const {
    OperatorGraph graph = trace_.graph;
    double parameters = 0;
    for (Operator& op : graph.operators()) {
      if (op.weight.empty() && op.format == plain_format(dtype)) op.format.reset();
      if (op.dtype == dtype) op.dtype.reset();
      parameters += static_cast<double>(op.parameters()) * op.count;
    }
    if (parameters > parameter_limit)
      throw InputError({trace_.file.path},
                       fmt::format("the model is over the limit of {:g} parameters", parameter_limit));
    return fuse(graph);
  }

 private:
  const Value& value_of(const Declared& output) const {
    const auto found = trace_.values.find(output.name);
    if (found == trace_.values.end())
      throw InputError({trace_.file.path}, fmt::format("nothing makes the output '{}'", output.name));
    return found->second;
  }

  void run(const Graph& graph) {
    for (const Literal& literal : graph.initializers) {
      Value value = trace_.tensor(literal.name, literal.shape, literal.type);
      value.numbers = literal.numbers;
      value.causal_window = literal.causal_window;
      trace_.add_weight(value, true);
      trace_.values[literal.name] = std::move(value);
    }
    for (const GraphNode& node : graph.nodes) {
      const Call call(trace_, node);
      try {
        const Rules::mapped_type* rule = find_rule(node);
        rule != nullptr ? (*rule)(call) : take_branch(call);
        call.note_unread();
      } catch (const UnknownNumbers&) {
        if (!use_declared_shapes(call, graph)) throw;
      }
    }
  }

  [[noreturn]] void refuse_branch(const Call& call) const {
    std::vector<std::string> settings;
    for (const GraphInputs::Input& input : inputs_.all())
      if (!input.value && !input.is_weight && &input != inputs_.all().data() &&
          trace_.values.at(input.declared->name).elements() == 1)
        settings.push_back(lower_case(input.declared->name));
    throw InputError(
        {trace_.file.path}, fmt::format("If '{}': which branch runs depends on the data", call.node.name),
        settings.empty()
            ? ""
            : fmt::format("if an input decides it, add --arg {}=VALUE", fmt::join(settings, "=VALUE,")));
  }

  void take_branch(const Call& call) {
    if (!call[0].numbers || call[0].elements() != 1) refuse_branch(call);
    const Attribute* branch = call.attribute(call.numbers(0)[0] != 0 ? "then_branch" : "else_branch");
    if (branch == nullptr || branch->graphs.empty()) call.fail("a branch is missing");
    run(branch->graphs[0]);
    std::size_t position = 0;
    for (const Declared& output : branch->graphs[0].outputs) call.give(value_of(output), position++);
  }

  /// If a data-movement node's shapes cannot be inferred, it takes those that the file declares.
  bool use_declared_shapes(const Call& call, const Graph& graph) {
    static const std::map<std::string_view, Primitive> kinds{
        {"Expand", Primitive::View},  {"Pad", Primitive::Copy},   {"Reshape", Primitive::View},
        {"Resize", Primitive::Copy},  {"Slice", Primitive::View}, {"Split", Primitive::View},
        {"Squeeze", Primitive::View}, {"Tile", Primitive::View},  {"Unsqueeze", Primitive::View},
        {"Upsample", Primitive::Copy}};
    if (!kinds.contains(call.node.type)) return false;
    if (declared_.empty())
      for (const auto* list : {&graph.intermediates, &graph.outputs})
        for (const Declared& tensor : *list) declared_[tensor.name] = &tensor;
    std::size_t position = 0;
    for (const std::string& name : call.node.outputs) {
      const std::optional<Shape> shape =
          declared_.contains(name) ? inputs_.shape_of(*declared_[name], batch_) : std::nullopt;
      if (!shape) return false;
      call.give(call.step(kinds.at(call.node.type), {&call[0]}, *shape), position++);
    }
    return true;
  }

  ImportState trace_;
  const GraphInputs& inputs_;
  std::int64_t batch_;
  std::vector<ElementType> input_types_;
  std::map<std::string_view, const Declared*> declared_;
};

/// The lengths of cache at which a decoder is traced. They are short enough for the numbers of its masks to
/// be followed, and for any table of positions or sliding window.
constexpr std::array<std::int64_t, 2> traced_pasts{11, 23};

/// Whether the user gave a length, and so asks for one pass and not for serving.
bool has_stated_length(const File& file, Axes& axes) {
  try {
    std::vector<std::string> unused;
    const GraphInputs sized(file, axes, unused);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void add_decoder(const File& file, const Declared& cache, Axes& axes, Model& model) {
  std::vector<std::string> unused;
  const GraphInputs shorter(file, axes, model.assumptions, traced_pasts[0]);
  const GraphInputs longer(file, axes, unused, traced_pasts[1]);
  const Tracer first(file, shorter, 1);
  // The cache has the type of the activations, whatever type quantised matmuls work in.
  const ElementType type = data_type(cache.type).value_or(DataType{}).element;
  model.dtype = bits_of(type) >= 16 ? type : first.main_type();
  if (type != model.dtype) model.cache = type;
  model.assumptions.insert(model.assumptions.end(), first.assumptions().begin(), first.assumptions().end());
  model.assumptions.emplace_back(
      "the file is served as an engine would: its KV cache grows in place, and only the last token of a "
      "prompt goes through the head");
  model.transformer = std::make_shared<Transformer>(
      traced_decoder(first.fused(model.dtype), Tracer(file, longer, 1).fused(model.dtype), {file.path}));
}

/// Whether the graph accepts another batch size. Some exporters name the batch axis, but hard-code its size
/// in a reshape.
bool follows_batch(const File& file, const GraphInputs& inputs) {
  if (!inputs.has_batch_axis()) return false;
  try {
    const Tracer trial(file, inputs, 2);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace
}  // namespace onnx

Model import_onnx(const std::filesystem::path& path, Axes& axes, std::optional<bool> serves) {
  const auto file = std::make_shared<const onnx::File>(onnx::read(path));
  std::set<std::string> unknown;
  onnx::list_unknown(file->graph, unknown);
  if (!unknown.empty())
    throw InputError({file->path},
                     fmt::format("these operators are not understood: {}", fmt::join(unknown, ", ")),
                     "export the model without them, or describe it in YAML with kernels of your own");

  Model model{.name = path.stem().string(), .family = "onnx"};
  if (const std::vector caches = onnx::cache_inputs(*file);
      !caches.empty() && (serves ? *serves : !onnx::has_stated_length(*file, axes))) {
    onnx::add_decoder(*file, *caches[0], axes, model);
    return model;
  }
  const onnx::GraphInputs inputs(*file, axes, model.assumptions);
  const onnx::Tracer first(*file, inputs, 1);
  model.dtype = first.main_type();
  model.assumptions.insert(model.assumptions.end(), first.assumptions().begin(), first.assumptions().end());
  const auto one = std::make_shared<const OperatorGraph>(first.fused(model.dtype));
  if (one->operators().empty()) throw InputError({file->path}, "the model computes nothing from its inputs");

  if (!onnx::follows_batch(*file, inputs)) {
    model.assumptions.emplace_back("the file's shapes are fixed, so its input counts as one sample");
    model.network = [one](std::int64_t batch) { return one->batched(batch); };
    return model;
  }
  model.network = [file, inputs, one, dtype = model.dtype](std::int64_t batch) -> Feasible<OperatorGraph> {
    try {
      return batch == 1 ? *one : onnx::Tracer(*file, inputs, batch).fused(dtype);
    } catch (const InputError& error) {
      return Infeasible{Obstacle::Plan, fmt::format("with a batch of {}, {}", batch, error.summary())};
    }
  };
  return model;
}

}  // namespace tcosim::workload
