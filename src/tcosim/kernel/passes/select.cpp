#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/dataflow.hpp"
#include "tcosim/kernel/expr/signature_print.hpp"
#include "tcosim/kernel/passes/expansion.hpp"
#include "tcosim/kernel/passes/matrix_rules.hpp"
#include "tcosim/kernel/passes/passes.hpp"

namespace tcosim::kernel {
namespace {

/// Scores have about 16 bits that tell them apart, and each round of a bisection settles one.
constexpr std::int64_t bisection_rounds = 16;

/// The type in which the matrix units multiply `type`: itself, or the narrowest supported one that holds it.
std::optional<ElementType> matrix_type(const hardware::MatrixUnits& units, ElementType type) {
  using enum ElementType;
  std::vector<ElementType> choices{type};
  if (type == Int4) choices.push_back(Int8);
  if (type == Fp4 || type == Fp6) choices.push_back(Fp8);
  if (bits_of(type) <= 16 && type != Int16) choices.insert(choices.end(), {Bf16, Fp16, Tf32, Fp32});
  if (type == Tf32) choices.push_back(Fp32);
  const auto found =
      std::ranges::find_if(choices, [&](ElementType choice) { return units.supports(choice); });
  return found == choices.end() ? std::nullopt : std::optional(*found);
}

class Selector {
 public:
  Selector(const Kernel& kernel, const GridCode& grid, const hardware::Architecture& chip,
           const LoweringOptions& structure, Signature& signature)
      : kernel_(kernel),
        signature_(signature),
        code_(grid.code),
        chip_(chip),
        structure_(structure),
        names_(kernel.signature),
        results_(grid.code.size()),
        launch_{.grid = grid.grid, .streams = {{"compute"}}} {
    // Lowering adds these names to the signature later.
    for (const std::string_view name : added_knobs) names_.take(name);
  }

  Launch run() {
    const bool is_persistent = structure_.persistent.value_or(chip_.compute.core.has_async_tensor_cores()) &&
                               std::ranges::any_of(code_, is_matmul, &TileInstruction::op);
    launch_.overlaps_blocks = !chip_.compute.core.is_simt() || is_persistent;
    const std::vector<bool> needed = find_needed(code_);
    for (int at = 0; at < std::ssize(code_); ++at) {
      source_ = &code_[at];
      // Uniform values emit no instruction: the scalar unit computes them, off the critical path.
      if (needed[at] && !source_->type.uniform) results_[at] = select(at);
    }
    return std::move(launch_);
  }

 private:
  /// What a blocked-IR value lowers to: its lowered value's id, and the unpadded part of each side.
  struct Result {
    int value = -1;
    Side rows;
    Side cols;
  };

  /// A loop, or an `if`, with its positions in the kernel and in the program.
  struct OpenLoop {
    int source;
    std::ptrdiff_t lowered;
    bool repeats;
  };

  Result operand(std::size_t position) const {
    const Operand given = source_->operands[position];
    return given.is_value() ? results_[given.payload()] : Result{};
  }

  std::vector<int> tile_operands() const {
    std::vector<int> values;
    for (std::size_t i = 0; i < source_->operands.size(); ++i)
      if (operand(i).value >= 0) values.push_back(operand(i).value);
    return values;
  }

  ElementType element() const { return kernel_.resolve(source_->type.element, structure_.dtype); }

  int add_value(ElementType type, ExprId rows, ExprId cols, std::string_view name = {}) {
    launch_.values.push_back({names_.take(name), type, rows, cols});
    return static_cast<int>(launch_.values.size() - 1);
  }

  int result_value(std::string_view fallback = {}) {
    return add_value(element(), source_->type.rows, source_->type.cols,
                     source_->name.empty() ? fallback : source_->name);
  }

  int emit(Instruction instruction) {
    instruction.where = source_->where;
    return launch_.streams[0].code.emplace_back(std::move(instruction)).result;
  }

  int vector(VectorOp op, int result, std::vector<int> operands) {
    return emit(
        {.opcode = Opcode::Vector, .result = result, .operands = std::move(operands), .vector_op = op});
  }

  int derived(VectorOp op, int value, ElementType type) {
    const Value from = launch_.values[value];
    return vector(op, add_value(type, from.rows, from.cols), {value});
  }

  int scan(int result, int value, bool each_row) {
    return emit({.opcode = Opcode::Reduce,
                 .result = result,
                 .operands = {value},
                 .each_row = each_row,
                 .is_scan = true});
  }
  int converted(int value, ElementType type) {
    return launch_.values[value].type == type ? value : derived(VectorOp::Convert, value, type);
  }

  /// A result that inherits its operands' padding.
  Result like_operands(int value) const {
    Result result{value, {source_->type.rows}, {source_->type.cols}};
    for (std::size_t i = 0; i < source_->operands.size(); ++i) {
      const Result from = operand(i);
      if (result.rows.offset == no_expr && from.rows.size == result.rows.size) result.rows = from.rows;
      if (result.cols.offset == no_expr && from.cols.size == result.cols.size) result.cols = from.cols;
    }
    return result;
  }

  Result select(int at) {
    const TileOp op = source_->op;
    switch (op) {
      case TileOp::Load: return load();
      case TileOp::Store: store(); return {};
      case TileOp::Loop:
        loops_.push_back({at, std::ssize(launch_.streams[0].code), source_->counter.index != no_symbol});
        emit({.opcode = Opcode::Loop, .stages = source_->stages, .counter = source_->counter});
        return {};
      case TileOp::Carry: return carry();
      case TileOp::Yield: vector(VectorOp::Move, operand(0).value, {operand(1).value}); return {};
      case TileOp::End:
        loops_.pop_back();
        emit({.opcode = Opcode::End});
        return {};
      case TileOp::Fill:
      case TileOp::Rows:
      case TileOp::Cols: return like_operands(vector(VectorOp::Fill, result_value(), tile_operands()));
      case TileOp::Cast: return cast();
      case TileOp::Histogram: return histogram();
      case TileOp::Bitcast: return bitcast();
      case TileOp::Dot: return product(operand(0), operand(1), 2);
      case TileOp::DotScaled: return scaled_product();
      case TileOp::DotSparse: return sparse_product();
      case TileOp::Transpose: return transpose(at);
      case TileOp::Divide: return divide();
      case TileOp::RowTop: return largest();
      case TileOp::RowTopTags: return tags_of_largest();
      default: break;
    }
    if (is_on_bits(op)) return on_words();
    if (is_scan(op)) return like_operands(scan(result_value(), operand(0).value, op == TileOp::RowCumsum));
    if (!is_reduction(op)) return elementwise();
    return like_operands(emit({.opcode = Opcode::Reduce,
                               .result = result_value(),
                               .operands = tile_operands(),
                               .each_row = reduces_rows(op)}));
  }

  Result load() {
    const Access& access = source_->access;
    const Tensor& tensor = kernel_.signature.tensors[access.tensor];
    Result result{result_value(tensor.name + "_tile"), {source_->type.rows}, {source_->type.cols}};
    transfer({.opcode = Opcode::Load,
              .result = result.value,
              .is_described = source_->is_described,
              .aligned = source_->aligned,
              .stages = source_->stages});
    for (std::size_t i = 0; i < access.spans.size(); ++i) {
      const auto& span = access.spans[i];
      Side& side = i == 0 ? result.rows : result.cols;
      side = Side{span.extent, span.offset, span.limit};
    }
    bool is_first = true;
    for (std::size_t i = 0; i < access.axes.size(); ++i) {
      const auto [offset, extent] = access.axes[i];
      if (extent == no_expr) continue;
      Side& side = std::exchange(is_first, false) && i + 1 < access.axes.size() ? result.rows : result.cols;
      if (offset != no_expr) side = {extent, offset, tensor.shape[i]};
    }
    return result;
  }

  /// A store that overlaps later work reads a copy of its value. `fuse` removes the copy where that is safe.
  void store() {
    int value = operand(0).value;
    const bool overlaps = launch_.overlaps_blocks || std::ranges::any_of(loops_, &OpenLoop::repeats);
    const bool is_staged =
        chip_.compute.core.is_simt() && source_->access.fragment.value_or(Fragment{}).is_shared;
    if (value < 0 || overlaps || is_staged || loaded(value)) {
      const int copy = result_value(kernel_.signature.tensors[source_->access.tensor].name + "_tile");
      value = vector(value < 0   ? VectorOp::Fill
                     : is_staged ? VectorOp::Shuffle
                                 : VectorOp::Move,
                     copy, value < 0 ? std::vector<int>{} : std::vector{value});
    }
    // A GPU's cache has adders for atomics. Elsewhere the lanes do that work.
    if (source_->atomic && !chip_.compute.core.is_simt()) value = derived(VectorOp::Add, value, element());
    transfer({.opcode = Opcode::Store, .operands = {value}, .is_atomic = source_->atomic.has_value()});
  }

  /// Completes a load or a store with its place, where each shift becomes its typical offset.
  void transfer(Instruction instruction) {
    Expressions& pool = signature_.pool;
    instruction.access = source_->access;
    if (instruction.access.is_gather())
      instruction.operands.push_back(results_[source_->gathered().payload()].value);
    for (const auto [axis, typical] : source_->shifts) {
      ExprId& offset = instruction.access.axes[axis].offset;
      offset = pool.binary(ExprOp::Add, typical, offset);
    }
    const ExprId one = pool.constant(1);
    std::array sides{one, one};
    for (const Operand shift : source_->shift_operands()) {
      const TileType& type = code_[shift.payload()].type;
      sides = {type.rows == one ? sides[0] : type.rows, type.cols == one ? sides[1] : type.cols};
    }
    if (sides != std::array{one, one}) instruction.pieces = pool.binary(ExprOp::Multiply, sides[0], sides[1]);
    if (instruction.opcode == Opcode::Load && !source_->shifts.empty()) await_shifts(instruction);
    // Predicates and addresses cost what it takes to compute them, and nothing to apply.
    for (const auto& operands : {source_->shift_operands(), source_->mask_operands()})
      for (const Operand each : operands) keep(results_[each.payload()].value);
    emit(std::move(instruction));
  }

  /// Reads a value at no cost, so that it is computed and lives until here.
  void keep(int value) { derived(VectorOp::Fill, value, launch_.values[value].type); }

  /// Makes a load wait for the data behind its address, but no more often than that changes.
  void await_shifts(Instruction& load) {
    const std::span<const Operand> shifts = source_->shift_operands();
    const int last = std::ranges::max(shifts, {}, &Operand::payload).payload();
    const auto later = std::ranges::find_if(
        loops_, [&](const OpenLoop& loop) { return loop.source > last && loop.repeats; });
    int value = results_[last].value;
    if (later != loops_.end()) {
      // The loop's loads all wait for one instruction before it.
      if (!awaited_.emplace(later->source, last).second) return;
      value = derived(VectorOp::Add, value, ElementType::Int32);
      move_before(later);
    } else {
      // The load stream works out addresses from what it has loaded, and so can run ahead.
      const int start = loops_.empty() ? -1 : loops_.back().source;
      const int behind = last_load_behind(code_, shifts, start).value_or(last);
      if (!awaited_.emplace(start, behind).second) return;
      value = results_[behind].value;
    }
    load.operands.push_back(value);
  }

  /// Moves the last instruction to just before an open loop.
  void move_before(std::vector<OpenLoop>::iterator loop) {
    std::vector<Instruction>& code = launch_.streams[0].code;
    std::rotate(code.begin() + loop->lowered, code.end() - 1, code.end());
    for (; loop != loops_.end(); ++loop) ++loop->lowered;
  }

  /// A loaded tile that is only read as another type is loaded as that type, and so stays where it lands.
  Result bitcast() {
    const Operand from = source_->operands[0];
    const auto reads = [&](const TileInstruction& user) {
      return std::ranges::any_of(
          user.operands, [&](Operand each) { return each.is_value() && each.payload() == from.payload(); });
    };
    if (code_[from.payload()].op != TileOp::Load || std::ranges::count_if(code_, reads) > 1 ||
        bits_of(element()) > bits_of(launch_.values[operand(0).value].type))
      return elementwise();
    Value& value = launch_.values[operand(0).value];
    value = {value.name, element(), source_->type.rows, source_->type.cols};
    return like_operands(operand(0).value);
  }

  bool loaded(int value) const {
    const std::vector<Instruction>& code = launch_.streams[0].code;
    return std::ranges::find(code, value, &Instruction::result)->opcode == Opcode::Load;
  }

  /// A carry starts as a copy, made just before its loop.
  Result carry() {
    const int value = vector(VectorOp::Move, result_value(), {operand(0).value});
    move_before(loops_.end() - 1);
    return like_operands(value);
  }

  Result cast() {
    const int value = operand(0).value;
    if (value >= 0 && launch_.values[value].type == element()) return operand(0);
    if (value < 0) return like_operands(vector(VectorOp::Fill, result_value(), {}));
    // int24 is stored in a 32-bit word, so converting an integer to it is only a mask.
    const bool masks = element() == ElementType::Int24 && is_integer(launch_.values[value].type);
    return like_operands(vector(masks ? VectorOp::Select : VectorOp::Convert, result_value(), {value}));
  }

  /// Arithmetic on bits. Hardware splits a multiply's result at bit 32, so the low or high half for a
  /// narrower type needs a mask or a shift too.
  Result on_words() {
    const ElementType words = launch_.values[operand(0).value].type;
    if (!is_integer(words))
      throw InputError(source_->where,
                       fmt::format("'{}' takes integers, not {}", name_of(source_->op), name_of(words)));
    if (!is_mul_lo_or_hi(source_->op)) return elementwise();
    const VectorOp op = source_->op == TileOp::MultiplyLow ? VectorOp::Multiply : VectorOp::MultiplyHigh;
    if (words == ElementType::Int32) return like_operands(vector(op, result_value(), tile_operands()));
    const int half = vector(op, add_value(words, source_->type.rows, source_->type.cols), tile_operands());
    return like_operands(vector(VectorOp::Select, result_value(), {half}));
  }

  /// Matrix units read either layout, so a transpose that feeds only matmuls is free.
  Result transpose(int at) {
    const bool folds = std::ranges::all_of(code_, [&](const TileInstruction& user) {
      const auto reads = [&](Operand given) { return given.is_value() && given.payload() == at; };
      const std::size_t factors = is_matmul(user.op) ? 2 : 0;
      return std::ranges::none_of(std::span(user.operands).subspan(factors), reads);
    });
    const Result from = operand(0);
    return {folds ? from.value : vector(VectorOp::Shuffle, result_value(), {from.value}), from.cols,
            from.rows};
  }

  /// Matrix units that apply block scales only wait for them. On others, the lanes scale both factors in 16
  /// bits.
  Result scaled_product() {
    std::array factors{operand(0), operand(1)};
    const bool is_native = chip_.compute.core.matrix.scales_blocks() && !structure_.on_lanes;
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const int scales = operand(2 + i).value;
      const TileInstruction& made = code_[source_->operands[2 + i].payload()];
      const bool is_unscaled = made.op == TileOp::Fill &&
                               made.operands[0].kind() == Operand::Kind::Immediate &&
                               made.operands[0].payload() == 1;
      if (is_native || is_unscaled) {
        keep(scales);
        continue;
      }
      const int wide = converted(factors[i].value, ElementType::Bf16);
      const Value shape = launch_.values[wide];
      factors[i].value =
          vector(VectorOp::Multiply, add_value(shape.type, shape.rows, shape.cols), {wide, scales});
    }
    return product(factors[0], factors[1], 4);
  }

  /// Matrix units that skip zeros only wait for the places. For others, the lanes put the zeros back.
  Result sparse_product() {
    const Result a = operand(0);
    Result b{operand(1).value, a.cols, operand(1).cols};
    const int places = operand(2).value;
    const ElementType type = launch_.values[b.value].type;
    const hardware::MatrixUnits& units = chip_.compute.core.matrix;
    if (units.sparse && matrix_type(units, type) && !structure_.on_lanes) {
      keep(places);
      return product(a, b, 3, true);
    }
    const int is_kept = vector(VectorOp::Compare, add_value(type, b.rows.size, b.cols.size), {places});
    b.value = vector(VectorOp::Select, add_value(type, b.rows.size, b.cols.size), {is_kept, b.value});
    return product(a, b, 3);
  }

  /// `sum` is the position of the operand that it adds to, if there is one.
  Result product(const Result& a, const Result& b, std::size_t sum, bool is_sparse = false) {
    const ElementType given =
        std::ranges::max(launch_.values[a.value].type, launch_.values[b.value].type, {}, bits_of);
    const std::optional<ElementType> native = structure_.on_lanes && !source_->is_native
                                                  ? std::nullopt
                                                  : matrix_type(chip_.compute.core.matrix, given);
    Instruction instruction{.opcode = Opcode::Matrix,
                            .type = native.value_or(given),
                            .on_lanes = !native,
                            .is_sparse = is_sparse};
    instruction.sides = {a.rows, b.cols, a.cols.offset != no_expr ? a.cols : b.rows};
    // Units that scale blocks also multiply narrow floats of two widths, at the rate of the wider.
    const auto factor = [&](int value) {
      const bool is_mixed = source_->op == TileOp::DotScaled && instruction.type == given &&
                            bits_of(given) <= 8 &&
                            chip_.compute.core.matrix.supports(launch_.values[value].type);
      return is_mixed ? value : converted(value, instruction.type);
    };
    instruction.operands = {factor(a.value), factor(b.value)};
    instruction.result = result_value();
    if (source_->operands.size() > sum)
      instruction.operands.push_back(vector(VectorOp::Move, instruction.result, {operand(sum).value}));
    return {emit(std::move(instruction)), a.rows, b.cols};
  }

  /// Top-k finds each row's threshold in rounds that compare all its elements and count them: a round for
  /// each of k if those are few, and otherwise a bisection. A scan then gives the elements above it their
  /// places.
  Result largest() {
    Expressions& pool = signature_.pool;
    const Value best = launch_.values[operand(1).value];
    const Value fresh = launch_.values[operand(0).value];
    const ExprId both = pool.binary(ExprOp::Add, fresh.cols, best.cols);
    const int threshold = vector(VectorOp::Fill, add_value(best.type, best.rows, pool.constant(1)), {});
    const auto marks = [&] {
      return vector(VectorOp::Compare, add_value(best.type, best.rows, both),
                    {operand(0).value, operand(1).value, threshold});
    };
    emit({.opcode = Opcode::Loop,
          .counter = {round_index(), pool.binary(ExprOp::Min, best.cols, pool.constant(bisection_rounds))}});
    const int count = emit({.opcode = Opcode::Reduce,
                            .result = add_value(best.type, best.rows, pool.constant(1)),
                            .operands = {marks()}});
    vector(VectorOp::Select, threshold, {threshold, count});
    emit({.opcode = Opcode::End});
    const int places = marks();
    scan(places, places, true);
    return like_operands(vector(VectorOp::Shuffle, result_value(), {places}));
  }

  /// Tags travel to the places that `row_top` finds for their elements.
  Result tags_of_largest() {
    const Value fresh = launch_.values[operand(0).value];
    const int chosen = vector(VectorOp::Select, add_value(element(), fresh.rows, fresh.cols),
                              {operand(0).value, operand(2).value});
    return like_operands(vector(VectorOp::Shuffle, result_value(), {chosen, operand(3).value}));
  }

  /// Lanes vote on each bit of their elements, and each lane tallies its own bins from the votes. With 32
  /// lanes and 8 bits, that is an instruction for every four bins.
  Result histogram() {
    Expressions& pool = signature_.pool;
    const int votes = derived(VectorOp::Shuffle, operand(0).value, ElementType::Int32);
    emit({.opcode = Opcode::Loop,
          .counter = {round_index(), pool.binary(ExprOp::CeilDivide, source_->type.cols, pool.constant(4))}});
    vector(VectorOp::Select, votes, {votes});
    emit({.opcode = Opcode::End});
    return like_operands(vector(VectorOp::Shuffle, result_value(), {votes}));
  }

  SymbolId round_index() {
    if (round_index_ != no_symbol) return round_index_;
    if (std::ssize(signature_.symbols) + std::ssize(added_knobs) >= symbol_limit)
      throw InputError(source_->where, fmt::format("'{}' needs an index, and the kernel has too many already",
                                                   name_of(source_->op)));
    signature_.symbols.push_back({names_.take(UniqueNames(signature_).take("round")), SymbolKind::Index});
    return round_index_ = static_cast<SymbolId>(signature_.symbols.size() - 1);
  }

  /// Multiplies by the reciprocal, which is computed at the divisor's shape, before any broadcast.
  Result divide() {
    std::vector<int> factors = tile_operands();
    if (operand(0).value < 0) return like_operands(vector(VectorOp::Special, result_value(), factors));
    if (operand(1).value >= 0) factors[1] = derived(VectorOp::Special, factors[1], element());
    return like_operands(vector(VectorOp::Multiply, result_value(), factors));
  }

  Result elementwise() {
    const std::vector<VectorOp> ops = expansion(source_->op);
    std::vector<int> operands = tile_operands();
    for (std::size_t i = 0; i + 1 < ops.size(); ++i) operands = {derived(ops[i], operands[0], element())};
    if (source_->op == TileOp::Silu || source_->op == TileOp::Gelu) operands.push_back(operand(0).value);
    return like_operands(vector(ops.back(), result_value(), operands));
  }

  const Kernel& kernel_;
  /// The program's, which gains the index of any loop that selection adds.
  Signature& signature_;
  const std::vector<TileInstruction>& code_;
  const hardware::Architecture& chip_;
  const LoweringOptions& structure_;
  UniqueNames names_;
  std::vector<Result> results_;
  Launch launch_;
  const TileInstruction* source_ = nullptr;
  std::vector<OpenLoop> loops_;
  /// The scopes and values for which a load has waited. Later loads issue after that one anyway.
  std::set<std::pair<int, int>> awaited_;
  SymbolId round_index_ = no_symbol;
};

}  // namespace

Program passes::select(const Kernel& kernel, const hardware::Architecture& chip,
                       const LoweringOptions& structure) {
  Program program{kernel.signature, chip.compute.core.style()};
  require_fragment_strides(kernel, chip, structure.dtype, program.signature);
  for (std::size_t id = 0; id < kernel.tensor_types.size(); ++id)
    program.storage.push_back(
        {kernel.resolve(kernel.tensor_types[id], structure.dtype),
         {kernel.signature.tensors[id].role == TensorRole::Workspace ? Placement::Dram
                                                                     : structure.placement}});
  for (const auto& [name, place] : structure.places) {
    const int tensor = kernel.signature.find_tensor(name);
    if (tensor < 0) throw InputError({}, fmt::format("{} has no tensor '{}'", kernel.signature.name, name));
    program.storage[tensor].place = place;
  }
  Expressions& pool = program.signature.pool;
  for (const GridCode& grid : kernel.grids) {
    Launch& launch =
        program.launches.emplace_back(Selector(kernel, grid, chip, structure, program.signature).run());
    if (grid.threads != no_expr && chip.compute.core.is_simt())
      launch.warps =
          pool.binary(ExprOp::CeilDivide, grid.threads, pool.constant(chip.compute.core.simt().warp_size));
  }
  return program;
}

}  // namespace tcosim::kernel
