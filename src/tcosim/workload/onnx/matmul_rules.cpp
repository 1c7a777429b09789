#include <algorithm>
#include <utility>

#include "tcosim/support/base/text.hpp"
#include "tcosim/workload/onnx/rules.hpp"

namespace tcosim::workload::onnx {
namespace {

/// The dimensions of `batch` matmuls of [m, k] by [k, n].
struct Sides {
  std::int64_t batch = 1;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;

  /// Folds an axis of the result into `batch`, `m` or `n`, given its length in each operand.
  void add(std::int64_t in_a, std::int64_t in_b) {
    (in_a == in_b ? batch : in_b == 1 ? m : n) *= std::max(in_a, in_b);
  }
};

Value multiply(const Call& call, const Value& a, const Value& b, Sides sides, Shape shape) {
  if (a.is_constant() && !b.is_constant())
    return multiply(call, b, a, {sides.batch, sides.n, sides.m, sides.k}, std::move(shape));
  call.require(a.elements() > 0 && b.elements() > 0, "an input is empty");
  Operator op = batched_matmul(call.node.name, sides.batch, sides.m, sides.n, sides.k);
  set_types(op, a, b);
  if (a.is_constant()) {
    // A matmul of constants, as for RoPE angles, runs in every pass, but only once for the whole batch.
    op.batch_size.clear();
    call.trace.graph.add(std::move(op), {a.producer, b.producer});
    return call.fold({&a, &b}, std::move(shape));
  }
  if (!b.is_constant()) return call.emit(std::move(op), {&a, &b}, {}, std::move(shape));
  op.reads.pop_back();
  op.weight = "b";
  op.derive();
  op.batch_size = "m";
  if (sides.batch == 1) std::erase_if(op.sizes, [](const auto& size) { return size.first == "batch"; });
  return call.emit(std::move(op), {&a}, {&b}, std::move(shape));
}

/// A matmul with NumPy's broadcasting, after any transposes of the last two axes.
Value matrix_product(const Call& call, const Value& a, const Value& b) {
  call.require(a.rank() > 0 && b.rank() > 0, "it multiplies a single number");
  Shape left = a.rank() == 1 ? Shape{1, a.shape[0]} : a.shape;
  Shape right = b.rank() == 1 ? Shape{b.shape[0], 1} : b.shape;
  // FusedMatMul can first move an operand's leading axis behind its batch axes.
  for (const auto& [name, shape] : {std::pair{"transBatchA", &left}, {"transBatchB", &right}})
    if (call.integer(name, 0) != 0) std::rotate(shape->begin(), shape->begin() + 1, shape->end() - 1);
  if (call.integer("transA", 0) != 0 && a.rank() > 1) std::swap(left.back(), left[left.size() - 2]);
  if (call.integer("transB", 0) != 0 && b.rank() > 1) std::swap(right.back(), right[right.size() - 2]);
  const std::size_t rank = std::max(left.size(), right.size());
  left.insert(left.begin(), rank - left.size(), 1);
  right.insert(right.begin(), rank - right.size(), 1);
  call.require(left.back() == right[rank - 2], "the inner sides differ");

  Sides sides{.m = left[rank - 2], .n = right.back(), .k = left.back()};
  Shape shape = call.broadcast({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  if (a.rank() > 1) shape.push_back(sides.m);
  if (b.rank() > 1) shape.push_back(sides.n);
  for (std::size_t axis = 0; axis + 2 < rank; ++axis) sides.add(left[axis], right[axis]);
  return multiply(call, a, b, sides, std::move(shape));
}

void matmul(const Call& call) { call.give(matrix_product(call, call[0], call[1])); }

void give_with_bias(const Call& call, const Value& result, std::size_t bias) {
  call.give(call.has(bias) ? call.step(Primitive::Add, {&result, &call[bias]}, result.shape) : result);
}

void gemm(const Call& call) { give_with_bias(call, matrix_product(call, call[0], call[1]), 2); }

/// Multiplies in the weights' integer type, and gives reals. A real input is quantised first, as it runs.
Value integer_product(const Call& call, const Value& a, const Value& weights, const Value& scales) {
  Value codes = is_integer(a.type.element) ? a : call.step(Primitive::Clamp, {&a}, a.shape);
  codes.type = weights.type;
  codes.stored.reset();
  Value result = matrix_product(call, codes, weights);
  result.type = scales.type;
  return result;
}

/// Weights of 2 to 8 bits, packed in bytes, with a scale and perhaps a zero point for each block.
void packed_matmul(const Call& call) {
  const std::int64_t bits = call.integer("bits", 4);
  call.require(bits >= 2 && bits <= 8, "only weights of 2 to 8 bits are understood");
  Value weights{.shape = {call.integer("K", 0), call.integer("N", 0)}, .type = call[0].type};
  call.count(weights.shape);
  weights.stored = bits <= 4 ? ElementType::Int4 : ElementType::Int8;
  // Zero points are packed like the codes, or else have the scales' type.
  const int zero_point_bits = !call.has(3)                       ? 0
                              : is_integer(call[3].type.element) ? static_cast<int>(bits)
                                                                 : bits_of(call[3].type.element);
  weights.blocks = block_format(call, integer_format(static_cast<int>(bits)), call.integer("block_size", 0),
                                call[2], zero_point_bits);
  // The packed bytes stand for these weights, which count once however many nodes share them.
  const auto take = [&](std::size_t packed) {
    return std::exchange(call.trace.weights[packed].uncounted, 0) > 0;
  };
  if (call[1].weights.empty() || std::ranges::count_if(call[1].weights, take) > 0)
    call.trace.add_weight(weights, true);
  if (call.integer("accuracy_level", 0) > 1)
    call.trace.assumptions.insert(
        "MatMulNBits multiplies in its input's type, although 'accuracy_level' allows a narrower one");
  give_with_bias(call, matrix_product(call, call[0], weights), 5);
}

/// Expands `...` in an einsum term into one digit per axis, counted from the last.
std::string spell_out(std::string term, std::int64_t unnamed) {
  const std::size_t dots = term.find("...");
  if (dots == std::string::npos) return term;
  term.erase(dots, 3);
  for (std::int64_t axis = 0; axis < unnamed; ++axis) term.insert(dots, 1, static_cast<char>('0' + axis));
  return term;
}

void einsum(const Call& call) {
  std::string equation = call.text("equation", "");
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  const std::vector<std::string> terms = split(equation.substr(0, arrow), ',');
  call.require(terms.size() <= 2 && terms.size() == call.node.inputs.size(),
               "only equations of one or two operands are understood");

  std::map<char, std::array<std::int64_t, 2>> lengths;
  std::int64_t most_unnamed = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::int64_t unnamed =
        terms[i].find("...") == std::string::npos ? 0 : call[i].rank() + 3 - std::ssize(terms[i]);
    most_unnamed = std::max(most_unnamed, unnamed);
    const std::string letters = spell_out(terms[i], unnamed);
    call.require(letters.size() == call[i].shape.size(), "the equation does not suit the inputs");
    for (std::size_t axis = 0; axis < letters.size(); ++axis)
      lengths.try_emplace(letters[axis], std::array<std::int64_t, 2>{1, 1}).first->second[i] =
          call[i].shape[axis];
  }
  std::string kept = arrow == std::string::npos ? "..." : equation.substr(arrow + 2);
  for (const auto& [letter, length] : lengths)
    if (arrow == std::string::npos && std::ranges::count(equation, letter) == 1) kept += letter;
  kept = spell_out(kept, most_unnamed);

  Shape shape;
  for (const char letter : kept) {
    call.require(lengths.contains(letter) && std::ranges::count(kept, letter) == 1,
                 "the equation does not suit the inputs");
    shape.push_back(std::ranges::max(lengths[letter]));
  }
  Sides sides;
  for (const auto& [letter, length] : lengths) {
    const std::int64_t longer = call.broadcast({length[0]}, {length[1]})[0];
    if (kept.find(letter) == std::string::npos) {
      sides.k = call.count(Shape{sides.k, longer});
    } else {
      sides.add(length[0], length[1]);
    }
  }
  if (terms.size() == 2) return call.give(multiply(call, call[0], call[1], sides, std::move(shape)));
  if (sides.k == 1) return call.give(call.step(Primitive::Transpose, {&call[0]}, std::move(shape)));
  call.give(call.emit(reduction(call.node.name, sides.m, sides.k, 1), {&call[0]}, {}, std::move(shape)));
}

constexpr ChainWork lstm_cell{.inputs = 5, .steps = 6, .specials = 5};

/// RNN, GRU or LSTM. One matmul projects the inputs of all time steps. Each step then multiplies the hidden
/// state and applies the gates.
void recurrent(const Call& call, std::int64_t gates, const ChainWork& cell) {
  const Value& x = call.with_rank(0, 3, 3);
  Value input_weights = call.with_rank(1, 3, 3);
  Value state_weights = call.with_rank(2, 3, 3);
  // ONNX Runtime's quantised form has its weights transposed, and multiplies in their type.
  Value operand = x;
  if (!call.node.domain.empty()) {
    for (Value* weights : {&input_weights, &state_weights}) std::swap(weights->shape[1], weights->shape[2]);
    operand.stored = input_weights.type.element;
  }
  const bool is_batch_first = call.integer("layout", 0) != 0;
  const std::int64_t steps = x.shape[is_batch_first ? 1 : 0];
  const std::int64_t batch = x.shape[is_batch_first ? 0 : 1];
  const std::int64_t directions = state_weights.shape[0];
  const std::int64_t hidden = state_weights.shape[2];
  call.require(state_weights.shape[1] == gates * hidden &&
                   input_weights.shape == Shape{directions, gates * hidden, x.shape[2]},
               "its weights do not suit its input");
  const std::string& name = call.node.name;
  if (call.has(4))
    call.trace.assumptions.insert("every sequence has the full length, whatever 'sequence_lens' holds");

  Operator first =
      linear(name + "/inputs", steps * batch, x.shape[2], directions * gates * hidden, {.bias = call.has(3)});
  set_types(first, operand, input_weights);
  Call::Inputs held{&input_weights};
  for (const std::size_t option : {3, 7})
    if (call.has(option)) held.push_back(&call[option]);
  const Value inputs = call.emit(std::move(first), {&x}, held, {steps, batch, directions, gates * hidden});

  Operator second = linear(name + "/state", batch, hidden, gates * hidden, {.residual = true});
  set_types(second, operand, state_weights);
  const Value state;
  const Value sums =
      call.emit(std::move(second), {&state, &inputs}, {&state_weights}, {batch, gates * hidden});
  Operator third = chain(name + "/cell", batch, hidden, cell);
  third.reads.resize(1);
  Value all = call.emit(
      std::move(third), {&sums}, {},
      is_batch_first ? Shape{batch, steps, directions, hidden} : Shape{steps, directions, batch, hidden});
  for (const OperatorGraph::Id id : {sums.producer, all.producer}) {
    Operator& op = call.trace.graph.operators()[id];
    op.steps = steps;
    op.count = directions;
    op.set_parameters(op.parameters() / directions);
  }
  all.type = x.type;
  const Value last =
      call.view(all, is_batch_first ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden});
  call.give(std::move(all));
  call.give(last, 1);
  call.give(last, 2);
}

}  // namespace

Value project(const Call& call, const Value& x, const Value& weights, const Value* scales) {
  return scales != nullptr ? integer_product(call, x, weights, *scales) : matrix_product(call, x, weights);
}

void set_types(Operator& op, const Value& activations, const Value& weights) {
  const ElementType left = activations.stored_type();
  const ElementType right = weights.stored_type();
  op.dtype = bits_of(left) > bits_of(right) ? left : right;
  if (weights.is_constant() && (op.dtype != right || weights.blocks.has_value()))
    op.format = weights.format();
}

WeightFormat block_format(const Call& call, WeightFormat codes, std::int64_t block, const Value& scales,
                          int zero_point_bits) {
  call.require(block > 0 && block <= 1 << 20, "'block_size' is missing or out of range");
  codes.has_offsets = zero_point_bits > 0;
  return grouped_format(codes, static_cast<int>(block), bits_of(scales.type.element) + zero_point_bits);
}

Rules matmul_rules() {
  return {
      {"Einsum", einsum},
      {"Gemm", gemm},
      {"GRU", [](const Call& call) { recurrent(call, 3, {.inputs = 4, .steps = 4, .specials = 3}); }},
      {"LSTM", [](const Call& call) { recurrent(call, 4, lstm_cell); }},
      {"MatMul", matmul},
      {"MatMulInteger", matmul},
      {"QLinearMatMul", [](const Call& call) { call.give(matrix_product(call, call[0], call[3])); }},
      {"RNN", [](const Call& call) { recurrent(call, 1, {.specials = 1}); }},
      {"com.microsoft.DynamicQuantizeLSTM", [](const Call& call) { recurrent(call, 4, lstm_cell); }},
      {"com.microsoft.DynamicQuantizeMatMul",
       [](const Call& call) { give_with_bias(call, integer_product(call, call[0], call[1], call[2]), 4); }},
      {"com.microsoft.MatMulIntegerToFloat",
       [](const Call& call) { give_with_bias(call, integer_product(call, call[0], call[1], call[2]), 6); }},
      {"com.microsoft.FusedMatMul", matmul},
      {"com.microsoft.MatMulNBits", packed_matmul}};
}

}  // namespace tcosim::workload::onnx
