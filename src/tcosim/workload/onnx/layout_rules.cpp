#include <algorithm>
#include <cmath>
#include <numeric>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

Shape first_axes(std::int64_t count) {
  Shape axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

/// Computes a small constant's values from `source`. `where` maps a result position to a source position.
template <class Where>
void rearrange(Value& result, const Value& source, Where where) {
  if (!source.numbers || source.elements() == 0) return;
  const Numbers& numbers = *source.numbers;
  evaluate(result, [&](const Shape& position) { return number_at(numbers, source.shape, where(position)); });
}

void give_reshaped(const Call& call, Shape shape) {
  call.require(call.count(shape) == call[0].elements(), "the new shape has another number of elements");
  Value result = call.view(call[0], std::move(shape));
  result.numbers = call[0].numbers;
  call.give(std::move(result));
}

void constant(const Call& call) {
  call.require(call.node.attributes.size() == 1, "it needs one value");
  const auto& [key, given] = *call.node.attributes.begin();
  Value result;
  if (given.tensor) {
    result = call.trace.tensor(call.node.name, given.tensor->shape, given.tensor->type);
    result.numbers = given.tensor->numbers;
    result.causal_window = given.tensor->causal_window;
    call.trace.add_weight(result, false);
  } else {
    const bool is_whole = key.starts_with("value_int");
    call.require(is_whole || key.starts_with("value_float"), "its value is not a dense tensor of numbers");
    const Numbers numbers = is_whole ? Numbers(given.integers.begin(), given.integers.end()) : given.reals;
    const bool is_list = key.ends_with('s') || numbers.size() != 1;
    result = {
        is_list ? Shape{std::ssize(numbers)} : Shape{}, is_whole ? index_type : DataType{}, {}, numbers};
  }
  call.give(std::move(result));
}

void constant_of_shape(const Call& call) {
  const Attribute* given = call.attribute("value");
  const Literal filler = given != nullptr && given->tensor ? *given->tensor : Literal{{}, 1, {}, Numbers{0}};
  Value result = call.trace.tensor(call.node.name, call.list({}, 0), filler.type);
  if (filler.numbers && !filler.numbers->empty())
    evaluate(result, [number = filler.numbers->front()](const Shape&) { return number; });
  // Files exported without weights use this operator in their place.
  result.derived_from_shapes = call[0].derived_from_shapes;
  if (!result.derived_from_shapes) call.trace.add_weight(result, false);
  call.give(std::move(result));
}

void shape_of(const Call& call) {
  const Value& x = call[0];
  const auto bound = [&](std::int64_t at) {
    return std::clamp<std::int64_t>(at < 0 ? at + x.rank() : at, 0, x.rank());
  };
  const std::int64_t first = bound(call.integer("start", 0));
  const std::int64_t last = std::max(first, bound(call.integer("end", x.rank())));
  call.give({.shape = {last - first},
             .type = index_type,
             .numbers = Numbers(x.shape.begin() + first, x.shape.begin() + last),
             .derived_from_shapes = true});
}

void size_of(const Call& call) {
  call.give({.type = index_type, .numbers = Numbers(1, call[0].elements()), .derived_from_shapes = true});
}

void range(const Call& call) {
  for (std::size_t i = 0; i < 3; ++i)
    call.require(call.numbers(i).size() == 1, "it needs three single numbers");
  const double start = call.numbers(0)[0];
  const double delta = call.numbers(2)[0];
  Value result =
      call.fold(call.inputs(),
                {std::max<std::int64_t>(0, to_integer(std::ceil((call.numbers(1)[0] - start) / delta)))});
  evaluate(result, [&](const Shape& position) { return start + position[0] * delta; });
  call.give(std::move(result));
}

void identity(const Call& call) {
  const bool drops = call.node.type == "Dropout" && call.has(2) && call[2].numbers != Numbers{0};
  Value result = drops ? call.step(Primitive::Clamp, {&call[0]}, call[0].shape) : call[0];
  // Exporters store equal weights once and copy them with Identity, so count the copy. Tied weights share a
  // name instead.
  if (call.node.type == "Identity" && !result.weights.empty()) call.trace.add_weight(result, true);
  call.give(std::move(result));
  call.give({call[0].shape, index_type}, 1);
}

void reshape(const Call& call) {
  Shape shape = call.list("shape", 1);
  for (std::size_t axis = 0; axis < std::min(shape.size(), call[0].shape.size()); ++axis)
    if (shape[axis] == 0 && call.integer("allowzero", 0) == 0) shape[axis] = call[0].shape[axis];
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = 1;
    *rest = call[0].elements() / std::max<std::int64_t>(1, call.count(shape));
  }
  give_reshaped(call, std::move(shape));
}

void flatten(const Call& call) {
  const Value& x = call[0];
  const std::int64_t given = call.integer("axis", 1);
  const std::int64_t axis = given == x.rank() ? given : call.axis(given, x.rank());
  give_reshaped(call, {call.count(x.shape, 0, axis), call.count(x.shape, axis, x.rank())});
}

void squeeze(const Call& call) {
  Shape shape = call[0].shape;
  const Shape axes = call.list("axes", 1);
  for (const std::int64_t axis : axes) shape[call.axis(axis, call[0].rank())] = -1;
  std::erase(shape, axes.empty() ? 1 : -1);
  give_reshaped(call, std::move(shape));
}

void unsqueeze(const Call& call) {
  const Shape axes = call.list("axes", 1);
  Shape shape(call[0].shape.size() + axes.size(), -1);
  for (const std::int64_t axis : axes) shape[call.axis(axis, std::ssize(shape))] = 1;
  for (const std::int64_t side : call[0].shape) *std::ranges::find(shape, -1) = side;
  give_reshaped(call, std::move(shape));
}

void transpose(const Call& call) {
  const Value& x = call[0];
  const Shape axes = first_axes(x.rank());
  const Shape order = call.list("perm", SIZE_MAX, {axes.rbegin(), axes.rend()});
  call.require(std::ranges::is_permutation(order, axes), "'perm' is not an order of its axes");
  Shape shape;
  Shape long_axes;
  for (const std::int64_t axis : order)
    if (shape.emplace_back(x.shape[axis]) > 1) long_axes.push_back(axis);
  Value result =
      call.step(std::ranges::is_sorted(long_axes) ? Primitive::View : Primitive::Transpose, {&x}, shape);
  rearrange(result, x, [&](const Shape& position) {
    Shape from(position.size());
    for (std::size_t axis = 0; axis < order.size(); ++axis) from[order[axis]] = position[axis];
    return from;
  });
  call.give(std::move(result));
}

void give_repeated(const Call& call, Shape shape) {
  Value result = call.view(call[0], std::move(shape));
  rearrange(result, call[0], std::identity());
  call.give(std::move(result));
}

void expand(const Call& call) { give_repeated(call, call.broadcast(call[0].shape, call.list({}, 1))); }

void tile(const Call& call) {
  Shape shape = call.list({}, 1);
  call.require(shape.size() == call[0].shape.size(), "it needs a count for each axis");
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = call.count(Shape{shape[axis], call[0].shape[axis]});
  give_repeated(call, std::move(shape));
}

/// A strided slice of input 0: every `steps`th element from `starts` on.
Value part_of(const Call& call, Shape shape, const Shape& starts, const Shape& steps) {
  Value result = call.view(call[0], std::move(shape));
  rearrange(result, call[0], [&](Shape position) {
    for (std::size_t axis = 0; axis < position.size(); ++axis)
      position[axis] = starts[axis] + position[axis] * steps[axis];
    return position;
  });
  return result;
}

void slice(const Call& call) {
  const Shape starts = call.list("starts", 1);
  const Shape ends = call.list("ends", 2);
  const Shape axes = call.list("axes", 3, first_axes(std::ssize(starts)));
  const Shape steps = call.list("steps", 4, Shape(starts.size(), 1));
  call.require(ends.size() == starts.size() && axes.size() == starts.size() &&
                   steps.size() == starts.size() && std::ranges::count(steps, 0) == 0,
               "it needs a start, an end and a step for each axis");
  Shape shape = call[0].shape;
  Shape origin(shape.size(), 0);
  Shape stride(shape.size(), 1);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::int64_t axis = call.axis(axes[i], call[0].rank());
    const std::int64_t side = call[0].shape[axis];
    const std::int64_t back = steps[i] < 0 ? 1 : 0;
    const auto bound = [&](std::int64_t at) {
      return std::clamp(at < 0 ? at + side : at, -back, side - back);
    };
    origin[axis] = bound(starts[i]);
    stride[axis] = steps[i];
    const std::int64_t reach = (bound(ends[i]) - origin[axis]) * (1 - 2 * back);
    shape[axis] = ceil_div(std::max<std::int64_t>(reach, 0), std::abs(steps[i]));
  }
  call.give(part_of(call, std::move(shape), origin, stride));
}

/// Splits input 0 along `axis` into parts of these lengths, or of length `most` if `lengths` is empty.
std::vector<Value> cut(const Call& call, std::int64_t axis, Shape lengths, std::int64_t most) {
  const Value& x = call[0];
  if (lengths.empty()) {
    call.require(most > 0 && x.shape[axis] / most <= small_tensor_limit, "it has too many parts");
    for (std::int64_t left = x.shape[axis]; left > 0; left -= most) lengths.push_back(std::min(left, most));
  }
  std::vector<Value> parts;
  Shape origin(x.shape.size(), 0);
  Shape shape = x.shape;
  for (const std::int64_t length : lengths) {
    call.require(length <= x.shape[axis] - origin[axis], "its parts are longer than the axis");
    shape[axis] = length;
    parts.push_back(part_of(call, shape, origin, Shape(shape.size(), 1)));
    origin[axis] += length;
  }
  return parts;
}

void split_tensor(const Call& call) {
  const std::int64_t axis = call.axis(call.integer("axis", 0), call[0].rank());
  const std::int64_t results = std::max<std::int64_t>(1, std::ssize(call.node.outputs));
  std::size_t position = 0;
  for (Value& part : cut(call, axis, call.list("split", 1), ceil_div(call[0].shape[axis], results)))
    call.give(std::move(part), position++);
}

void split_to_sequence(const Call& call) {
  const std::int64_t axis = call.axis(call.integer("axis", 0), call[0].rank());
  const Shape given = call.list({}, 1, {1});
  const bool is_listed = call.has(1) && call[1].rank() > 0;
  Value sequence{.shape = {0},
                 .members = is_listed ? cut(call, axis, given, 1) : cut(call, axis, {}, given.at(0))};
  if (!call.has(1) && call.integer("keepdims", 1) == 0)
    for (Value& member : sequence.members) member.shape.erase(member.shape.begin() + axis);
  call.give(std::move(sequence));
}

void sequence_at(const Call& call) {
  const Shape position = call.list({}, 1);
  call.require(position.size() == 1, "it needs one position");
  call.give(call[0].members[call.axis(position[0], std::ssize(call[0].members))]);
}

void concat(const Call& call) {
  const std::int64_t axis = call.axis(call.integer("axis", 1), call[0].rank());
  Call::Inputs parts = call.inputs();
  Shape shape = call[0].shape;
  shape[axis] = 0;
  for (const Value* part : parts) {
    Shape others = part->shape;
    if (others.size() == shape.size()) others[axis] = shape[axis];
    call.require(others == shape, "its parts differ on another axis");
    shape[axis] = call.count(Shape{shape[axis] + part->shape[axis]});
  }
  const bool is_known =
      std::ranges::all_of(parts, [](const Value* part) { return part->numbers.has_value(); });
  Value result = call.step(parts.size() == 1 ? Primitive::View : Primitive::Copy, parts, std::move(shape));
  if (is_known)
    evaluate(result, [&](Shape position) {
      std::size_t part = 0;
      for (; position[axis] >= call[part].shape[axis]; ++part) position[axis] -= call[part].shape[axis];
      return number_at(call.numbers(part), call[part].shape, position);
    });
  call.give(std::move(result));
}

/// Gathers rows of `width` elements from input 0, at the indices in input 1.
Value pick(const Call& call, Shape shape, std::int64_t width) {
  const Value& table = call[0];
  const Value& ids = call[1];
  if (ids.is_constant() || call.count(shape) == 0) return call.view(table, std::move(shape));
  if (!table.is_constant() || width == 1) return call.step(Primitive::Copy, {&table, &ids}, std::move(shape));
  call.require(table.elements() > 0, "its table is empty");
  Operator op = embedding(call.node.name, call.count(shape) / width, width, table.elements() / width);
  op.reads = {"ids"};
  op.dtype = table.stored_type();
  op.format = table.blocks;
  Value result = call.emit(std::move(op), {&ids}, {&table}, std::move(shape));
  result.type = table.type;
  return result;
}

void gather(const Call& call) {
  const Value& table = call[0];
  const Value& ids = call[1];
  const std::int64_t axis = call.axis(call.integer("axis", 0), table.rank());
  Shape shape = table.shape;
  shape.insert(shape.erase(shape.begin() + axis), ids.shape.begin(), ids.shape.end());
  Value result = pick(call, std::move(shape), call.count(table.shape, axis + 1, table.rank()));
  if (ids.numbers)
    rearrange(result, table, [&](Shape position) {
      const auto first = position.begin() + axis;
      const double id = number_at(call.numbers(1), ids.shape, {first, first + ids.rank()});
      position.insert(position.erase(first, first + ids.rank()),
                      call.axis(to_integer(id), table.shape[axis]));
      return position;
    });
  call.give(std::move(result));
}

/// A table in blocks that share a scale. Bytes may each hold several codes.
void gather_quantised(const Call& call) {
  const Value& codes = call.with_rank(0, 2, 2);
  call.require(call.integer("gather_axis", 0) == 0 && call.axis(call.integer("quantize_axis", 1), 2) == 1,
               "only rows that are quantised along their length are understood");
  const int stored = bits_of(codes.type.element);
  const std::int64_t bits = std::min<std::int64_t>(call.integer("bits", 4), stored);
  call.require(bits >= 2 && stored % bits == 0, "only codes of 2, 4 or 8 bits are understood");
  const std::int64_t width = call.count(Shape{codes.shape[1], stored / bits});
  for (const std::size_t weight : codes.weights) call.trace.weights[weight].uncounted *= stored / bits;
  Shape shape = call[1].shape;
  shape.push_back(width);
  Operator op =
      embedding(call.node.name, std::max<std::int64_t>(1, call[1].elements()), width, codes.shape[0]);
  op.reads = {"ids"};
  op.dtype = bits <= 4 ? ElementType::Int4 : ElementType::Int8;
  op.format = block_format(call, integer_format(static_cast<int>(bits)), call.integer("block_size", 128),
                           call[2], call.has(3) ? static_cast<int>(bits) : 0);
  Value result = call.emit(std::move(op), {&call[1]}, {&codes}, std::move(shape));
  result.type = call[2].type;
  call.give(std::move(result));
}

void gather_nd(const Call& call) {
  const Value& table = call[0];
  Shape shape = call.with_rank(1, 1).shape;
  const std::int64_t used = shape.back() + call.integer("batch_dims", 0);
  call.require(used >= 0 && used <= table.rank(), "it indexes more axes than there are");
  shape.pop_back();
  shape.insert(shape.end(), table.shape.begin() + used, table.shape.end());
  call.give(pick(call, std::move(shape), call.count(table.shape, used, table.rank())));
}

void pad(const Call& call) {
  Shape shape = call[0].shape;
  const Shape pads = call.list("pads", 1);
  const Shape axes = call.list("axes", 3, first_axes(call[0].rank()));
  call.require(pads.size() == 2 * axes.size(), "it needs two pads for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i)
    shape[call.axis(axes[i], call[0].rank())] += pads[i] + pads[axes.size() + i];
  call.give(call.step(shape == call[0].shape ? Primitive::View : Primitive::Copy, {&call[0]}, shape));
}

void resize(const Call& call) {
  Shape shape = call[0].shape;
  const Shape axes = call.list("axes", SIZE_MAX, first_axes(call[0].rank()));
  const bool has_sizes = call.has(3) && call[3].elements() > 0;
  const Attribute* listed = call.attribute("scales");
  const Numbers& given = listed != nullptr ? listed->reals
                                           : call.numbers(has_sizes     ? 3
                                                          : call.has(2) ? 2
                                                                        : 1);
  call.require(given.size() == axes.size(), "it needs a scale or a size for each axis");
  call.require(call.text("keep_aspect_ratio_policy", "stretch") == "stretch",
               "keeping the aspect ratio is not understood");
  call.require(has_sizes || call.text("coordinate_transformation_mode", "") != "tf_crop_and_resize",
               "cropping by 'roi' is understood only with 'sizes'");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::int64_t& side = shape[call.axis(axes[i], call[0].rank())];
    side = to_integer(has_sizes ? given[i] : static_cast<float>(side * given[i]));
  }
  call.give(call.step(call.text("mode", "nearest") == "nearest" ? Primitive::Copy : Primitive::Clamp,
                      {&call[0]}, std::move(shape)));
}

void move_blocks(const Call& call) {
  Shape shape = call.with_rank(0, 4, 4).shape;
  const std::int64_t block = call.integer("blocksize", 0);
  call.require(block > 0 && block <= 1024, "'blocksize' is out of range");
  shape = call.node.type == "DepthToSpace"
              ? Shape{shape[0], shape[1] / block / block, shape[2] * block, shape[3] * block}
              : Shape{shape[0], shape[1] * block * block, shape[2] / block, shape[3] / block};
  call.require(call.count(shape) == call[0].elements(), "'blocksize' does not divide its axes");
  call.give(call.step(Primitive::Transpose, {&call[0]}, std::move(shape)));
}

void one_hot(const Call& call) {
  Shape shape = call[0].shape;
  const Shape depth = call.list({}, 1);
  call.require(depth.size() == 1, "it needs one depth");
  shape.insert(shape.begin() + call.axis(call.integer("axis", -1), call[0].rank() + 1), depth[0]);
  Value result = call.step(Primitive::Arithmetic, {&call[0]}, std::move(shape));
  result.type = call[2].type;
  call.give(std::move(result));
}

void grid_sample(const Call& call) {
  const Shape& image = call.with_rank(0, 4, 4).shape;
  const Shape& grid = call.with_rank(1, 4, 4).shape;
  call.give(call.step(Primitive::Clamp, call.inputs(), {image[0], image[1], grid[1], grid[2]}));
}

void overwrite(const Call& call) { call.give(call.step(Primitive::Copy, call.inputs(), call[0].shape)); }

}  // namespace

Rules layout_rules() {
  return {{"TensorScatter", overwrite},
          {"com.microsoft.GatherBlockQuantized", gather_quantised},
          {"Concat", concat},
          {"Constant", constant},
          {"ConstantOfShape", constant_of_shape},
          {"DepthToSpace", move_blocks},
          {"Dropout", identity},
          {"Expand", expand},
          {"Flatten", flatten},
          {"Gather", gather},
          {"GatherElements", [](const Call& call) { call.give(pick(call, call[1].shape, 1)); }},
          {"GatherND", gather_nd},
          {"GridSample", grid_sample},
          {"Identity", identity},
          {"OneHot", one_hot},
          {"Pad", pad},
          {"Range", range},
          {"Reshape", reshape},
          {"Resize", resize},
          {"ReverseSequence", overwrite},
          {"Scatter", overwrite},
          {"ScatterElements", overwrite},
          {"ScatterND", overwrite},
          {"SequenceAt", sequence_at},
          {"Shape", shape_of},
          {"Size", size_of},
          {"Slice", slice},
          {"SpaceToDepth", move_blocks},
          {"Split", split_tensor},
          {"SplitToSequence", split_to_sequence},
          {"Squeeze", squeeze},
          {"Tile", tile},
          {"Transpose", transpose},
          {"Unsqueeze", unsqueeze},
          {"Upsample", resize}};
}

}  // namespace tcosim::workload::onnx
