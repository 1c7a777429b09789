#include "tcosim/kernel/blocked/verify.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/kernel/blocked/text.hpp"

namespace tcosim::kernel {
namespace {

class TypeRules {
 public:
  TypeRules(const Kernel& kernel, const std::vector<TileInstruction>& code,
            const TileInstruction& instruction, ExprId one)
      : kernel_(kernel), code_(code), instruction_(instruction), one_(one) {}

  TileType result() const {
    const TileOp op = instruction_.op;
    switch (op) {
      case TileOp::Load: return addressed();
      case TileOp::Store: return fitted(addressed(), operand(0), "the place that it is stored to");
      case TileOp::Histogram: return counted();
      case TileOp::Bitcast: return reinterpreted();
      case TileOp::View:
      case TileOp::Shuffle: return viewed();
      case TileOp::Carry: return tile(0);
      case TileOp::Yield: return yielded();
      case TileOp::Fill: return fitted(instruction_.type, operand(0), "the tile that it fills");
      case TileOp::Rows: return {{ElementType::Int32}, instruction_.type.rows, one_};
      case TileOp::Cols: return {{ElementType::Int32}, one_, instruction_.type.cols};
      case TileOp::Cast: return {instruction_.type.element, operand(0).rows, operand(0).cols};
      case TileOp::Dot: return product();
      case TileOp::DotScaled: return scaled_product();
      case TileOp::DotSparse: return sparse_product();
      case TileOp::Deinterleave: return deinterleaved();
      case TileOp::Transpose: return {tile(0).element, tile(0).cols, tile(0).rows};
      case TileOp::Select: return selection();
      case TileOp::Unpack:
      case TileOp::Repeat: return lengthened();
      case TileOp::Lookup: return looked_up();
      case TileOp::RowCumsum:
      case TileOp::ColCumsum: return tile(0);
      case TileOp::RowTop: return largest();
      case TileOp::RowTopTags: return tags_of_largest();
      default: break;
    }
    if (is_reduction(op))
      return {tile(0).element, reduces_rows(op) ? tile(0).rows : one_,
              reduces_rows(op) ? one_ : tile(0).cols};
    if (is_unary(op)) return operand(0);
    if (is_on_bits(op)) return on_words();
    return is_binary(op) ? joined(operand(0), operand(1)) : TileType{};
  }

 private:
  [[noreturn]] void refuse(std::string_view cause, std::string_view help = {}) const {
    throw InputError(instruction_.where, cause, help);
  }

  std::string show(const TileType& type) const { return print_tile_type(kernel_, type); }

  TileType operand(std::size_t position) const {
    if (position >= instruction_.operands.size())
      refuse(fmt::format("'{}' lacks an operand", name_of(instruction_.op)));
    const Operand given = instruction_.operands[position];
    return given.is_value() ? code_[given.payload()].type : TileType{{}, one_, one_, true};
  }

  TileType tile(std::size_t position) const {
    const TileType type = operand(position);
    if (type.uniform)
      refuse(fmt::format("'{}' needs a tile, not a single number", name_of(instruction_.op)),
             "write fill(NUMBER, TYPE[ROWS, COLS])");
    return type;
  }

  ExprId stretched(ExprId a, ExprId b, const TileType& left, const TileType& right) const {
    if (a != b && a != one_ && b != one_)
      refuse(fmt::format("the shapes of {} and {} do not match", show(left), show(right)),
             "sides must be written alike, or be 1");
    return a == one_ ? b : a;
  }

  void same_element(const TileType& a, const TileType& b) const {
    if (!a.uniform && !b.uniform && a.element != b.element)
      refuse(fmt::format("the elements of {} and {} differ", show(a), show(b)),
             fmt::format("write cast(TILE, {})", print_type(kernel_, a.element)));
  }

  TileType joined(const TileType& a, const TileType& b) const {
    same_element(a, b);
    return {a.uniform ? b.element : a.element, stretched(a.rows, b.rows, a, b),
            stretched(a.cols, b.cols, a, b), a.uniform && b.uniform};
  }

  TileType fitted(const TileType& place, const TileType& value, std::string_view what) const {
    if (joined(place, value) != place)
      refuse(fmt::format("{} is larger than {}, {}", show(value), what, show(place)));
    return place;
  }

  TileType yielded() const {
    if (tile(1) != tile(0))
      refuse(fmt::format("this yields {} for a carry of {}", show(tile(1)), show(tile(0))),
             "a carry keeps its type and shape");
    return tile(0);
  }

  TileType selection() const {
    const TileType choices = joined(operand(1), operand(2));
    TileType condition = operand(0);
    if (!choices.uniform) condition.element = choices.element;
    TileType type = joined(choices, condition);
    type.element = choices.element;
    return type;
  }

  TileType lengthened() const {
    const bool unpacks = instruction_.op == TileOp::Unpack;
    if (unpacks && tile(0).element != TypeName{ElementType::Int8}) refuse("'unpack' takes a tile of int8");
    if (!unpacks) same_element(instruction_.type, tile(0));
    if (tile(0).cols != instruction_.type.cols)
      refuse(fmt::format("the columns of {} and {} differ", show(tile(0)), show(instruction_.type)));
    return instruction_.type;
  }

  TileType reinterpreted() const {
    if (tile(0).rows != instruction_.type.rows && tile(0).cols != instruction_.type.cols)
      refuse(fmt::format("{} and {} have neither side in common", show(tile(0)), show(instruction_.type)));
    return instruction_.type;
  }

  TileType counted() const {
    const TileType bins{{ElementType::Int32}, one_, instruction_.type.cols};
    if (tile(0).element != bins.element || instruction_.type != bins)
      refuse("'histogram' takes a tile of int32, and gives a row of int32");
    return bins;
  }

  TileType viewed() const {
    for (std::size_t i = 0; i == 0 || i < instruction_.operands.size(); ++i)
      same_element(instruction_.type, tile(i));
    return instruction_.type;
  }

  /// The accessed tile, over which each shift and each mask must stretch.
  TileType addressed() const {
    const TileType accessed = access_type();
    const std::size_t count = instruction_.operands.size();
    for (std::size_t i = count - instruction_.masks - instruction_.shifts.size(); i < count; ++i) {
      const TileType given = tile(i);
      if (i + instruction_.masks < count && given.element != TypeName{ElementType::Int32})
        refuse(fmt::format("'plus' takes a tile of int32, not {}", show(given)));
      fitted(accessed, {accessed.element, given.rows, given.cols}, "the tile that is transferred");
    }
    return accessed;
  }

  TileType deinterleaved() const {
    same_element(instruction_.type, tile(0));
    if (tile(0).rows != instruction_.type.rows)
      refuse(fmt::format("the rows of {} and {} differ", show(tile(0)), show(instruction_.type)));
    return instruction_.type;
  }

  /// The factors' types may differ, as fp8 activations and fp4 weights do.
  TileType scaled_product() const {
    const TileType a = tile(0);
    const TileType b = tile(1);
    if (a.cols != b.rows)
      refuse(fmt::format("cannot multiply {} by {}: the inner sides differ", show(a), show(b)));
    if (tile(2).cols != a.rows || tile(3).cols != b.cols || tile(2).rows != tile(3).rows)
      refuse(fmt::format("{} and {} are not the scales of {} and {}", show(tile(2)), show(tile(3)), show(a),
                         show(b)),
             "scales have a row for each block of the sum, and a column for each row of the first factor or "
             "column of the second");
    const TileType sum{a.element.widened(), a.rows, b.cols};
    if (tile(4) != sum)
      refuse(fmt::format("the product is {}, but it is added to {}", show(sum), show(tile(4))));
    return sum;
  }

  TileType sparse_product() const {
    same_element(tile(0), tile(1));
    if (tile(2).cols != tile(1).cols)
      refuse(fmt::format("{} are not the places of {}", show(tile(2)), show(tile(1))),
             "places have a column for each column of the values");
    const TileType sum{tile(0).element.widened(), tile(0).rows, tile(1).cols};
    if (tile(3) != sum)
      refuse(fmt::format("the product is {}, but it is added to {}", show(sum), show(tile(3))));
    return sum;
  }

  TileType looked_up() const {
    if (tile(0).rows != one_) refuse(fmt::format("a table is one row, but this is {}", show(tile(0))));
    return {tile(0).element, tile(1).rows, tile(1).cols};
  }

  TileType largest() const {
    same_element(tile(0), tile(1));
    if (tile(0).rows != tile(1).rows)
      refuse(fmt::format("the rows of {} and {} differ", show(tile(0)), show(tile(1))));
    return tile(1);
  }

  TileType tags_of_largest() const {
    const TileType best = largest();
    const TileType tags{tile(3).element, best.rows, best.cols};
    if (tile(3) != tags) refuse(fmt::format("{} does not tag {}", show(tile(3)), show(best)));
    fitted({tags.element, tile(0).rows, tile(0).cols}, tile(2), "the tile that it tags");
    return tags;
  }

  TileType on_words() const {
    TileType type = joined(tile(0), operand(1));
    if (is_mul_lo_or_hi(instruction_.op)) type.element = {ElementType::Int32};
    return type;
  }

  TileType product() const {
    const TileType a = tile(0);
    const TileType b = tile(1);
    same_element(a, b);
    if (a.cols != b.rows)
      refuse(fmt::format("cannot multiply {} by {}: the inner sides differ", show(a), show(b)),
             "the first tile's columns must be the second's rows; transpose(TILE) exchanges them");
    const bool keeps_type = instruction_.is_native && instruction_.operands.size() > 2;
    const TileType sum{keeps_type ? tile(2).element : a.element.widened(), a.rows, b.cols};
    if (instruction_.operands.size() > 2 && tile(2) != sum)
      refuse(fmt::format("the product is {}, but it is added to {}", show(sum), show(tile(2))));
    return sum;
  }

  /// The type of the accessed tile. A 1-D access is a row if it runs along the last axis, or else a column.
  TileType access_type() const {
    const Access& access = instruction_.access;
    std::vector<ExprId> sides;
    sides.reserve(2);
    for (const Access::Span& span : access.spans) sides.push_back(span.extent);
    for (const Access::Axis& axis : access.axes)
      if (axis.extent != no_expr) sides.push_back(axis.extent);
    if (sides.size() == 1 && access.axes.back().extent != no_expr) sides.insert(sides.begin(), one_);
    sides.resize(2, one_);
    return {kernel_.tensor_types[access.tensor], sides[0], sides[1]};
  }

  const Kernel& kernel_;
  const std::vector<TileInstruction>& code_;
  const TileInstruction& instruction_;
  ExprId one_;
};

class GridVerifier {
 public:
  GridVerifier(const Kernel& kernel, const GridCode& grid, ExprId one, std::vector<bool>& written)
      : kernel_(kernel),
        signature_(kernel.signature),
        code_(grid.code),
        one_(one),
        written_(written),
        written_before_(written),
        visible_(grid.code.size()) {
    blocks_.push_back({-1, signature_.verify_grid(grid.grid)});
    signature_.verify_scope(grid.threads, 0, grid.grid.where);
    for (int at = 0; at < std::ssize(code_); ++at) check(at);
    if (blocks_.size() > 1) throw InputError(code_[blocks_.back().start].where, "this loop has no end");
    for (const TileInstruction& instruction : code_)
      if (instruction.op == TileOp::Load) check_source(instruction);
    if (stored_.empty()) throw InputError(grid.grid.where, "this grid stores nothing, so it has no effect");
  }

 private:
  struct Block {
    int start;
    SymbolSet indices;
    int awaited_yields = 0;
  };

  void check(int at) {
    const TileInstruction& instruction = code_[at];
    const Location& where = instruction.where;
    const SymbolSet indices = blocks_.back().indices;
    for (const Operand operand : instruction.operands) {
      if (operand.kind() == Operand::Kind::Index) signature_.verify_scope(operand.payload(), indices, where);
      if (operand.is_value() && (operand.payload() >= at || !visible_[operand.payload()]))
        throw InputError(where, "an operand is not defined here");
    }
    if (instruction.op == TileOp::Load || instruction.op == TileOp::Store)
      signature_.verify_access(instruction.access, indices, where);
    SymbolSet spanned = indices;
    for (const Access::Span& span : instruction.access.spans) spanned |= set_of(span.index);
    for (const Shift& shift : instruction.shifts) signature_.verify_scope(shift.typical, spanned, where);
    for (const ExprId id : {instruction.aligned, instruction.stages}) signature_.verify_scope(id, 0, where);
    if (infer_type(kernel_, code_, instruction, one_) != instruction.type)
      throw InputError(where, "the result's type does not follow from the operands");
    signature_.verify_scope(instruction.type.rows, 0, where);
    signature_.verify_scope(instruction.type.cols, 0, where);
    switch (instruction.op) {
      case TileOp::Loop:
        blocks_.push_back(
            {at, signature_.verify_loop(instruction.counter, indices, std::ssize(blocks_), where)});
        break;
      case TileOp::End: close(at); break;
      case TileOp::Yield: --blocks_.back().awaited_yields; break;
      case TileOp::Store: check_target(instruction); break;
      case TileOp::Carry: ++blocks_.back().awaited_yields; [[fallthrough]];
      default: visible_[at] = true;
    }
  }

  void close(int at) {
    if (blocks_.size() == 1) throw InputError(code_[at].where, "no loop ends here");
    const Block block = blocks_.back();
    blocks_.pop_back();
    if (block.awaited_yields != 0)
      throw InputError(code_[block.start].where, "each carry needs one yielded value");
    int inner = block.start + 1;
    while (code_[inner].op == TileOp::Carry) ++inner;
    std::fill(visible_.begin() + inner, visible_.begin() + at, false);
  }

  void check_target(const TileInstruction& store) {
    const Tensor& tensor = signature_.tensors[store.access.tensor];
    if (tensor.role == TensorRole::Input)
      throw InputError(store.where, fmt::format("'{}' is an input, and cannot be stored to", tensor.name));
    if (store.atomic && tensor.role != TensorRole::InOut)
      throw InputError(store.where,
                       fmt::format("an atomic reads '{}', so that must be 'inout'", tensor.name));
    written_[store.access.tensor] = true;
    stored_.push_back(store.access.tensor);
  }

  /// Blocks run in any order, so only an earlier grid's results are safe to read.
  void check_source(const TileInstruction& load) const {
    const int id = load.access.tensor;
    const Tensor& tensor = signature_.tensors[id];
    if (!tensor.is_input() && (!written_before_[id] || std::ranges::count(stored_, id) > 0))
      throw InputError(load.where, fmt::format("'{}' cannot be loaded here", tensor.name),
                       "a grid may load inputs, and what earlier grids stored and it does not; declare it "
                       "'inout' to update it in place");
  }

  const Kernel& kernel_;
  const Signature& signature_;
  const std::vector<TileInstruction>& code_;
  ExprId one_;
  std::vector<bool>& written_;
  std::vector<bool> written_before_;
  std::vector<bool> visible_;
  std::vector<int> stored_;
  std::vector<Block> blocks_;
};

}  // namespace

TileType infer_type(const Kernel& kernel, const std::vector<TileInstruction>& code,
                    const TileInstruction& instruction, ExprId one) {
  return TypeRules(kernel, code, instruction, one).result();
}

void verify(const Kernel& kernel) {
  const Signature& signature = kernel.signature;
  signature.verify_declarations();
  const ExprId one = Expressions(signature.pool).constant(1);
  std::vector<bool> written(signature.tensors.size());
  for (const GridCode& grid : kernel.grids) const GridVerifier checked(kernel, grid, one, written);
  for (std::size_t id = 0; id < written.size(); ++id) {
    const Tensor& tensor = signature.tensors[id];
    if (tensor.is_output() && !written[id])
      throw InputError(tensor.where, fmt::format("nothing is stored to the output '{}'", tensor.name));
  }
}

}  // namespace tcosim::kernel
