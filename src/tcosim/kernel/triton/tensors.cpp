#include "tcosim/kernel/triton/tensors.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tcosim::kernel::ttir {
namespace {

using Group = std::vector<Transfer*>;

class TensorDeclarer {
 public:
  TensorDeclarer(Builder& builder, std::vector<Transfer>& transfers,
                 const std::map<Poly, std::int64_t>& values)
      : builder_(builder), algebra_(builder.algebra), transfers_(transfers), values_(values) {
    for (Transfer& transfer : transfers_)
      if (!transfer.is_store)
        for (Layout::Axis& axis : transfer.layout.axes) unwrap(axis);
  }

  /// Transfers that agree on the strides share a tensor.
  void declare(const Buffer& buffer, int id) {
    Group all;
    for (Transfer& transfer : transfers_)
      if (transfer.buffer == id) all.push_back(&transfer);
    std::vector<Group> groups;
    for (Transfer* transfer : all) {
      add_last_axis(*transfer, all);
      const auto group = std::ranges::find_if(groups, [&](const Group& others) {
        return have_same_strides(others[0]->layout.axes, transfer->layout.axes);
      });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(transfer);
    }
    for (const Group& group : groups)
      declare(buffer, &group == groups.data() ? buffer.name : builder_.fresh_name(buffer.name), group);
  }

 private:
  static bool have_same_strides(const std::vector<Layout::Axis>& a, const std::vector<Layout::Axis>& b) {
    return std::ranges::equal(a, b, {}, &Layout::Axis::stride, &Layout::Axis::stride);
  }

  /// An address of the first element of a row does not show the axis along the row, which others may.
  static void add_last_axis(Transfer& transfer, const Group& all) {
    std::vector<Layout::Axis> longer = transfer.layout.axes;
    longer.push_back({1});
    if (transfer.layout.axes.back().stride != 1 && transfer.sides == Sides{1, 1} &&
        std::ranges::any_of(
            all, [&](const Transfer* other) { return have_same_strides(other->layout.axes, longer); }))
      transfer.layout.axes = longer;
  }

  /// Turns a wrapped load index (`x % limit`) into a bounded axis. Kernels wrap to avoid a mask on loads, and
  /// mask the store instead, so the two are equivalent only if a store has that mask.
  void unwrap(Layout::Axis& axis) {
    const auto wrap = algebra_.wrapped(axis.position);
    if (!wrap) return;
    const auto& [position, limit] = *wrap;
    for (const Transfer& transfer : transfers_)
      for (const Layout::Axis& stored : transfer.layout.axes)
        if (transfer.is_store && stored.position == position && stored.limit == limit)
          axis = {axis.stride, position, limit};
  }

  /// The value of a stride, or 0 if the caller did not give it.
  std::int64_t value_of(const Poly& stride) const {
    const auto& [factors, coefficient] = *stride.terms.begin();
    std::int64_t product = coefficient;
    for (const AtomId id : factors) {
      const auto value = values_.find({{id}, 1});
      if (value == values_.end() || value->second > size_limit / product) return 0;
      product *= value->second;
    }
    return product;
  }

  /// The length of an axis, if the stride outside it or the buffer's size tells it; otherwise 0.
  std::int64_t known_rows(const Buffer& buffer, const std::vector<Layout::Axis>& axes, std::size_t at) const {
    const std::int64_t stride = value_of(axes[at].stride);
    return stride == 0 ? 0 : (at == 0 ? buffer.count.value_or(0) : value_of(axes[at - 1].stride)) / stride;
  }

  /// An axis's length, and where loaded offsets move along it, the length that they keep within: 0 for any.
  struct Side {
    Poly length;
    Poly room;
  };

  Side side_of(const Buffer& buffer, const std::string& name, const Group& group, std::size_t at) {
    std::set<Poly> reaches;
    std::set<Poly> loaded_reaches;
    bool has_limit = false;
    for (const Transfer* transfer : group) {
      const Layout::Axis& axis = transfer->layout.axes[at];
      has_limit |= axis.limit.has_value();
      if (const auto loaded = transfer->loaded.find(at); loaded != transfer->loaded.end()) {
        loaded_reaches.insert(loaded->second.numbering.count * loaded->second.step);
      } else {
        reaches.insert(axis.limit ? *axis.limit : algebra_.bounds(axis.position)[1] + 1);
      }
    }
    const auto longest = [&](const std::set<Poly>& all) {
      Poly side = *all.begin();
      for (const Poly& reach : all) side = algebra_.binary(ExprOp::Max, side, reach);
      return side;
    };
    if (loaded_reaches.empty() || has_limit) return {longest(reaches), longest(reaches)};
    const Poly rows = builder_.size(name + "_rows", known_rows(buffer, group[0]->layout.axes, at));
    reaches.insert(rows + algebra_.equal(rows, 0) * longest(loaded_reaches));
    return {longest(reaches), rows};
  }

  /// A side is positive even if its loop never runs.
  Poly positive(const Poly& side) {
    const bool is_positive = std::ranges::all_of(side.terms, [&](const auto& term) {
      return term.second > 0 && std::ranges::all_of(term.first, [&](AtomId id) {
               return algebra_[id].kind == Atom::Kind::Symbol;
             });
    });
    return is_positive && side != 0 ? side : algebra_.binary(ExprOp::Max, side, 1);
  }

  void declare(const Buffer& buffer, const std::string& name, const Group& group) {
    builder_.source = group[0]->source;
    const auto reads = [&](const Transfer* transfer) {
      return !transfer->is_store || builder_.code()[transfer->instruction].atomic;
    };
    const TensorRole role = std::ranges::none_of(group, &Transfer::is_store) ? TensorRole::Input
                            : std::ranges::any_of(group, reads)              ? TensorRole::InOut
                                                                             : TensorRole::Output;
    Tensor tensor{name, role, {}, builder_.source->where};
    std::vector<Side> sides;
    for (std::size_t at = 0; at < group[0]->layout.axes.size(); ++at) {
      sides.push_back(side_of(buffer, name, group, at));
      tensor.shape.push_back(builder_.expression(positive(sides.back().length)));
    }
    const auto id = static_cast<int>(builder_.kernel.tensor_types.size());
    builder_.kernel.signature.tensors.push_back(std::move(tensor));
    builder_.kernel.tensor_types.push_back({buffer.element});
    for (const Transfer* transfer : group) {
      builder_.source = transfer->source;
      TileInstruction& instruction = builder_.code()[transfer->instruction];
      std::array lanes{no_expr, no_expr};
      instruction.access =
          is_plain(*transfer, sides) ? plain_access(*transfer) : mapped_access(*transfer, lanes);
      instruction.access.tensor = id;
      for (const auto& [at, loaded] : transfer->loaded)
        instruction.shifts.push_back(
            {at, builder_.expression(typical_offset(loaded, sides[at].room), lanes)});
    }
    if (role == TensorRole::Input && buffer.element == ElementType::Fp32) narrow_to_tf32(id);
  }

  /// Where there is no room for all the values, a tile of them wraps around, as the tokens that several
  /// experts take do. Single ones repeat in runs, as the experts of sorted blocks do.
  Poly typical_offset(const Transfer::Loaded& loaded, const Poly& room) {
    const auto& [ordinal, count] = loaded.numbering;
    if (ordinal == 0) return Poly() - loaded.low;
    const Poly places = algebra_.binary(
        ExprOp::Max, algebra_.binary(ExprOp::Divide, room, loaded.step) + algebra_.equal(room, 0) * count, 1);
    const Poly place =
        loaded.varies_by_lane
            ? algebra_.binary(ExprOp::Modulo, ordinal, places)
            : algebra_.binary(ExprOp::Divide, ordinal, algebra_.binary(ExprOp::CeilDivide, count, places));
    return place * loaded.step - loaded.low;
  }

  /// Whether each side of the tile is a range along an axis of its own, up to that axis's end.
  bool is_plain(const Transfer& transfer, const std::vector<Side>& sides) const {
    Traits seen = 0;
    for (std::size_t at = 0; at < sides.size(); ++at) {
      const Layout::Axis& axis = transfer.layout.axes[at];
      const Traits lanes = algebra_.traits(axis.position) & by_lane;
      if ((lanes & seen) != 0 || axis.limit.value_or(sides[at].length) != sides[at].length ||
          (lanes != 0 && !range_of(algebra_, axis.position)))
        return false;
      seen |= lanes;
    }
    const auto long_sides = std::ranges::count_if(transfer.sides, [](std::int64_t side) { return side > 1; });
    return std::popcount(seen) == long_sides &&
           std::ranges::none_of(transfer.loaded, [](const auto& each) { return each.second.varies_by_lane; });
  }

  Access plain_access(const Transfer& transfer) {
    Access access;
    for (const Layout::Axis& axis : transfer.layout.axes) {
      const std::optional<Atom> lane = range_of(algebra_, axis.position);
      access.axes.push_back({builder_.expression(axis.position - algebra_.part(axis.position, by_lane)),
                             lane ? builder_.expression(lane->number) : no_expr});
    }
    return access;
  }

  /// Also sets `lanes`, the tile's row and column in terms of the access's indices.
  Access mapped_access(const Transfer& transfer, std::array<ExprId, 2>& lanes) {
    Expressions& pool = builder_.kernel.signature.pool;
    const std::vector<Layout::Axis>& axes = transfer.layout.axes;
    Access access;
    access.axes.resize(axes.size());
    for (std::size_t side = 0; side < 2; ++side) {
      const std::size_t lane = transfer.flipped ? 1 - side : side;
      const ExprId extent = pool.constant(transfer.sides[side]);
      Access::Span span{builder_.index(side == 0 ? "row" : "col"), pool.constant(0), extent, extent};
      lanes[lane] = pool.symbol(span.index);
      for (std::size_t at = 0; at < axes.size(); ++at) {
        const Poly along = algebra_.part(axes[at].position, lane == 0 ? by_row : by_col);
        const std::optional<Poly>& limit = axes[at].limit;
        if (!limit || along == 0) continue;
        span.offset = builder_.expression(axes[at].position - along);
        span.limit = builder_.expression(*limit);
        access.axes[at].offset = pool.symbol(span.index);
        lanes[lane] = pool.binary(ExprOp::Subtract, pool.symbol(span.index), span.offset);
      }
      access.spans.push_back(span);
    }
    for (std::size_t at = 0; at < axes.size(); ++at)
      if (access.axes[at].offset == no_expr)
        access.axes[at].offset = builder_.expression(axes[at].position, lanes);
    return access;
  }

  /// Matrix units read fp32 as tf32 with no instruction, so a tensor that only they use has that type.
  void narrow_to_tf32(int tensor) {
    std::vector<TileInstruction>& code = builder_.code();
    const TypeName narrow{ElementType::Tf32};
    for (const TileInstruction& user : code)
      for (const Operand operand : user.operands)
        if (operand.is_value() && code[operand.payload()].access.tensor == tensor &&
            (user.op != TileOp::Cast || user.type.element != narrow))
          return;
    builder_.kernel.tensor_types[tensor] = narrow;
    for (TileInstruction& load : code)
      if (load.access.tensor == tensor) load.type.element = narrow;
  }

  Builder& builder_;
  Algebra& algebra_;
  std::vector<Transfer>& transfers_;
  const std::map<Poly, std::int64_t>& values_;
};

/// 1 if Triton can tell that a stride or a limit is a multiple of `unit`. Of an argument it knows only
/// whether that is a multiple of 16. An argument of 1 is built in, so here that value means that none was
/// given.
Poly is_multiple(Algebra& algebra, const Poly& poly, std::int64_t unit) {
  Poly all = 1;
  for (const auto& [factors, coefficient] : poly.terms) {
    if (coefficient % unit == 0) continue;
    Poly any;
    for (const AtomId id : factors) {
      const Poly size({id}, 1);
      const Poly rest =
          algebra.binary(ExprOp::Modulo, size, algebra[id].kind == Atom::Kind::Symbol ? 16 : unit);
      any = any + algebra.equal(rest * (size - 1), 0);
    }
    all = all * algebra.less(0, any);
  }
  return all;
}

}  // namespace

void declare_tensors(Builder& builder, const std::vector<Buffer>& buffers, std::vector<Transfer>& transfers,
                     const std::map<Poly, std::int64_t>& values) {
  TensorDeclarer declarer(builder, transfers, values);
  for (int id = 0; id < std::ssize(buffers); ++id) declarer.declare(buffers[id], id);
}

void mark_alignment(Builder& builder, const std::vector<Buffer>& buffers,
                    const std::vector<Transfer>& transfers) {
  // An asynchronous copy moves at least four bytes.
  constexpr int least_bits = 32;
  for (const Transfer& transfer : transfers) {
    const std::int64_t unit = least_bits / bits_of(buffers[transfer.buffer].element);
    if (transfer.is_store || builder.code()[transfer.instruction].is_described || unit < 2 ||
        std::min(transfer.sides[0], transfer.sides[1]) == 1)
      continue;
    const std::vector<Layout::Axis>& axes = transfer.layout.axes;
    Poly aligned = is_multiple(builder.algebra, axes.back().limit.value_or(0), unit);
    for (std::size_t at = 0; at + 1 < axes.size(); ++at)
      aligned = aligned * is_multiple(builder.algebra, axes[at].stride, unit);
    if (aligned != 1) builder.code()[transfer.instruction].aligned = builder.expression(aligned);
  }
}

}  // namespace tcosim::kernel::ttir
