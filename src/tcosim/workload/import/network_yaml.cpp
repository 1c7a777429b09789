#include "tcosim/workload/import/network_yaml.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/expr/signature_parser.hpp"
#include "tcosim/kernel/triton/import.hpp"
#include "tcosim/support/config/catalogue.hpp"
#include "tcosim/workload/graph/fuse.hpp"
#include "tcosim/workload/import/kernel_call.hpp"

namespace tcosim::workload {
namespace {

constexpr std::size_t axis_limit = 32;
constexpr std::int64_t repeat_limit = 1'000'000;

constexpr kernel::SymbolId batch_axis = 0;
/// In `inputs`, a tensor from outside the model.
constexpr std::string_view outside_name = "input";

ElementType type_of(const Node& node) { return parse_enum<ElementType>(setting_of(node)); }

std::span<const Node> one_or_more(const Node& node) {
  return node.is_list() ? std::span(node.children) : std::span(&node, 1);
}

/// The operators of a file, with their sizes still as expressions of its axes.
class Network {
 public:
  Network(const Node& root, InputPath folder, Axes& given, std::vector<std::string>& assumptions)
      : folder_(std::move(folder)) {
    axes_.symbols.push_back({"batch", kernel::SymbolKind::Size, 1});
    if (const Node* axes = root.find("axes"))
      for (const Node& axis : axes->map()) read_axis(axis, given, assumptions);
    const Node& list = root.at("operators");
    where_ = list.key_where;
    if (list.list().empty()) throw InputError(list.where, "a model needs at least one operator");
    for (const Node& node : list.list()) read_entry(node);
    if (!uses_batch_)
      assumptions.emplace_back("no size uses 'batch', so the operators as written are one sample");
  }

  Feasible<OperatorGraph> graph(std::int64_t batch) const {
    kernel::SymbolValues symbols;
    for (const kernel::Symbol& axis : axes_.symbols) symbols.push_back(axis.value.value_or(1));
    symbols[batch_axis] = batch;
    kernel::Evaluator values;
    values.bind(axes_.pool, symbols, 0);
    if (values.failed())
      throw InputError(where_, "an expression among the operators overflows or divides by zero");
    OperatorGraph graph;
    double parameters = 0;
    for (const Entry& entry : entries_) {
      Operator op = build(entry, values);
      parameters += static_cast<double>(op.parameters()) * op.count;
      if (parameters > parameter_limit)
        throw InputError(entry.where,
                         fmt::format("the model is over the limit of {:g} parameters", parameter_limit));
      if (entry.inputs && entry.inputs->size() > op.reads.size())
        throw InputError(entry.where,
                         fmt::format("'{}' has {} inputs, but its kernel reads only {}", entry.name,
                                     entry.inputs->size(), op.reads.size()),
                         "a tensor that is among its 'weights', or whose 'with_' size is 0, is not read");
      const std::size_t id = graph.operators().size();
      std::vector<OperatorGraph::Id> inputs =
          entry.inputs.value_or(std::vector{id == 0 ? OperatorGraph::outside : id - 1});
      inputs.resize(op.reads.size(), OperatorGraph::outside);
      // An operator with no batch dimension runs once per sample.
      if (!uses_batch_ && op.batch_size.empty()) op.steps *= batch;
      graph.add(std::move(op), std::move(inputs));
    }
    return fuse(graph).batched(uses_batch_ ? 1 : batch);
  }

 private:
  struct Formula {
    Setting setting;
    kernel::ExprId value;
  };
  struct Entry {
    std::string name;
    Location where;
    std::shared_ptr<const kernel::Kernel> kernel;
    bool is_users = false;
    std::vector<Formula> sizes;
    std::optional<Formula> count;
    std::optional<Formula> steps;
    std::optional<ElementType> dtype;
    std::optional<std::vector<OperatorGraph::Id>> inputs;
    std::optional<std::vector<std::string>> weights;
  };

  void read_axis(const Node& axis, Axes& given, std::vector<std::string>& assumptions) {
    if (axes_.symbols.size() > axis_limit)
      throw InputError(axis.key_where, fmt::format("a model has at most {} axes", axis_limit));
    if (axis.key == "batch") {
      assumptions.emplace_back("the batch is the workload's, and not the file's");
      return;
    }
    std::optional<std::int64_t> size = given.take(axis.key);
    if (!size && axis.kind == Node::Kind::Null)
      throw InputError(axis.key_where, fmt::format("the model needs a size for the axis '{}'", axis.key),
                       fmt::format("add --arg {}=N", axis.key));
    if (!size) {
      size = parse_count(setting_of(axis), 1, kernel::size_limit);
      assumptions.push_back(fmt::format("{} = {}, the file's default", axis.key, *size));
    }
    axes_.symbols.push_back({axis.key, kernel::SymbolKind::Size, size});
  }

  Formula formula(const Node& node) {
    const SourceFile text{.text = node.scalar()};
    try {
      kernel::Lexer lexer(text);
      const kernel::ExprId id = kernel::SignatureParser(lexer, axes_).expression();
      if (!lexer.at_end()) lexer.unexpected("the end of the expression");
      uses_batch_ |= grows_with_batch(id);
      return {setting_of(node), id};
    } catch (const InputError& error) {
      throw InputError(node.where, error.summary());
    }
  }

  bool grows_with_batch(kernel::ExprId id) const {
    return (axes_.pool[id].symbols & kernel::set_of(batch_axis)) != 0;
  }

  /// Kernels are cached by name, except Triton kernels: importing one consumes the operator's non-size
  /// arguments, so operators cannot share it.
  std::shared_ptr<const kernel::Kernel> read_kernel(const Node& name, Settings& arguments) {
    if (const auto found = kernels_.find(name.scalar()); found != kernels_.end()) return found->second;
    const SourceFile file = open_source(CatalogueKind::Kernel, {name.scalar(), name.where, folder_});
    if (kernel::is_triton_ir(file))
      return std::make_shared<const kernel::Kernel>(kernel::import_triton(file, arguments));
    return kernels_[name.scalar()] = std::make_shared<const kernel::Kernel>(kernel::parse_kernel(file));
  }

  void read_entry(const Node& node) {
    node.allow_only({"name", "kernel", "sizes", "inputs", "count", "steps", "dtype", "weights"});
    Entry entry{node.at("name").scalar(), node.where};
    const Node& kernel = node.at("kernel");
    const Node* sizes = node.find("sizes");
    Settings arguments;
    if (sizes != nullptr)
      for (const Node& size : sizes->map()) arguments.push_back(setting_of(size));
    entry.kernel = read_kernel(kernel, arguments);
    entry.is_users = !in_catalogue(CatalogueKind::Kernel, kernel.scalar());
    if (sizes != nullptr)
      for (const Node& size : sizes->map())
        if (std::ranges::count(arguments, size.key, &Setting::path) > 0) entry.sizes.push_back(formula(size));
    if (const Node* count = node.find("count")) entry.count = formula(*count);
    if (const Node* steps = node.find("steps")) entry.steps = formula(*steps);
    if (const Node* dtype = node.find("dtype")) entry.dtype = type_of(*dtype);
    if (const Node* inputs = node.find("inputs")) entry.inputs = read_inputs(*inputs);
    if (const Node* weights = node.find("weights"))
      entry.weights = read_weights(*weights, entry.kernel->signature);
    if (entry.name.empty() || !ids_.emplace(entry.name, entries_.size()).second)
      throw InputError(node.at("name").where, fmt::format("the name '{}' is empty or taken", entry.name));
    entries_.push_back(std::move(entry));
  }

  std::vector<OperatorGraph::Id> read_inputs(const Node& list) const {
    std::vector<OperatorGraph::Id> inputs;
    for (const Node& input : one_or_more(list)) {
      if (!ids_.contains(input.scalar())) {
        std::vector<std::string> names;
        names.reserve(ids_.size());
        for (const auto& [name, id] : ids_) names.push_back(name);
        throw InputError(input.where, fmt::format("no earlier operator is named '{}'", input.scalar()),
                         suggest(input.scalar(), names));
      }
      inputs.push_back(ids_.at(input.scalar()));
    }
    return inputs;
  }

  static std::vector<std::string> read_weights(const Node& list, const kernel::Signature& signature) {
    std::vector<std::string> names;
    for (const kernel::Tensor& tensor : signature.tensors)
      if (tensor.is_input()) names.push_back(tensor.name);
    std::vector<std::string> weights;
    for (const Node& weight : one_or_more(list))
      weights.push_back(names[parse_choice({"weights", weight.scalar(), weight.where, weight.where}, names)]);
    return weights;
  }

  Operator build(const Entry& entry, const kernel::Evaluator& values) const {
    const auto evaluated = [&](const Formula& given) {
      Setting setting = given.setting;
      setting.text = std::to_string(values[given.value]);
      return setting;
    };
    Settings sizes;
    for (const Formula& size : entry.sizes) sizes.push_back(evaluated(size));
    Operator op;
    try {
      op = call_of(*entry.kernel, entry.is_users, sizes, entry.weights);
    } catch (const InputError& error) {
      // Drop the error's hint about `--arg`, which does not apply in a file.
      const std::string cause = error.summary();
      throw InputError(entry.where,
                       fmt::format("'{}': {}", entry.name, cause.substr(0, cause.find("; add --arg"))));
    }
    op.name = entry.name;
    op.dtype = entry.dtype;
    if (op.traits().kernel.empty()) op.kernel = entry.kernel;
    if (entry.count) op.count = parse_count(evaluated(*entry.count), 1, repeat_limit);
    if (entry.steps) op.steps = parse_count(evaluated(*entry.steps), 1, repeat_limit);
    op.batch_size = batch_size_of(entry, op);
    return op;
  }

  std::string batch_size_of(const Entry& entry, const Operator& op) const {
    for (const Formula& size : entry.sizes)
      if (grows_with_batch(size.value)) return size.setting.path;
    // An explicit launch grid would not scale with the size.
    if (entry.kernel->signature.find_symbol("grid_x") != kernel::no_symbol) return {};
    // Samples share a matmul's weights, so there the batch scales `m`.
    for (const char* usual : {op.weight.empty() ? "batch" : "m", "m", "batch", "tokens"})
      if (!uses_batch_ &&
          std::ranges::count(entry.kernel->signature.symbol_names(kernel::SymbolKind::Size), usual) > 0)
        return usual;
    return {};
  }

  InputPath folder_;
  Location where_;
  kernel::Signature axes_;
  bool uses_batch_ = false;
  std::vector<Entry> entries_;
  std::map<std::string, OperatorGraph::Id> ids_{{std::string(outside_name), OperatorGraph::outside}};
  std::map<std::string, std::shared_ptr<const kernel::Kernel>> kernels_;
};

}  // namespace

Model parse_network(const SourceFile& file, Axes& axes) {
  const Node root = parse_yaml(file);
  root.allow_only({"version", "name", "dtype", "axes", "operators"});
  if (const Node* version = root.find("version")) parse_count(setting_of(*version), 1, 1);
  const Node* name = root.find("name");
  Model model{.name = name != nullptr ? name->scalar() : std::filesystem::path(file.name).stem().string(),
              .family = "yaml"};
  if (const Node* dtype = root.find("dtype")) {
    model.dtype = type_of(*dtype);
  } else {
    model.assumptions.push_back(fmt::format("dtype = {}", name_of(model.dtype)));
  }
  const auto network = std::make_shared<const Network>(root, file.folder, axes, model.assumptions);
  // A failure at batch 1 is an error in the file. At a larger batch it only makes that plan infeasible.
  network->graph(1).or_throw();
  model.network = [network](std::int64_t batch) -> Feasible<OperatorGraph> {
    try {
      return network->graph(batch);
    } catch (const InputError& error) {
      return Infeasible{Obstacle::Plan, fmt::format("with a batch of {}, {}", batch, error.placed_summary())};
    }
  };
  return model;
}

}  // namespace tcosim::workload
