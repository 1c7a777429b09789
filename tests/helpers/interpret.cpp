#include "helpers/interpret.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include <Eigen/Core>
#include <fmt/format.h>

#include "helpers/elements.hpp"

namespace tcosim {
namespace {

using Tile = Eigen::MatrixXd;

double stretched(const Tile& tile, Eigen::Index row, Eigen::Index col) {
  return tile(tile.rows() == 1 ? 0 : row, tile.cols() == 1 ? 0 : col);
}

double inside(const Tile& tile, Eigen::Index row, Eigen::Index col) {
  return row < tile.rows() && col >= 0 && col < tile.cols() ? tile(row, col) : 0;
}

/// A column's bytes are one string of bits, the lowest first.
double field_of(const Tile& bytes, Eigen::Index row, Eigen::Index col, std::int64_t bits) {
  double field = 0;
  for (std::int64_t bit = (row + 1) * bits; bit-- > row * bits;)
    field = 2 * field + static_cast<double>(std::llround(inside(bytes, bit / 8, col)) >> (bit % 8) & 1);
  return field;
}

Tile running_sums(Tile tile) {
  for (Eigen::Index col = 1; col < tile.cols(); ++col) tile.col(col) += tile.col(col - 1);
  return tile;
}

/// The tags of each row's largest elements among `fresh` and `best`, from the largest down.
Tile tags_of_largest(const Tile& fresh, const Tile& best, const Tile& fresh_tags, Tile tags) {
  for (Eigen::Index row = 0; row < best.rows(); ++row) {
    std::vector<std::pair<double, double>> all;
    all.reserve(best.cols() + fresh.cols());
    for (Eigen::Index col = 0; col < best.cols(); ++col) all.emplace_back(best(row, col), tags(row, col));
    for (Eigen::Index col = 0; col < fresh.cols(); ++col)
      all.emplace_back(fresh(row, col), stretched(fresh_tags, row, col));
    std::ranges::stable_sort(all, std::greater{}, [](const auto& each) { return each.first; });
    for (Eigen::Index col = 0; col < best.cols(); ++col) tags(row, col) = all[col].second;
  }
  return tags;
}

/// The element at a row-major position of a view, or 0 if that lies outside its tiles.
double viewed(const kernel::View& view, const std::vector<Tile>& tiles, std::int64_t position) {
  std::int64_t source = view.start;
  for (const auto [count, stride] : std::views::reverse(view.axes)) {
    source += position % count * stride;
    position /= count;
  }
  for (const Tile& tile : tiles) {
    if (source >= 0 && source < tile.size()) return tile(source / tile.cols(), source % tile.cols());
    source -= tile.size();
  }
  return 0;
}

class Interpreter {
 public:
  Interpreter(const kernel::Kernel& kernel, ElementType dtype, const kernel::SymbolValues& symbols,
              const TensorValues& inputs)
      : kernel_(kernel), signature_(kernel.signature), dtype_(dtype) {
    evaluator_.bind(signature_.pool, symbols, signature_.symbols_of(kernel::SymbolKind::Index));
    for (const kernel::Tensor& tensor : signature_.tensors) {
      std::size_t count = 1;
      for (const kernel::ExprId side : tensor.shape) count *= evaluator_[side];
      const ElementType type = kernel.resolve(kernel.tensor_types[memory_.size()], dtype);
      std::vector<double>& elements = memory_.emplace_back(count, std::numeric_limits<double>::quiet_NaN());
      if (!tensor.is_input()) continue;
      const auto given = inputs.find(tensor.name);
      if (given == inputs.end() || given->second.size() != count)
        throw InputError(tensor.where, fmt::format("the input '{}' needs {} values", tensor.name, count));
      std::ranges::transform(given->second, elements.begin(), [&](double x) { return round_to(type, x); });
    }
  }

  TensorValues run() {
    for (const kernel::GridCode& grid : kernel_.grids) {
      if (grid.grid.condition != kernel::no_expr && evaluator_[grid.grid.condition] == 0) continue;
      code_ = &grid.code;
      values_.assign(grid.code.size(), {});
      run_blocks(grid, 0);
    }
    TensorValues outputs;
    for (std::size_t id = 0; id < memory_.size(); ++id)
      if (signature_.tensors[id].is_output()) outputs[signature_.tensors[id].name] = memory_[id];
    return outputs;
  }

 private:
  using Code = std::vector<kernel::TileInstruction>;

  std::int64_t whole(kernel::ExprId id) { return evaluator_.range(id).low; }

  void run_blocks(const kernel::GridCode& grid, std::size_t axis) {
    if (axis == grid.grid.axes.size()) return run_until_end(grid.code, 0);
    for (std::int64_t i = 0; i < evaluator_[grid.grid.axes[axis].count]; ++i) {
      evaluator_.set_index(grid.grid.axes[axis].index, {i, i});
      run_blocks(grid, axis + 1);
    }
  }

  void run_until_end(const Code& code, std::size_t at) {
    // Carries change together, so that one may yield another's old value.
    std::vector<std::pair<int, Tile>> yielded;
    for (; at < code.size() && code[at].op != kernel::TileOp::End; ++at) {
      const kernel::TileInstruction& instruction = code[at];
      switch (instruction.op) {
        case kernel::TileOp::Loop: at = run_loop(code, at); break;
        case kernel::TileOp::Yield:
          yielded.emplace_back(instruction.operands[0].payload(), value(instruction.operands[1]));
          break;
        case kernel::TileOp::Store: store(instruction); break;
        default: values_[at] = rounded(compute(instruction), instruction.type);
      }
    }
    for (auto& [carry, tile] : yielded) values_[carry] = std::move(tile);
  }

  /// Returns the position of the loop's end.
  std::size_t run_loop(const Code& code, std::size_t start) {
    const auto [index, count] = code[start].counter;
    std::size_t at = start + 1;
    for (; code[at].op == kernel::TileOp::Carry; ++at) values_[at] = value(code[at].operands[0]);
    const std::int64_t trips = kernel::trips_of(code[start].counter, whole(count));
    for (std::int64_t i = 0; i < trips; ++i) {
      if (index != kernel::no_symbol) evaluator_.set_index(index, {i, i});
      run_until_end(code, at);
    }
    for (int depth = 1;; ++at) {
      if (code[at].op == kernel::TileOp::Loop) ++depth;
      if (code[at].op == kernel::TileOp::End && --depth == 0) return at;
    }
  }

  Tile value(kernel::Operand operand) {
    switch (operand.kind()) {
      case kernel::Operand::Kind::Value: return values_[operand.payload()];
      case kernel::Operand::Kind::Immediate: return Tile::Constant(1, 1, operand.payload());
      case kernel::Operand::Kind::Literal: return Tile::Constant(1, 1, kernel_.literals[operand.payload()]);
      default: return Tile::Constant(1, 1, static_cast<double>(whole(operand.payload())));
    }
  }

  Tile rounded(Tile tile, const kernel::TileType& type) const {
    const ElementType element = kernel_.resolve(type.element, dtype_);
    if (!type.uniform)
      for (double& x : tile.reshaped()) x = round_to(element, x);
    return tile;
  }

  /// Where an element of an accessed tile lies, or null if it is outside the tensor.
  double* element(const kernel::TileInstruction& instruction, Eigen::Index row, Eigen::Index col) {
    const kernel::Access& access = instruction.access;
    for (const kernel::Operand mask : instruction.mask_operands())
      if (stretched(values_[mask.payload()], row, col) == 0) return nullptr;
    for (std::size_t i = 0; i < access.spans.size(); ++i) {
      const std::int64_t position = whole(access.spans[i].offset) + (i == 0 ? row : col);
      if (position < 0 || position >= evaluator_[access.spans[i].limit]) return nullptr;
      evaluator_.set_index(access.spans[i].index, {position, position});
    }
    const auto ranges = std::ranges::count_if(
        access.axes, [](const kernel::Access::Axis& axis) { return axis.extent != kernel::no_expr; });
    std::int64_t along = ranges == 1 ? row + col : row;
    std::int64_t address = 0;
    for (std::size_t i = 0; i < access.axes.size(); ++i) {
      const kernel::Access::Axis& axis = access.axes[i];
      const std::int64_t step = axis.extent == kernel::no_expr ? 0 : std::exchange(along, col);
      std::int64_t position = axis.offset == kernel::no_expr
                                  ? std::llround(values_[instruction.gathered().payload()](step))
                                  : whole(axis.offset) + step;
      for (std::size_t j = 0; j < instruction.shifts.size(); ++j)
        if (instruction.shifts[j].axis == i)
          position += std::llround(stretched(values_[instruction.shift_operands()[j].payload()], row, col));
      const std::int64_t side = evaluator_[signature_.tensors[access.tensor].shape[i]];
      if (position < 0 || position >= side) return nullptr;
      address = address * side + position;
    }
    return &memory_[access.tensor][address];
  }

  void store(const kernel::TileInstruction& instruction) {
    const Tile tile = rounded(value(instruction.operands[0]), instruction.type);
    for (Eigen::Index row = 0; row < evaluator_[instruction.type.rows]; ++row)
      for (Eigen::Index col = 0; col < evaluator_[instruction.type.cols]; ++col)
        if (double* place = element(instruction, row, col))
          *place = stored(instruction, *place, stretched(tile, row, col));
  }

  double stored(const kernel::TileInstruction& instruction, double old, double value) const {
    if (!instruction.atomic) return value;
    const ElementType type = kernel_.resolve(instruction.type.element, dtype_);
    const kernel::TileOp op = *instruction.atomic;
    return round_to(type, kernel::is_on_bits(op) ? apply_to_words(op, width_of(type), old, value)
                                                 : apply_to_numbers(op, old, value));
  }

  /// An element of a bitcast. Narrower ones lie along the side that grows, the lowest bits first.
  double reinterpreted(const kernel::TileInstruction& instruction, const Tile& tile, Eigen::Index row,
                       Eigen::Index col) const {
    const ElementType from =
        kernel_.resolve((*code_)[instruction.operands[0].payload()].type.element, dtype_);
    const ElementType to = kernel_.resolve(instruction.type.element, dtype_);
    const Eigen::Index down = evaluator_[instruction.type.rows] / tile.rows();
    const Eigen::Index across = evaluator_[instruction.type.cols] / tile.cols();
    return decode(to,
                  encode(from, tile(row / down, col / across)) >> (row % down + col % across) * bits_of(to));
  }

  Tile compute(const kernel::TileInstruction& instruction) {
    std::vector<Tile> in;
    in.reserve(instruction.operands.size());
    for (const kernel::Operand operand : instruction.operands) in.push_back(value(operand));
    switch (instruction.op) {
      case kernel::TileOp::Dot:
        return in.size() > 2 ? Tile(in[0].lazyProduct(in[1]) + in[2]) : Tile(in[0].lazyProduct(in[1]));
      case kernel::TileOp::DotScaled: {
        Tile sum = in[4];
        const Eigen::Index block = (in[0].cols() + in[2].rows() - 1) / in[2].rows();
        for (Eigen::Index k = 0; k < in[0].cols(); ++k)
          sum += in[0].col(k).cwiseProduct(in[2].row(k / block).transpose()) *
                 in[1].row(k).cwiseProduct(in[3].row(k / block));
        return sum;
      }
      case kernel::TileOp::DotSparse: {
        Tile sum = in[3];
        for (Eigen::Index kept = 0; kept < in[1].rows(); ++kept) {
          for (Eigen::Index col = 0; col < sum.cols(); ++col) {
            const Eigen::Index k = kept / 2 * 4 + (std::llround(in[2](kept / 4, col)) >> (kept % 4 * 2) & 3);
            sum.col(col) += in[0].col(k) * in[1](kept, col);
          }
        }
        return sum;
      }
      case kernel::TileOp::RowCumsum: return running_sums(in[0]);
      case kernel::TileOp::ColCumsum: return running_sums(in[0].transpose()).transpose();
      case kernel::TileOp::RowTop: return tags_of_largest(in[0], in[1], in[0], in[1]);
      case kernel::TileOp::RowTopTags: return tags_of_largest(in[0], in[1], in[2], in[3]);
      case kernel::TileOp::Transpose: return in[0].transpose();
      case kernel::TileOp::RowSum: return in[0].rowwise().sum();
      case kernel::TileOp::RowMax: return in[0].rowwise().maxCoeff();
      case kernel::TileOp::RowMin: return in[0].rowwise().minCoeff();
      case kernel::TileOp::ColSum: return in[0].colwise().sum();
      case kernel::TileOp::ColMax: return in[0].colwise().maxCoeff();
      case kernel::TileOp::ColMin: return in[0].colwise().minCoeff();
      default: break;
    }
    Tile result(evaluator_[instruction.type.rows], evaluator_[instruction.type.cols]);
    for (Eigen::Index row = 0; row < result.rows(); ++row)
      for (Eigen::Index col = 0; col < result.cols(); ++col)
        result(row, col) = compute_element(instruction, in, row, col);
    return result;
  }

  double compute_element(const kernel::TileInstruction& instruction, const std::vector<Tile>& in,
                         Eigen::Index row, Eigen::Index col) {
    const auto at = [&](std::size_t operand) { return stretched(in[operand], row, col); };
    switch (instruction.op) {
      case kernel::TileOp::Load: {
        const double* place = element(instruction, row, col);
        return place == nullptr ? 0 : *place;
      }
      case kernel::TileOp::Rows: return static_cast<double>(row);
      case kernel::TileOp::Cols: return static_cast<double>(col);
      case kernel::TileOp::Select: return at(0) != 0 ? at(1) : at(2);
      case kernel::TileOp::Unpack: return field_of(in[0], row, col, std::llround(at(1)));
      case kernel::TileOp::Repeat: return inside(in[0], row / std::max(std::llround(at(1)), 1LL), col);
      case kernel::TileOp::Deinterleave: return inside(in[0], row, 2 * col + std::llround(at(1)));
      case kernel::TileOp::Histogram:
        return static_cast<double>((in[0].array() == static_cast<double>(col)).count());
      case kernel::TileOp::Bitcast: return reinterpreted(instruction, in[0], row, col);
      case kernel::TileOp::View:
      case kernel::TileOp::Shuffle:
        return viewed(instruction.view, in, row * evaluator_[instruction.type.cols] + col);
      case kernel::TileOp::Lookup: return inside(in[0], 0, std::llround(at(1)));
      default: break;
    }
    if (kernel::is_on_bits(instruction.op)) {
      const kernel::TypeName words = (*code_)[instruction.operands[0].payload()].type.element;
      return apply_to_words(instruction.op, width_of(kernel_.resolve(words, dtype_)), at(0), at(1));
    }
    // A factor such as 0.5 is no integer, whatever it meets.
    if (const ElementType type = kernel_.resolve(instruction.type.element, dtype_);
        instruction.op == kernel::TileOp::Multiply && is_integer(type) && !instruction.type.uniform &&
        at(0) == std::trunc(at(0)) && at(1) == std::trunc(at(1)))
      return apply_to_words(instruction.op, width_of(type), at(0), at(1));
    return apply_to_numbers(instruction.op, at(0), at(in.size() - 1));
  }

  const kernel::Kernel& kernel_;
  const kernel::Signature& signature_;
  ElementType dtype_;
  kernel::Evaluator evaluator_;
  std::vector<std::vector<double>> memory_;
  const Code* code_ = nullptr;
  std::vector<Tile> values_;
};

}  // namespace

TensorValues interpret(const kernel::Kernel& kernel, ElementType dtype, const kernel::SymbolValues& symbols,
                       const TensorValues& inputs) {
  return Interpreter(kernel, dtype, symbols, inputs).run();
}

}  // namespace tcosim
