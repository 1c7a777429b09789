#include "tcosim/kernel/blocked/dataflow.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace tcosim::kernel {
namespace {

/// Sorts instructions by their places: twice a position, or one less to stand before the instruction there.
void reorder(std::vector<TileInstruction>& code, std::vector<int> places) {
  std::vector<int> order(code.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int at) { return places[at]; });
  std::vector<TileInstruction> moved;
  moved.reserve(code.size());
  for (const int at : order) {
    places[at] = static_cast<int>(moved.size());
    for (Operand& operand : moved.emplace_back(std::move(code[at])).operands)
      if (operand.is_value()) operand = {Operand::Kind::Value, places[operand.payload()]};
  }
  code = std::move(moved);
}

}  // namespace

std::vector<bool> find_needed(const std::vector<TileInstruction>& code) {
  std::vector<bool> needed(code.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t at = code.size(); at-- > 0;) {
      const TileOp op = code[at].op;
      if (op == TileOp::Store || op == TileOp::Loop || op == TileOp::End) needed[at] = true;
      if (op == TileOp::Yield) needed[at] = needed[code[at].operands[0].payload()];
      if (!needed[at]) continue;
      for (const Operand operand : code[at].operands) {
        if (!operand.is_value() || needed[operand.payload()]) continue;
        needed[operand.payload()] = true;
        grew = true;
      }
    }
  }
  return needed;
}

std::optional<int> last_load_behind(const std::vector<TileInstruction>& code, std::span<const Operand> values,
                                    int start) {
  std::set<int, std::greater<>> sources;
  const auto visit = [&](std::span<const Operand> operands) {
    for (const Operand operand : operands)
      if (operand.is_value() && operand.payload() > start) sources.insert(operand.payload());
  };
  visit(values);
  std::optional<int> last;
  // Operands come before their users, so they are inserted ahead of this walk.
  for (const int at : sources) {
    if (code[at].op == TileOp::Carry) return std::nullopt;
    if (code[at].op != TileOp::Load) {
      visit(code[at].operands);
    } else if (!last) {
      last = at;
    }
  }
  return last;
}

void hoist_invariants(const Expressions& pool, std::vector<TileInstruction>& code) {
  std::vector<int> places(code.size());
  std::vector<int> loops;
  const auto is_one = [&](ExprId side) { return pool[side].op == ExprOp::Constant && pool[side].value == 1; };
  for (int at = 0; at < std::ssize(code); ++at) {
    const TileInstruction& each = code[at];
    places[at] = 2 * at;
    if (each.op == TileOp::Loop) loops.push_back(at);
    if (each.op == TileOp::End) loops.pop_back();
    if (each.op < TileOp::Fill || each.type.element != TypeName{ElementType::Int32} ||
        (!is_one(each.type.rows) && !is_one(each.type.cols)))
      continue;
    for (const int loop : std::views::reverse(loops)) {
      const SymbolId index = code[loop].counter.index;
      const auto changes = [&](Operand operand) {
        return operand.is_value() ? places[operand.payload()] > 2 * loop
                                  : operand.kind() == Operand::Kind::Index &&
                                        (pool[operand.payload()].symbols & set_of(index)) != 0;
      };
      if (std::ranges::any_of(each.operands, changes)) break;
      if (index != no_symbol) places[at] = 2 * loop - 1;
    }
  }
  reorder(code, places);
}

void sink_resets(std::vector<TileInstruction>& code) {
  std::vector<int> places(code.size());
  std::vector<int> readers(code.size());
  for (int at = 0; at < std::ssize(code); ++at) {
    places[at] = 2 * at;
    for (const Operand operand : code[at].operands)
      if (operand.is_value()) ++readers[operand.payload()];
  }
  std::vector<int> loops;
  for (int at = 0, first_yield = 0; at < std::ssize(code); ++at) {
    if (code[at].op == TileOp::Loop) loops.push_back(at);
    if (code[at].op == TileOp::End) loops.pop_back();
    if (code[at].op != TileOp::Yield) continue;
    if (code[at - 1].op != TileOp::Yield) first_yield = at;
    const int next = code[at].operands[1].payload();
    if (code[next].op == TileOp::Select && readers[next] == 1 && next > loops.back())
      places[next] = 2 * first_yield - 1;
  }
  reorder(code, places);
}

}  // namespace tcosim::kernel
