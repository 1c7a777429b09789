#include "tcosim/kernel/expr/signature_print.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/expr/infix.hpp"

namespace tcosim::kernel {
namespace {

using namespace infix;

std::string print_at(const Signature& signature, ExprId id, int context) {
  const Expressions::Node& node = signature.pool[id];
  const auto left = [&](int level) { return print_at(signature, node.left, level); };
  const auto right = [&](int level) { return print_at(signature, node.right, level); };
  switch (node.op) {
    case ExprOp::Constant: return std::to_string(node.value);
    case ExprOp::Symbol: return signature.symbols[node.value].name;
    case ExprOp::CeilDivide: return fmt::format("ceil({} / {})", left(Product), right(Primary));
    case ExprOp::Min: return fmt::format("min({}, {})", left(Comparison), right(Comparison));
    case ExprOp::Max: return fmt::format("max({}, {})", left(Comparison), right(Comparison));
    default: break;
  }
  const Infix& infix = *std::ranges::find(infixes, node.op, &Infix::op);
  const std::string text =
      fmt::format("{} {} {}", left(std::max(infix.precedence, Sum)), infix.mark, right(infix.precedence + 1));
  return infix.precedence < context ? fmt::format("({})", text) : text;
}

}  // namespace

std::string print_expression(const Signature& signature, ExprId id) {
  return print_at(signature, id, Comparison);
}

std::string print_shape(const Signature& signature, const std::vector<ExprId>& shape) {
  std::vector<std::string> sides;
  sides.reserve(shape.size());
  for (const ExprId side : shape) sides.push_back(print_expression(signature, side));
  return fmt::format("[{}]", fmt::join(sides, ", "));
}

std::string print_access(const Signature& signature, const Access& access, std::string_view gather,
                         std::span<const std::string> suffixes) {
  std::vector<std::string> axes;
  for (const Access::Axis& axis : access.axes) {
    if (axis.offset == no_expr) {
      axes.emplace_back(gather);
      continue;
    }
    axes.push_back(print_expression(signature, axis.offset));
    if (axis.extent != no_expr) axes.back() += " +: " + print_expression(signature, axis.extent);
  }
  for (std::size_t i = 0; i < suffixes.size(); ++i) axes[i] += suffixes[i];
  if (const auto& fragment = access.fragment) {
    axes.back() = print_expression(signature, fragment->start);
    return fmt::format(
        "{}[{}] fragment {} {} stride {} in {}{}", signature.tensors[access.tensor].name,
        fmt::join(axes, ", "), print_shape(signature, {access.spans[0].extent, access.spans[1].extent}),
        name_of(fragment->major), print_expression(signature, fragment->stride),
        fragment->is_shared ? "shared" : "global",
        fragment->pitch == no_expr ? "" : " pitch " + print_at(signature, fragment->pitch, Primary));
  }
  std::string spans;
  for (const Access::Span& span : access.spans)
    spans += fmt::format("{} {} = {} +: {} of {}", spans.empty() ? "over" : ",",
                         signature.symbols[span.index].name, print_expression(signature, span.offset),
                         print_expression(signature, span.extent), print_expression(signature, span.limit));
  return fmt::format("{}{}{}[{}]", spans, spans.empty() ? "" : " ", signature.tensors[access.tensor].name,
                     fmt::join(axes, ", "));
}

std::string print_grid(const Signature& signature, const Grid& grid) {
  std::vector<std::string> axes;
  axes.reserve(grid.axes.size());
  for (const Grid::Axis& axis : grid.axes)
    axes.push_back(
        fmt::format("{} < {}", signature.symbols[axis.index].name, print_expression(signature, axis.count)));
  std::string text = fmt::format("grid {}", fmt::join(axes, ", "));
  if (grid.group != no_expr) text += " group " + print_expression(signature, grid.group);
  if (grid.condition != no_expr) text += " if " + print_expression(signature, grid.condition);
  return text;
}

std::string print_declarations(const Signature& signature) {
  std::string text;
  for (const Symbol& symbol : signature.symbols) {
    if (symbol.kind == SymbolKind::Index) continue;
    text += fmt::format("{} {}", symbol.kind == SymbolKind::Size ? "size" : "tune", symbol.name);
    if (symbol.value) {
      text += fmt::format(" = {}", *symbol.value);
    } else if (symbol.extent != no_expr) {
      text += fmt::format(" {} {}", symbol.knob == KnobKind::Tile ? "tiles" : "splits",
                          print_expression(signature, symbol.extent));
      if (symbol.step > 0) text += fmt::format(" step {}", symbol.step);
      if (symbol.most > 0) text += fmt::format(" to {}", symbol.most);
    } else if (symbol.kind == SymbolKind::Knob) {
      text += fmt::format(" in [{}]", fmt::join(symbol.choices, ", "));
    }
    text += '\n';
  }
  for (const Requirement& requirement : signature.requirements)
    text += fmt::format("require {}\n", print_expression(signature, requirement.condition));
  return text;
}

std::string print_loop(const Signature& signature, Grid::Axis counter) {
  const std::string count = print_expression(signature, counter.count);
  if (counter.index == no_symbol) return "if " + count;
  return fmt::format("for {} < {}", signature.symbols[counter.index].name, count);
}

std::string print_tensor(const Signature& signature, const Tensor& tensor, std::string_view type) {
  return fmt::format("{} {}: {}{}", name_of(tensor.role), tensor.name, type,
                     print_shape(signature, tensor.shape));
}

UniqueNames::UniqueNames(const Signature& signature) {
  for (const Symbol& symbol : signature.symbols) taken_.insert(symbol.name);
  for (const Tensor& tensor : signature.tensors) taken_.insert(tensor.name);
}

std::string UniqueNames::take(std::string_view wanted) {
  std::string name = wanted.empty() ? "_1" : std::string(wanted);
  for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}_{}", wanted, number);
  return name;
}

void IndentedText::line(std::string_view text) { text_ += fmt::format("{:{}}{}\n", "", 2 * depth_, text); }

void IndentedText::open(std::string_view head) {
  line(fmt::format("{} {{", head));
  ++depth_;
}

void IndentedText::close() {
  --depth_;
  line("}");
}

}  // namespace tcosim::kernel
