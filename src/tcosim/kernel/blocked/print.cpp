#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/blocked/text.hpp"
#include "tcosim/kernel/expr/signature_print.hpp"

namespace tcosim::kernel {
namespace {

class GridPrinter {
 public:
  GridPrinter(const Kernel& kernel, const GridCode& grid)
      : kernel_(kernel), signature_(kernel.signature), code_(grid.code) {
    UniqueNames unique(signature_);
    for (const TileInstruction& instruction : code_)
      names_.push_back(instruction.op >= TileOp::Fill || instruction.op == TileOp::Load ||
                               instruction.op == TileOp::Carry
                           ? unique.take(instruction.name)
                           : "");
    text_.open(print_grid(signature_, grid.grid) +
               (grid.threads == no_expr ? "" : " threads " + print_expression(signature_, grid.threads)));
    for (std::size_t at = 0; at < code_.size(); ++at) print(at);
    text_.close();
  }

  const std::string& text() const { return text_.str(); }

 private:
  std::string operand(Operand given) const {
    switch (given.kind()) {
      case Operand::Kind::Value: return names_[given.payload()];
      case Operand::Kind::Immediate: return std::to_string(given.payload());
      case Operand::Kind::Literal: return fmt::format("{}", kernel_.literals[given.payload()]);
      default: return fmt::format("index({})", print_expression(signature_, given.payload()));
    }
  }

  std::string access(const TileInstruction& transfer) const {
    std::vector<std::string> shifts(transfer.access.axes.size());
    for (std::size_t i = 0; i < transfer.shifts.size(); ++i)
      shifts[transfer.shifts[i].axis] = fmt::format(" plus {} like {}", operand(transfer.shift_operands()[i]),
                                                    print_expression(signature_, transfer.shifts[i].typical));
    const std::string gather =
        transfer.access.is_gather()
            ? fmt::format("{} {}", indexing_word(transfer.op == TileOp::Store), operand(transfer.gathered()))
            : "";
    std::string text = print_access(signature_, transfer.access, gather, shifts);
    for (const Operand mask : transfer.mask_operands()) text += " where " + operand(mask);
    return text;
  }

  std::string hint(std::string_view word, ExprId id) const {
    return id == no_expr ? "" : fmt::format(" {}({})", word, print_expression(signature_, id));
  }

  std::string pattern(const TileInstruction& instruction) const {
    std::vector<std::string> axes;
    axes.reserve(instruction.view.axes.size());
    for (const auto [count, stride] : instruction.view.axes)
      axes.push_back(fmt::format("{}: {}", count, stride));
    return fmt::format("{}, {}, [{}]", print_tile_type(kernel_, instruction.type), instruction.view.start,
                       fmt::join(axes, ", "));
  }

  std::string call(const TileInstruction& instruction) const {
    std::vector<std::string> parts;
    parts.reserve(instruction.operands.size() + 1);
    for (const Operand given : instruction.operands) parts.push_back(operand(given));
    switch (instruction.op) {
      case TileOp::Load:
        return "load " + access(instruction) + (instruction.is_described ? " described" : "") +
               hint("aligned", instruction.aligned) + hint("stages", instruction.stages);
      case TileOp::View:
      case TileOp::Shuffle: parts.insert(parts.begin(), pattern(instruction)); break;
      case TileOp::Unpack:
      case TileOp::Repeat:
      case TileOp::Deinterleave:
        parts[1] = print_expression(signature_, instruction.operands[1].payload());
        [[fallthrough]];
      case TileOp::Histogram:
      case TileOp::Bitcast:
      case TileOp::Fill: parts.push_back(print_tile_type(kernel_, instruction.type)); break;
      case TileOp::Cast: parts.push_back(print_type(kernel_, instruction.type.element)); break;
      case TileOp::Rows: parts.push_back(print_expression(signature_, instruction.type.rows)); break;
      case TileOp::Cols: parts.push_back(print_expression(signature_, instruction.type.cols)); break;
      default: break;
    }
    return fmt::format("{}({})", instruction.is_native ? "mma" : name_of(instruction.op),
                       fmt::join(parts, ", "));
  }

  void loop(std::size_t at) {
    const std::string head =
        print_loop(signature_, code_[at].counter) +
        (code_[at].stages == no_expr ? "" : " stages " + print_expression(signature_, code_[at].stages));
    std::vector<std::string> results;
    std::vector<std::string> carries;
    while (code_[++at].op == TileOp::Carry) {
      results.push_back(names_[at]);
      carries.push_back(fmt::format("{} = {}", names_[at], operand(code_[at].operands[0])));
    }
    text_.open(results.empty() ? head
                               : fmt::format("{} = {} carry {}", fmt::join(results, ", "), head,
                                             fmt::join(carries, ", ")));
  }

  void print(std::size_t at) {
    const TileInstruction& instruction = code_[at];
    switch (instruction.op) {
      case TileOp::Loop: loop(at); break;
      case TileOp::Carry: break;
      case TileOp::Yield: yields_.push_back(operand(instruction.operands[1])); break;
      case TileOp::End:
        if (!yields_.empty()) text_.line(fmt::format("yield {}", fmt::join(yields_, ", ")));
        yields_.clear();
        text_.close();
        break;
      case TileOp::Store:
        text_.line(
            fmt::format("{} {}, {}",
                        instruction.atomic ? fmt::format("atomic {}", name_of(*instruction.atomic)) : "store",
                        access(instruction), operand(instruction.operands[0])));
        break;
      default: text_.line(fmt::format("{} = {}", names_[at], call(instruction)));
    }
  }

  const Kernel& kernel_;
  const Signature& signature_;
  const std::vector<TileInstruction>& code_;
  std::vector<std::string> names_;
  std::vector<std::string> yields_;
  IndentedText text_;
};

}  // namespace

std::string print_type(const Kernel& kernel, TypeName type) {
  if (type.parameter < 0) return std::string(name_of(type.fixed));
  const std::string& name = kernel.type_parameters[type.parameter].name;
  return type.wide ? fmt::format("wide({})", name) : name;
}

std::string print_tile_type(const Kernel& kernel, const TileType& type) {
  return print_type(kernel, type.element) + print_shape(kernel.signature, {type.rows, type.cols});
}

std::string print_kernel(const Kernel& kernel) {
  const Signature& signature = kernel.signature;
  std::string text = fmt::format("kernel {} version {}\n", signature.name, kernel_version);
  for (const TypeParameter& parameter : kernel.type_parameters)
    text += fmt::format("type {}{}\n", parameter.name,
                        parameter.fallback ? " = " + print_type(kernel, *parameter.fallback) : "");
  text += print_declarations(signature);
  for (std::size_t id = 0; id < signature.tensors.size(); ++id)
    text +=
        print_tensor(signature, signature.tensors[id], print_type(kernel, kernel.tensor_types[id])) + "\n";
  for (const GridCode& grid : kernel.grids) text += "\n" + GridPrinter(kernel, grid).text();
  return text;
}

}  // namespace tcosim::kernel
