#include <algorithm>
#include <cmath>

#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

using enum Primitive;

/// Computes one element of a constant result from the operands' elements at that position.
using ConstantFolding = double (*)(const Numbers& x);

struct Pointwise {
  const char* name;
  Primitive kind;
  /// The number of operands that `function` needs.
  std::size_t operands = 1;
  /// Set only for operators that exporters use to compute shapes.
  ConstantFolding function = nullptr;
  bool gives_truth = false;
};

constexpr double truth(bool holds) { return holds ? 1 : 0; }

// clang-format off
constexpr auto table = std::to_array<Pointwise>({
    {"Add", Add, 2, [](const Numbers& x) { return x[0] + x[1]; }},
    {"Sub", Add, 2, [](const Numbers& x) { return x[0] - x[1]; }},
    {"Mul", Multiply, 2, [](const Numbers& x) { return x[0] * x[1]; }},
    {"Div", Divide, 2, [](const Numbers& x) { return x[0] / x[1]; }},
    {"Mod", Divide, 2, [](const Numbers& x) { return x[0] - std::floor(x[0] / x[1]) * x[1]; }},
    {"Pow", Special, 2, [](const Numbers& x) { return std::pow(x[0], x[1]); }},
    {"Neg", Multiply, 1, [](const Numbers& x) { return -x[0]; }},
    {"Abs", Arithmetic, 1, [](const Numbers& x) { return std::abs(x[0]); }},
    {"Floor", Arithmetic, 1, [](const Numbers& x) { return std::floor(x[0]); }},
    {"Ceil", Arithmetic, 1, [](const Numbers& x) { return std::ceil(x[0]); }},
    {"Round", Arithmetic, 1, [](const Numbers& x) { return std::nearbyint(x[0]); }},
    {"Sign", Arithmetic, 1, [](const Numbers& x) { return truth(x[0] > 0) - truth(x[0] < 0); }},
    {"Min", Arithmetic, 1, [](const Numbers& x) { return std::ranges::min(x); }},
    {"Max", Arithmetic, 1, [](const Numbers& x) { return std::ranges::max(x); }},
    {"Relu", Relu, 1, [](const Numbers& x) { return std::max(x[0], 0.0); }},
    {"Sqrt", Special, 1, [](const Numbers& x) { return std::sqrt(x[0]); }},
    {"Reciprocal", Special, 1, [](const Numbers& x) { return 1 / x[0]; }},
    {"Where", Arithmetic, 3, [](const Numbers& x) { return x[0] != 0 ? x[1] : x[2]; }},
    {"Equal", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] == x[1]); }, true},
    {"Less", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] < x[1]); }, true},
    {"LessOrEqual", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] <= x[1]); }, true},
    {"Greater", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] > x[1]); }, true},
    {"GreaterOrEqual", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] >= x[1]); }, true},
    {"Not", Arithmetic, 1, [](const Numbers& x) { return truth(x[0] == 0); }, true},
    {"And", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] != 0 && x[1] != 0); }, true},
    {"Or", Arithmetic, 2, [](const Numbers& x) { return truth(x[0] != 0 || x[1] != 0); }, true},
    {"Xor", Arithmetic, 2, [](const Numbers& x) { return truth((x[0] != 0) != (x[1] != 0)); }, true},
    {"IsNaN", Arithmetic, 1, nullptr, true}, {"IsInf", Arithmetic, 1, nullptr, true},
    {"Sum", Add}, {"Mean", Add}, {"Trilu", Arithmetic}, {"BitShift", Arithmetic}, {"BitwiseAnd", Arithmetic},
    {"BitwiseNot", Arithmetic}, {"BitwiseOr", Arithmetic}, {"BitwiseXor", Arithmetic},
    {"LeakyRelu", Clamp}, {"PRelu", Clamp}, {"ThresholdedRelu", Clamp}, {"Shrink", Clamp},
    {"HardSigmoid", Clamp}, {"HardSwish", Clamp},
    {"Exp", Special}, {"Log", Special}, {"Sin", Special}, {"Cos", Special}, {"Tan", Special}, {"Tanh", Special},
    {"Sinh", Special}, {"Cosh", Special}, {"Asin", Special}, {"Acos", Special}, {"Atan", Special},
    {"Asinh", Special}, {"Acosh", Special}, {"Atanh", Special}, {"Erf", Erf},
    {"RandomNormalLike", Special}, {"RandomUniformLike", Special},
    {"Sigmoid", Sigmoid}, {"Softsign", Sigmoid}, {"Softplus", Sigmoid}, {"Elu", Sigmoid}, {"Selu", Sigmoid},
    {"Celu", Sigmoid}, {"Gelu", Gelu}, {"Mish", Gelu}, {"Swish", Silu},
    {"Silu", Silu}, {"QuickGelu", Silu}, {"FastGelu", Gelu}, {"BiasGelu", Gelu},
});
// clang-format on

/// Strength reduction, such as x * x to a square: returns the cheaper primitive, and may drop operands.
Primitive simplify(const Call& call, Primitive kind, Call::Inputs& operands) {
  if (kind == Divide && call[1].is_constant()) return Multiply;
  if (kind == Multiply && operands.size() == 2 && operands[0] == operands[1]) {
    operands.pop_back();
    return Square;
  }
  if (call.node.type != "Pow" || !call[1].is_constant()) return kind;
  // Exponents in 16 bits are not decoded, and are nearly always 2.
  const Numbers exponent = call[1].numbers.value_or(Numbers{2});
  return exponent == Numbers{2} ? Square : exponent == Numbers{3} ? Clamp : kind;
}

/// Exporters build a causal mask as a triangle, or by comparing a column of positions with a row of them. The
/// edge of a sliding window is such a comparison with one side shifted.
std::optional<std::int64_t> causal_window_of(const Call& call) {
  const std::string& type = call.node.type;
  if (type == "Trilu") return 0;
  if (!type.starts_with("Less") && !type.starts_with("Greater")) return std::nullopt;
  const auto is_column = [](const Value& value) { return value.rank() > 1 && value.shape.back() == 1; };
  const auto is_row = [](const Value& value) {
    return value.rank() > 0 && value.elements() > 1 &&
           (value.rank() == 1 || value.shape[value.rank() - 2] == 1);
  };
  for (const auto& [queries, keys] : {std::pair{&call[0], &call[1]}, {&call[1], &call[0]}}) {
    if (!is_column(*queries) || !is_row(*keys) || keys->shape.back() == 1 || !is_integer(keys->type.element))
      continue;
    const Numbers from = queries->numbers.value_or(Numbers{});
    const Numbers to = keys->numbers.value_or(Numbers{});
    const std::int64_t shift = from.empty() || to.empty() ? 0 : to_integer(to.back() - from.back());
    return shift > 1 ? shift : 0;
  }
  return std::nullopt;
}

void apply(const Pointwise& rule, const Call& call) {
  Shape shape = call[0].shape;
  for (std::size_t i = 1; i < rule.operands; ++i) call.require(call.has(i), "an input is missing");
  Call::Inputs operands = call.inputs();
  const bool follows_first = call.node.type == "PRelu" || call.integer("broadcast", 0) != 0;
  for (const Value* operand : operands)
    if (!follows_first) shape = call.broadcast(shape, operand->shape);
  const bool is_known =
      std::ranges::all_of(operands, [](const Value* operand) { return operand->numbers.has_value(); });
  const Primitive kind = simplify(call, rule.kind, operands);
  Value result = call.step(kind, operands, std::move(shape));
  result.type = rule.gives_truth ? index_type : call[rule.operands == 3 ? 1 : 0].type;
  result.causal_window = causal_window_of(call);
  const bool is_fmod = call.node.type == "Mod" && call.integer("fmod", 0) != 0;
  if (is_known && rule.function != nullptr && !follows_first)
    evaluate(result, [&, x = Numbers(call.node.inputs.size())](const Shape& position) mutable {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = number_at(call.numbers(i), call[i].shape, position);
      const double exact = is_fmod ? std::fmod(x[0], x[1]) : rule.function(x);
      return is_integer(result.type.element) ? std::trunc(exact) : round_to(result.type.element, exact);
    });
  call.give(std::move(result));
}

void clip(const Call& call) {
  Value result = call.step(Clamp, {&call[0]}, call[0].shape);
  const auto bound = [&](std::size_t input, double none) {
    const Numbers given = call.has(input) ? call[input].numbers.value_or(Numbers{}) : Numbers{none};
    return given.size() == 1 && call.node.attributes.empty() ? given[0] : NAN;
  };
  const double low = bound(1, -HUGE_VAL);
  const double high = bound(2, HUGE_VAL);
  if (call[0].numbers && low <= high)
    evaluate(result, [&](const Shape& position) {
      return std::clamp(number_at(call.numbers(0), call[0].shape, position), low, high);
    });
  call.give(std::move(result));
}

/// Kernels convert as they load and store, so a change of type is no work of its own.
void cast(const Call& call) {
  constexpr std::int64_t truth_code = 9;
  const std::int64_t code = call.integer("to", 0);
  Value result = call[0];
  result.type =
      call.node.type == "CastLike" ? call[1].type : call.trace.tensor(call.node.name, {}, code).type;
  if (result.numbers && is_integer(result.type.element))
    for (double& number : *result.numbers)
      number = code == truth_code ? truth(number != 0) : std::trunc(number);
  call.give(std::move(result));
}

void quantise(const Call& call) {
  const bool is_dynamic = call.node.type == "DynamicQuantizeLinear";
  Value result = is_dynamic ? call.step(Clamp, {&call[0]}, call[0].shape) : call[0];
  constexpr std::int64_t byte_code = 2;
  const std::int64_t code = call.integer("output_dtype", 0);
  result.type =
      call.has(2) ? call[2].type : call.trace.tensor(call.node.name, {}, code == 0 ? byte_code : code).type;
  // Its scales are counted where the result is dequantised.
  call.attribute("block_size");
  result.stored.reset();
  result.blocks.reset();
  result.numbers.reset();
  call.give({}, 1);
  call.give({.type = result.type}, 2);
  call.give(std::move(result));
}

void dequantise(const Call& call) {
  Value result = call[0];
  result.stored = result.type.element;
  if (const std::int64_t block = call.integer("block_size", 0); block != 0 && result.is_constant())
    result.blocks = block_format(call, plain_format(*result.stored), block, call[1],
                                 call.has(2) ? bits_of(*result.stored) : 0);
  const std::int64_t code = call.integer("output_dtype", 0);
  result.type = code == 0 ? call[1].type : call.trace.tensor(call.node.name, {}, code).type;
  result.numbers.reset();
  call.give(std::move(result));
}

/// In inference, the statistics fold into a scale and a bias. In training, they are computed per channel.
void batch_norm(const Call& call) {
  const Value& x = call.with_rank(0, 1);
  if (call.integer("training_mode", 0) != 0 && !x.is_constant()) {
    const std::int64_t channels = x.rank() > 1 ? x.shape[1] : 1;
    Operator op = rowwise(call.node.name, OpKind::LayerNorm, channels, x.elements() / channels);
    op.batch_size = "n";
    call.give(call.emit(std::move(op), {&x}, {&call[1], &call[2]}, x.shape));
    for (const std::size_t statistic : {1, 2}) call.give({{channels}, x.type}, statistic);
    return;
  }
  call.give(x.is_constant() ? call.fold({&x, &call[1], &call[2]}, x.shape)
                            : call.emit(primitive(call.node.name, Affine, x.elements(), 2), {&x},
                                        {&call[1], &call[2]}, x.shape));
}

void local_response_norm(const Call& call) {
  const Value& x = call.with_rank(0, 2);
  const Operator rows = primitive({}, Copy, x.elements());
  call.give(call.emit(chain(call.node.name, rows.size("m"), rows.size("n"),
                            {.steps = call.integer("size", 1) + 2, .specials = 2}),
                      {&x}, {}, x.shape));
}

}  // namespace

Rules pointwise_rules() {
  Rules rules{{"BatchNormalization", batch_norm},
              {"Cast", cast},
              {"CastLike", cast},
              {"Clip", clip},
              {"CumSum", [](const Call& call) { call.give(call.step(Clamp, {&call[0]}, call[0].shape)); }},
              {"DequantizeLinear", dequantise},
              {"DynamicQuantizeLinear", quantise},
              {"LRN", local_response_norm},
              {"QuantizeLinear", quantise}};
  for (const Pointwise& rule : table) rules[rule.name] = [&rule](const Call& call) { apply(rule, call); };
  return rules;
}

}  // namespace tcosim::workload::onnx
