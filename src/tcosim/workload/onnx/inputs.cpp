#include "tcosim/workload/onnx/inputs.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/ranges.h>

#include "tcosim/support/base/text.hpp"

namespace tcosim::workload::onnx {
namespace {

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != name.npos; });
}

/// Splits an axis such as `past_length + 1` into its terms, spelt so that `--arg` can set them. An unnamed
/// axis is named after its tensor.
std::vector<std::string> terms_of(const Declared& tensor, std::size_t position, const Declared::Axis& axis) {
  if (axis.size) return {std::to_string(*axis.size)};
  const bool is_named =
      std::ranges::any_of(axis.name, [](unsigned char letter) { return std::isalpha(letter) != 0; }) &&
      axis.name != "None";
  std::vector<std::string> terms =
      split(lower_case(is_named ? axis.name : fmt::format("{}_axis_{}", tensor.name, position)), '+');
  for (std::string& term : terms)
    std::ranges::replace_if(term, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return terms;
}

std::optional<std::int64_t> as_number(std::string_view term) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(term.begin(), term.end(), number);
  return error == std::errc() && end == term.end() ? std::optional(number) : std::nullopt;
}

const std::vector<Declared::Axis>& axes_of(const Declared& tensor) {
  static const std::vector<Declared::Axis> none;
  return tensor.axes ? *tensor.axes : none;
}

bool is_cache(const Declared& tensor) {
  const std::vector<Declared::Axis>& axes = axes_of(tensor);
  return (axes.size() == 4 || axes.size() == 5) && !axes[axes.size() - 2].size &&
         axes[axes.size() - 3].size && !data_type(tensor.type).value_or(index_type).is_index;
}

/// The tensors that nodes read as weight operands. The flag is set for `MatMul`, whose operand is a weight
/// only if it is 2-D.
std::map<std::string_view, bool> weight_positions(const Graph& graph) {
  std::map<std::string_view, bool> needs_matrix;
  for (const GraphNode& node : graph.nodes) {
    const bool is_recurrent = node.type == "LSTM" || node.type == "GRU" || node.type == "RNN";
    const bool is_layer =
        mentions(node.type, {"Conv", "Gemm", "Normalization", "PRelu"}) && !mentions(node.type, {"Skip"});
    for (std::size_t i = 1; i < node.inputs.size(); ++i)
      if (is_layer || (is_recurrent && i <= 3) || node.type == "MatMul")
        needs_matrix[node.inputs[i]] = node.type == "MatMul";
  }
  return needs_matrix;
}

}  // namespace

std::vector<const Declared*> cache_inputs(const File& file) {
  std::vector<const Declared*> caches;
  for (const Declared& input : file.graph.inputs)
    if (is_cache(input) && &input != file.graph.inputs.data() && axes_of(file.graph.inputs[0]).size() <= 3)
      caches.push_back(&input);
  return caches;
}

GraphInputs::GraphInputs(const File& file, Axes& axes, std::vector<std::string>& assumptions,
                         std::optional<std::int64_t> past) {
  std::set<std::string_view> initializers;
  for (const Literal& each : file.graph.initializers) initializers.insert(each.name);
  const std::map<std::string_view, bool> positions = weight_positions(file.graph);
  for (const Declared& input : file.graph.inputs) {
    if (initializers.contains(input.name)) continue;
    if (!input.axes)
      throw InputError({file.path}, fmt::format("the input '{}' is not a tensor with a shape", input.name));
    const auto use = positions.find(input.name);
    const bool is_used_so = use != positions.end() && (!use->second || input.axes->size() == 2);
    const bool is_fixed =
        std::ranges::all_of(*input.axes, [](const Declared::Axis& axis) { return axis.size.has_value(); });
    inputs_.push_back(
        {&input, !inputs_.empty() && is_fixed && (is_used_so || mentions(input.name, {"weight", ".bias"}))});
    if (inputs_.size() == 1 ||
        !std::ranges::all_of(*input.axes, [](const Declared::Axis& axis) { return axis.size == 1; }))
      continue;
    inputs_.back().value = axes.take_value(input.name);
    // Optimum merges a decoder's two graphs under this flag.
    if (past && input.name == "use_cache_branch") inputs_.back().value = 1;
  }
  if (const auto weights = std::ranges::count(inputs_, true, &Input::is_weight); weights > 0)
    assumptions.push_back(fmt::format("{} of the graph's inputs are taken to be weights", weights));

  find_batch_axes();
  if (past) size_for_decode(*past);
  std::vector<std::string> missing;
  for (const Input& input : inputs_) {
    std::size_t position = 0;
    for (const Declared::Axis& axis : axes_of(*input.declared)) {
      for (const std::string& name : terms_of(*input.declared, position++, axis)) {
        if (as_number(name) || sizes_.contains(name)) continue;
        const std::optional<std::int64_t> given = axes.take(name);
        sizes_[name] = given.value_or(1);
        if (!given && !batch_axes_.contains(name)) missing.push_back(name);
      }
    }
  }
  if (!missing.empty())
    throw InputError({file.path},
                     fmt::format("the model needs a size for the {} '{}'",
                                 missing.size() == 1 ? "axis" : "axes", fmt::join(missing, "', '")),
                     fmt::format("add --arg {}=N", fmt::join(missing, "=N,")));
  for (const std::string& name : batch_axes_)
    if (!mentions(name, {"batch"})) assumptions.push_back(fmt::format("the axis '{}' is the batch", name));
}

/// The first input has the new token. Any other length is that of the cache with it, as a padding mask's is.
void GraphInputs::size_for_decode(std::int64_t past) {
  const auto give = [&](const Declared& tensor, std::size_t position, std::int64_t size) {
    if (position >= axes_of(tensor).size()) return;
    const std::vector<std::string> terms = terms_of(tensor, position, axes_of(tensor)[position]);
    if (terms.size() == 1 && !as_number(terms[0])) sizes_.try_emplace(terms[0], size);
  };
  give(*inputs_.front().declared, 1, 1);
  for (const Input& input : inputs_)
    if (is_cache(*input.declared)) give(*input.declared, axes_of(*input.declared).size() - 2, past);
  for (const Input& input : inputs_)
    if (axes_of(*input.declared).size() == 2)
      give(*input.declared, 1, mentions(input.declared->name, {"mask"}) ? past + 1 : 1);
}

void GraphInputs::find_batch_axes() {
  std::set<std::string> leading;
  for (const Input& input : inputs_) {
    std::size_t position = 0;
    for (const Declared::Axis& axis : axes_of(*input.declared)) {
      const std::string name = terms_of(*input.declared, position, axis)[0];
      // Recurrent layers are time-major, so their batch axis is the second.
      if (mentions(name, {"batch"}) || (name == "n" && position == 1 && leading.empty()))
        batch_axes_.insert(name);
      // Exporters make up a different name for the same axis of each input.
      const bool is_made_up = mentions(name, {"unk_", "_axis_", "dynamic_axes"});
      const bool is_length =
          mentions(name, {"seq", "len", "time", "step", "token", "frame", "height", "width"}) || name == "t";
      if (position++ == 0 && !as_number(name) && (is_made_up || (!is_length && &input == inputs_.data())))
        leading.insert(name);
    }
  }
  if (batch_axes_.empty()) batch_axes_ = leading;
}

std::optional<Shape> GraphInputs::shape_of(const Declared& tensor, std::int64_t batch) const {
  if (!tensor.axes) return std::nullopt;
  Shape shape;
  for (const Declared::Axis& axis : axes_of(tensor)) {
    double side = 0;
    for (const std::string& name : terms_of(tensor, shape.size(), axis)) {
      const auto named = sizes_.find(name);
      const std::optional<std::int64_t> size = named != sizes_.end() ? named->second : as_number(name);
      if (!size) return std::nullopt;
      side += static_cast<double>(*size) * (batch_axes_.contains(name) ? batch : 1);
    }
    shape.push_back(static_cast<std::int64_t>(std::min(side, 1e18)));
  }
  return shape;
}

}  // namespace tcosim::workload::onnx
