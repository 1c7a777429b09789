#include "tcosim/workload/onnx/file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>
#include <onnx/onnx_pb.h>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/onnx/skim.hpp"

namespace tcosim::workload::onnx {
namespace {

namespace proto = ::ONNX_NAMESPACE;
using Nodes = google::protobuf::RepeatedPtrField<proto::NodeProto>;

constexpr std::size_t node_limit = 200'000;
constexpr int nesting_limit = 32;

template <class Stored, class Field>
std::optional<Numbers> decode(const proto::TensorProto& tensor, const Field& field, std::size_t count) {
  if (static_cast<std::size_t>(field.size()) == count) return Numbers(field.begin(), field.end());
  if (tensor.raw_data().size() != count * sizeof(Stored)) return std::nullopt;
  std::vector<Stored> stored(count);
  std::ranges::copy(tensor.raw_data(), reinterpret_cast<char*>(stored.data()));
  return Numbers(stored.begin(), stored.end());
}

/// A causal mask has one value on and below its diagonal, as far as its window reaches, and another
/// elsewhere.
std::optional<std::int64_t> window_of_mask(std::string_view bytes, std::int64_t side) {
  const auto length = static_cast<std::size_t>(side);
  if (length > bytes.size() || bytes.size() % (length * length) != 0) return std::nullopt;
  const std::size_t each = bytes.size() / (length * length);
  const auto is_seen = [&](std::size_t row, std::size_t col) {
    return bytes.substr((row * length + col) * each, each) == bytes.substr(0, each);
  };
  std::size_t window = 0;
  while (window < length && is_seen(length - 1, length - 1 - window)) ++window;
  for (std::size_t row = 0; row < length; ++row)
    for (std::size_t col = 0; col < length; ++col)
      if (is_seen(row, col) != (col <= row && row - col < window)) return std::nullopt;
  return window == length ? 0 : window;
}

Literal convert(const proto::TensorProto& tensor) {
  Literal literal{tensor.name(), tensor.data_type(), {tensor.dims().begin(), tensor.dims().end()}};
  if (may_be_mask(literal.shape, tensor.data_type() == proto::TensorProto::BOOL))
    literal.causal_window = window_of_mask(tensor.raw_data(), literal.shape.back());
  double elements = 1;
  for (const std::int64_t side : literal.shape) elements *= side;
  if (std::isnan(elements) || elements < 0 || elements > small_tensor_limit) return literal;
  const auto count = static_cast<std::size_t>(elements);
  switch (tensor.data_type()) {
    case proto::TensorProto::FLOAT:
      literal.numbers = decode<float>(tensor, tensor.float_data(), count);
      break;
    case proto::TensorProto::DOUBLE:
      literal.numbers = decode<double>(tensor, tensor.double_data(), count);
      break;
    case proto::TensorProto::INT64:
      literal.numbers = decode<std::int64_t>(tensor, tensor.int64_data(), count);
      break;
    case proto::TensorProto::INT32:
      literal.numbers = decode<std::int32_t>(tensor, tensor.int32_data(), count);
      break;
    case proto::TensorProto::BOOL:
      literal.numbers = decode<std::uint8_t>(tensor, tensor.int32_data(), count);
      break;
    default: break;
  }
  return literal;
}

Declared convert(const proto::ValueInfoProto& info) {
  const proto::TypeProto::Tensor& tensor = info.type().tensor_type();
  Declared declared{info.name(), tensor.elem_type()};
  if (!tensor.has_shape()) return declared;
  std::vector<Declared::Axis>& axes = declared.axes.emplace();
  for (const auto& axis : tensor.shape().dim())
    axes.push_back({axis.dim_value() > 0 ? std::optional(axis.dim_value()) : std::nullopt, axis.dim_param()});
  return declared;
}

/// Appends the names of the tensors that a node reads, including those read in its subgraphs.
void list_reads(const GraphNode& node, std::vector<std::string_view>& names) {
  names.insert(names.end(), node.inputs.begin(), node.inputs.end());
  for (const auto& [key, attribute] : node.attributes)
    for (const Graph& branch : attribute.graphs)
      for (const GraphNode& inner : branch.nodes) list_reads(inner, names);
}

// Fields of IR versions 9 and 10, by number, because older headers do not name them.
constexpr int function_defaults_field = 11;
constexpr int function_overload_field = 13;
constexpr int node_overload_field = 8;

template <class Message>
std::vector<std::string> newer_field(const Message& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  std::vector<std::string> values;
  if (!fields.ParseFromString(message.SerializeAsString())) return values;
  for (int i = 0; i < fields.field_count(); ++i)
    if (const auto& field = fields.field(i);
        field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      values.emplace_back(field.length_delimited());
  return values;
}

/// The overload id, which distinguishes functions of the same name.
template <class Message>
std::string overload_of(const Message& message, int number) {
  const std::vector<std::string> values = newer_field(message, number);
  return values.empty() ? "" : values.back();
}

struct Function {
  const proto::FunctionProto* body = nullptr;
  /// The attributes that a call may leave out.
  std::vector<proto::AttributeProto> defaults;
};

class Reader {
 public:
  Reader(const proto::ModelProto& model, Location where) : where_(std::move(where)) {
    for (const proto::FunctionProto& function : model.functions()) {
      Function& entry =
          functions_[{function.domain(), function.name()}][overload_of(function, function_overload_field)];
      entry.body = &function;
      for (const std::string& bytes : newer_field(function, function_defaults_field))
        if (!entry.defaults.emplace_back().ParseFromString(bytes))
          throw InputError(where_,
                           fmt::format("an attribute of the function '{}' is damaged", function.name()));
    }
  }

  /// Maps a function's formal names and attributes to the caller's, for inlining.
  struct Scope {
    std::string prefix;
    std::map<std::string, std::string> actual;
    const GraphNode* caller = nullptr;
    int depth = 0;

    std::string operator()(const std::string& name) const {
      const auto found = actual.find(name);
      return found != actual.end() ? found->second : name.empty() ? name : prefix + name;
    }
  };

  Graph graph(const proto::GraphProto& given, const Scope& scope) {
    Graph result;
    const auto copy = [&](const auto& from, auto& to) {
      for (const auto& each : from) to.emplace_back(convert(each)).name = scope(each.name());
    };
    copy(given.initializer(), result.initializers);
    copy(given.input(), result.inputs);
    copy(given.output(), result.outputs);
    copy(given.value_info(), result.intermediates);
    add_nodes(given.node(), scope, result.nodes);
    result.nodes = in_order(std::move(result.nodes));
    return result;
  }

 private:
  Attribute attribute(const proto::AttributeProto& given, const Scope& scope) {
    if (scope.depth > nesting_limit)
      throw InputError(
          where_, fmt::format("the attribute '{}' lies over {} calls deep", given.name(), nesting_limit));
    Attribute result{{given.ints().begin(), given.ints().end()},
                     {given.floats().begin(), given.floats().end()},
                     given.s()};
    if (given.has_i() || given.type() == proto::AttributeProto::INT) result.integers = {given.i()};
    if (given.has_f() || given.type() == proto::AttributeProto::FLOAT) result.reals = {given.f()};
    if (given.has_t()) result.tensor = convert(given.t());
    if (given.has_g()) result.graphs.push_back(graph(given.g(), scope));
    return result;
  }

  void add_nodes(const Nodes& given, const Scope& scope, std::vector<GraphNode>& nodes) {
    for (const proto::NodeProto& each : given) {
      if (++count_ > node_limit)
        throw InputError(where_,
                         fmt::format("the model is over the limit of {} nodes", with_commas(node_limit)));
      GraphNode node{scope(each.name()), each.domain() == "ai.onnx" ? "" : each.domain(), each.op_type()};
      for (const std::string& name : each.input()) node.inputs.push_back(scope(name));
      for (const std::string& name : each.output()) node.outputs.push_back(scope(name));
      if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs[0];
      for (const proto::AttributeProto& entry : each.attribute()) {
        if (entry.ref_attr_name().empty() || scope.caller == nullptr) {
          node.attributes[entry.name()] = attribute(entry, scope);
        } else if (scope.caller->attributes.contains(entry.ref_attr_name())) {
          node.attributes[entry.name()] = scope.caller->attributes.at(entry.ref_attr_name());
        }
      }
      if (const auto found = functions_.find({each.domain(), each.op_type()}); found != functions_.end()) {
        const auto function = found->second.find(overload_of(each, node_overload_field));
        if (function == found->second.end())
          throw InputError(where_, fmt::format("the function '{}' lacks the overload that '{}' calls",
                                               node.type, node.name));
        for (const proto::AttributeProto& entry : function->second.defaults)
          if (!node.attributes.contains(entry.name()))
            node.attributes[entry.name()] = attribute(entry, {.depth = scope.depth + 1});
        add_body(*function->second.body, node, scope.depth + 1, nodes);
      } else {
        nodes.push_back(std::move(node));
      }
    }
  }

  void add_body(const proto::FunctionProto& function, const GraphNode& call, int depth,
                std::vector<GraphNode>& nodes) {
    if (depth > nesting_limit)
      throw InputError(where_, fmt::format("the function '{}' calls itself, or lies over {} calls deep",
                                           call.type, nesting_limit));
    Scope scope{fmt::format("{}_{}/", call.type, count_), {}, &call, depth};
    for (int i = 0; i < function.input_size(); ++i)
      scope.actual[function.input(i)] = i < std::ssize(call.inputs) ? call.inputs[i] : "";
    for (int i = 0; i < function.output_size() && i < std::ssize(call.outputs); ++i)
      if (!call.outputs[i].empty()) scope.actual[function.output(i)] = call.outputs[i];
    add_nodes(function.node(), scope, nodes);
  }

  /// Sorts nodes topologically. ONNX requires this order, but edited files do not always keep it.
  std::vector<GraphNode> in_order(std::vector<GraphNode> nodes) const {
    std::unordered_map<std::string_view, std::size_t> makers;
    for (std::size_t id = 0; id < nodes.size(); ++id)
      for (const std::string& name : nodes[id].outputs)
        if (!name.empty()) makers.emplace(name, id);
    std::vector<std::vector<std::size_t>> readers(nodes.size());
    std::vector<std::size_t> awaited(nodes.size());
    std::set<std::size_t> ready;
    for (std::size_t id = 0; id < nodes.size(); ++id) {
      std::vector<std::string_view> names;
      list_reads(nodes[id], names);
      for (const std::string_view name : names) {
        if (!makers.contains(name)) continue;
        readers[makers[name]].push_back(id);
        ++awaited[id];
      }
      if (awaited[id] == 0) ready.insert(id);
    }
    std::vector<GraphNode> ordered;
    while (!ready.empty()) {
      const std::size_t id = ready.extract(ready.begin()).value();
      ordered.push_back(std::move(nodes[id]));
      for (const std::size_t reader : readers[id])
        if (--awaited[reader] == 0) ready.insert(reader);
    }
    for (std::size_t id = 0; id < nodes.size(); ++id)
      if (awaited[id] > 0)
        throw InputError(where_, fmt::format("the graph has a cycle, on which '{}' depends", nodes[id].name));
    return ordered;
  }

  Location where_;
  std::map<std::pair<std::string, std::string>, std::map<std::string, Function>> functions_;
  std::size_t count_ = 0;
};

}  // namespace

std::optional<DataType> data_type(std::int64_t code) {
  using enum ElementType;
  // The codes are numeric because older ONNX headers do not name the narrow types.
  static const std::map<std::int64_t, DataType> types{
      {1, {Fp32}},     {2, {Int8}},     {3, {Int8}},  {4, {Int16}}, {5, {Int16}},  {6, {Int32}},
      {7, index_type}, {9, index_type}, {10, {Fp16}}, {11, {Fp64}}, {12, {Int32}}, {13, index_type},
      {16, {Bf16}},    {17, {Fp8}},     {18, {Fp8}},  {19, {Fp8}},  {20, {Fp8}},   {21, {Int4}},
      {22, {Int4}},    {23, {Fp4}},     {24, {Fp8}}};
  const auto found = types.find(code);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

File read(const std::filesystem::path& path) {
  File file{path.string()};
  const Location where{file.path};
  proto::ModelProto model;
  if (!model.ParseFromString(skim(path)))
    throw InputError(where, "this appears to be a damaged ONNX model, or protobuf data of another kind");
  if (model.graph().node_size() == 0)
    throw InputError(
        where, "this has no graph with nodes: it appears to be cut off, or protobuf data of another kind");
  for (const proto::OperatorSetIdProto& set : model.opset_import())
    if (set.domain().empty() || set.domain() == "ai.onnx") file.opset = set.version();
  // The opsets are stored after the graph, so a truncated file may lack only them.
  if (model.opset_import_size() == 0 && model.ir_version() >= 3)
    throw InputError(where, "this appears to be an ONNX model that is cut off: it names no opset");
  file.graph = Reader(model, where).graph(model.graph(), {});
  return file;
}

}  // namespace tcosim::workload::onnx
