#include <algorithm>
#include <utility>

#include "tcosim/support/base/rounding.hpp"
#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

/// A sliding window, along one axis.
struct Window {
  std::int64_t input = 1;
  std::int64_t filter = 1;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::int64_t output = 1;

  std::int64_t span() const { return dilation * (filter - 1) + 1; }
};

/// The windows along depth, height and width. An axis that the tensor lacks has size 1.
using Windows = std::array<Window, 3>;

Windows read_windows(const Call& call, const Shape& filter) {
  constexpr std::int64_t most = 1 << 20;
  const Value& x = call.with_rank(0, 3, 5);
  const std::size_t axes = x.shape.size() - 2;
  const auto per_axis = [&](Shape values, std::size_t count, std::int64_t least) {
    if (values.empty()) values.resize(count, least);
    call.require(
        values.size() == count && std::ranges::min(values) >= least && std::ranges::max(values) <= most,
        "its filter, strides, dilations or pads do not suit its input");
    return values;
  };
  const Shape filters = per_axis(filter, axes, 1);
  const Shape strides = per_axis(call.list("strides"), axes, 1);
  const Shape dilations = per_axis(call.list("dilations"), axes, 1);
  const Shape pads = per_axis(call.list("pads"), 2 * axes, 0);
  Windows windows;
  for (std::size_t i = 0; i < axes; ++i)
    windows[3 - axes + i] = {x.shape[2 + i], filters[i], strides[i], dilations[i], pads[i], pads[axes + i]};
  return windows;
}

bool pads_itself(const Call& call) { return call.text("auto_pad", "").starts_with("SAME"); }

Windows slide(const Call& call, const Shape& filter) {
  Windows windows = read_windows(call, filter);
  for (Window& w : windows) {
    if (pads_itself(call)) {
      const std::int64_t total =
          std::max<std::int64_t>(0, (ceil_div(w.input, w.stride) - 1) * w.stride + w.span() - w.input);
      w.before = total / 2;
      w.after = total - w.before;
    }
    const std::int64_t rounding = call.integer("ceil_mode", 0) != 0 ? w.stride - 1 : 0;
    const std::int64_t spare = w.input + w.before + w.after - w.span() + rounding;
    call.require(spare >= 0, "its window is larger than its padded input");
    w.output = spare / w.stride + 1;
    // Rounding up adds no window that starts in the padding.
    if (rounding > 0 && (w.output - 1) * w.stride >= w.input + w.before) --w.output;
  }
  return windows;
}

Shape result_shape(const Call& call, const Windows& windows, std::int64_t channels) {
  Shape shape{call[0].shape[0], channels};
  for (std::size_t i = 5 - call[0].shape.size(); i < 3; ++i) shape.push_back(windows[i].output);
  call.count(shape);
  return shape;
}

/// The kernels are 2-D and pad symmetrically. So asymmetric padding enlarges the image, and each output
/// position along the depth counts as one more image in the batch.
kernel::Sizes image_sizes(const Call& call, const Windows& windows) {
  kernel::Sizes sizes{{"batch", call[0].shape[0] * windows[0].output}};
  for (const auto& [side, w] :
       {std::pair<std::string, Window>{"height", windows[1]}, {"width", windows[2]}}) {
    const std::int64_t reach = (w.output - 1) * w.stride + w.span();
    const std::int64_t pad = std::min({w.before, w.after, (reach - 1) / 2});
    const std::string ending{'_', side.front()};
    sizes.emplace_back(side, std::clamp(w.input, reach - 2 * pad, reach - 2 * pad + w.stride - 1));
    sizes.emplace_back("filter" + ending, w.filter);
    if (pad > 0) sizes.emplace_back("pad" + ending, pad);
    if (w.stride > 1) sizes.emplace_back("stride" + ending, w.stride);
    if (w.dilation > 1) sizes.emplace_back("dilation" + ending, w.dilation);
  }
  return sizes;
}

Value convolve(const Call& call, const Value& filters, const Windows& windows, std::int64_t channels,
               std::size_t bias) {
  const Value& x = call[0];
  Shape shape = result_shape(call, windows, channels);
  kernel::Sizes sizes = image_sizes(call, windows);
  sizes.insert(sizes.end(), {{"in_channels", x.shape[1] * windows[0].filter}, {"out_channels", channels}});
  if (const std::int64_t groups = call.integer("group", 1); groups > 1) sizes.emplace_back("groups", groups);
  Call::Inputs reads{&x};
  Call::Inputs holds{&filters};
  if (call.has(bias)) {
    sizes.emplace_back("with_bias", 1);
    holds.push_back(&call[bias]);
  }
  Operator op = convolution(call.node.name, std::move(sizes));
  set_types(op, x, filters);
  if (!filters.is_constant()) {
    op.reads.push_back(std::exchange(op.weight, {}));
    reads.push_back(&filters);
  }
  return call.emit(std::move(op), reads, holds, std::move(shape));
}

void conv(const Call& call, std::size_t weights, std::size_t bias) {
  const Value& x = call.with_rank(0, 3, 5);
  const Value& filters = call.with_rank(weights, x.rank(), x.rank());
  const std::int64_t groups = call.integer("group", 1);
  call.require(groups > 0 && x.shape[1] % groups == 0 && x.shape[1] / groups == filters.shape[1] &&
                   filters.shape[0] % groups == 0,
               "its filters do not suit its channels and groups");
  call.give(convolve(call, filters, slide(call, {filters.shape.begin() + 2, filters.shape.end()}),
                     filters.shape[0], bias));
}

/// Runs a transposed convolution as one ordinary convolution per phase of the stride, so no zeros are
/// multiplied. If the stride does not divide the filter size, each tap is a phase, and a reduction sums them.
void conv_transpose(const Call& call) {
  const Value& x = call.with_rank(0, 3, 5);
  const Value& filters = call.with_rank(1, x.rank(), x.rank());
  const std::int64_t groups = call.integer("group", 1);
  call.require(groups > 0 && filters.shape[0] == x.shape[1] && x.shape[1] % groups == 0,
               "its filters do not suit its channels and groups");
  Windows windows = read_windows(call, {filters.shape.begin() + 2, filters.shape.end()});
  // These two lists may leave out the leading axes.
  const auto from_end = [&](std::string_view name, std::size_t axis, std::int64_t fallback) {
    const Shape given = call.list(name);
    return 3 - axis <= std::min(given.size(), x.shape.size() - 2) ? given[given.size() + axis - 3] : fallback;
  };
  Windows phase;
  std::int64_t phases = 1;
  bool overlaps = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    Window& w = windows[axis];
    const std::int64_t full = (w.input - 1) * w.stride + w.span() + from_end("output_padding", axis, 0);
    w.output =
        from_end("output_shape", axis, pads_itself(call) ? w.input * w.stride : full - w.before - w.after);
    const bool divides = w.filter % w.stride == 0;
    const std::int64_t taps = divides ? w.filter / w.stride : 1;
    phase[axis] = {
        .input = w.input, .filter = taps, .before = taps / 2, .after = (taps - 1) / 2, .output = w.input};
    phases *= w.filter / taps;
    overlaps |= !divides && w.filter > w.stride;
  }
  const std::int64_t channels = filters.shape[1] * groups;
  const Shape shape = result_shape(call, windows, channels);
  const Value parts = convolve(call, filters, phase, channels * phases, 2);
  call.require(call.count(shape) > 0, "its result is empty");
  if (!overlaps) return call.give(call.view(parts, shape));
  const Operator rows = primitive({}, Primitive::Copy, call.count(shape));
  call.give(call.emit(reduction(call.node.name + "/overlap", rows.size("m"),
                                ceil_div(parts.elements(), call.count(shape)), rows.size("n")),
                      {&parts}, {}, shape));
}

void pool(const Call& call) {
  const Value& x = call[0];
  Windows windows = slide(call, call.list("kernel_shape"));
  const Shape shape = result_shape(call, windows, x.shape[1]);
  const bool is_maximum = call.node.type == "MaxPool";
  Operator op;
  if (std::ranges::all_of(windows, [](const Window& w) { return w.output == 1; })) {
    op = reduction(call.node.name, x.shape[0], call.count(x.shape, 2, x.rank()), x.shape[1], is_maximum);
  } else {
    // A window's work depends on how many taps it has, and not on where they lie.
    for (Window& w : windows) w.dilation = 1;
    windows[1].filter *= windows[0].filter;
    windows[1].stride *= windows[0].stride;
    op = {.name = call.node.name,
          .kind = OpKind::Pool,
          .sizes = image_sizes(call, windows),
          .reads = {"x"},
          .batch_size = "batch"};
    op.set_size("channels", x.shape[1]);
    op.set_size("mean", is_maximum ? 0 : 1);
  }
  Value result = call.emit(std::move(op), {&x}, {}, shape);
  call.give(result);
  result.type = index_type;
  call.give(std::move(result), 1);
}

}  // namespace

Rules window_rules() {
  return {{"AveragePool", pool},
          {"Conv", [](const Call& call) { conv(call, 1, 2); }},
          {"ConvInteger", [](const Call& call) { conv(call, 1, SIZE_MAX); }},
          {"ConvTranspose", conv_transpose},
          {"LpPool", pool},
          {"MaxPool", pool},
          {"QLinearConv", [](const Call& call) { conv(call, 3, 8); }}};
}

}  // namespace tcosim::workload::onnx
