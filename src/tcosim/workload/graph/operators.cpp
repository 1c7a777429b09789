#include "tcosim/workload/graph/operators.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::workload {
namespace {

Operator on_rows(std::string name, std::string kernel, std::int64_t rows, std::int64_t cols,
                 std::vector<std::string> reads) {
  return {.name = std::move(name),
          .kernel = std::move(kernel),
          .sizes = {{"m", rows}, {"n", cols}},
          .output_elements = static_cast<double>(rows) * cols,
          .reads = std::move(reads),
          .batch_size = "m"};
}

}  // namespace

Operator linear(std::string name, std::int64_t rows, std::int64_t from, std::int64_t to, Epilogue epilogue) {
  Operator op = on_rows(std::move(name), "gemm", rows, to, {"a"});
  op.set_size("k", from);
  if (epilogue.bias) op.set_size("with_bias", 1);
  if (epilogue.activation != Activation::None)
    op.set_size("activation", static_cast<std::int64_t>(epilogue.activation));
  if (epilogue.residual) {
    op.set_size("with_residual", 1);
    op.reads.emplace_back("residual");
  }
  op.weight = "b";
  op.parameters = from * to + (epilogue.bias ? to : 0);
  op.macs = op.output_elements * from;
  return op;
}

Operator product(std::string name, std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k) {
  Operator op = on_rows(std::move(name), "gemm", m, n, {"a", "b"});
  op.set_size("k", k);
  op.set_size(op.batch_size = "batch", batch);
  op.output_elements *= batch;
  op.macs = op.output_elements * k;
  return op;
}

Operator convolution(std::string name, kernel::Sizes sizes) {
  Operator op{.name = std::move(name),
              .kernel = "conv",
              .sizes = std::move(sizes),
              .reads = {"x"},
              .weight = "filters",
              .batch_size = "batch"};
  double pixels = op.size("batch", 1);
  op.parameters = op.size("in_channels") / op.size("groups", 1) * op.size("out_channels");
  for (const std::string side : {"height", "width"}) {
    const auto along = [&](const std::string& key, std::int64_t fallback) {
      return op.size(key + "_" + side.front(), fallback);
    };
    const double spare =
        op.size(side) + 2 * along("pad", 0) - along("dilation", 1) * (along("filter", 1) - 1) - 1;
    pixels *= std::floor(spare / along("stride", 1)) + 1;
    op.parameters *= along("filter", 1);
  }
  op.macs = pixels * op.parameters;
  op.output_elements = pixels * op.size("out_channels");
  for (const char* vector : {"with_scale", "with_bias"})
    if (op.size(vector) != 0) op.parameters += op.size("out_channels");
  if (op.size("with_residual") != 0) op.reads.emplace_back("residual");
  if (op.size("groups") > 1 && op.size("groups") == op.size("in_channels")) {
    op.kernel = "depthwise_conv";
    std::erase_if(op.sizes, [](const auto& size) { return size.first == "groups"; });
  }
  return op;
}

Operator reduction(std::string name, std::int64_t outer, std::int64_t length, std::int64_t inner,
                   bool is_maximum) {
  Operator op = on_rows(std::move(name), "reduce", outer, length, {"x"});
  op.set_size("inner", inner);
  op.set_size("maximum", is_maximum ? 1 : 0);
  op.output_elements = static_cast<double>(outer) * inner;
  return op;
}

Operator chain(std::string name, std::int64_t rows, std::int64_t cols, const ChainWork& work) {
  Operator op = on_rows(std::move(name), "chain", rows, cols, {"a", "b", "c"});
  op.reads.resize(work.inputs, "rest");
  op.sizes.insert(op.sizes.end(), {{"inputs", work.inputs},
                                   {"vectors", work.vectors},
                                   {"steps", work.steps},
                                   {"specials", work.specials}});
  return op;
}

Operator rowwise(std::string name, std::string kernel, std::int64_t rows, std::int64_t cols) {
  Operator op = on_rows(std::move(name), std::move(kernel), rows, cols, {"x"});
  op.parameters = op.kernel == "layer_norm" ? 2 * cols : op.kernel == "rms_norm" ? cols : 0;
  return op;
}

Operator elementwise(std::string name, std::int64_t rows, std::int64_t cols, int inputs,
                     Activation activation) {
  Operator op = on_rows(std::move(name), "elementwise", rows, cols, {"a", "b"});
  op.reads.resize(inputs);
  op.set_size("inputs", inputs);
  op.set_size("activation", static_cast<std::int64_t>(activation));
  return op;
}

Operator gating(std::string name, std::int64_t rows, std::int64_t cols, Activation activation) {
  Operator op = on_rows(std::move(name), "gated_activation", rows, cols, {"gate", "up"});
  op.set_size("activation", static_cast<std::int64_t>(activation));
  return op;
}

Operator embedding(std::string name, std::int64_t rows, std::int64_t cols, std::int64_t entries) {
  Operator op = on_rows(std::move(name), "gather", rows, cols, {});
  op.set_size("entries", entries);
  op.weight = "table";
  op.parameters = entries * cols;
  op.stays_wide = true;
  return op;
}

Operator attention(std::string name, const AttentionShape& shape) {
  const std::int64_t window = shape.window < shape.keys ? shape.window : 0;
  Operator op{.name = std::move(name),
              .kernel = shape.queries == 1 ? "attention_decode" : "attention_prefill",
              .sizes = {{"batch", shape.batch},
                        {"heads", shape.heads},
                        {"kv_heads", shape.kv_heads},
                        {"kv_length", shape.keys},
                        {"head_dim", shape.head_dim},
                        {"window", window}},
              .reads = {"q", "k", "v"},
              .batch_size = "batch",
              .part = Part::Attention};
  if (shape.queries > 1) {
    op.set_size("q_length", shape.queries);
    op.set_size("causal", shape.is_causal ? 1 : 0);
  }
  // Pairs of a query and a key that it sees, among the first `length` positions.
  const auto pairs = [&](std::int64_t length) {
    const auto reach = static_cast<double>(window > 0 ? std::min(window, length) : length);
    return reach * (reach + 1) / 2 + (length - reach) * reach;
  };
  const double seen = shape.is_causal ? pairs(shape.keys) - pairs(shape.keys - shape.queries)
                                      : static_cast<double>(shape.queries) * shape.keys;
  const double width = static_cast<double>(shape.batch) * shape.heads * shape.head_dim;
  op.output_elements = width * shape.queries;
  op.macs = 2 * width * seen;
  return op;
}

Operator communication(std::string name, const engine::Collective& collective) {
  return {.name = std::move(name), .kernel = std::string(name_of(collective.op)), .collective = collective};
}

}  // namespace tcosim::workload
