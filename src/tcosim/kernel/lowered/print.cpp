#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/kernel/expr/signature_print.hpp"
#include "tcosim/kernel/lowered/text.hpp"

namespace tcosim::kernel {
namespace {

std::string_view operation_name(const Instruction& instruction) {
  if (instruction.is_scan) return instruction.each_row ? "scan_rows" : "scan_cols";
  if (instruction.opcode == Opcode::Reduce) return instruction.each_row ? "reduce_rows" : "reduce_cols";
  if (instruction.is_sparse) return "sparse_matrix";
  if (instruction.opcode == Opcode::Matrix) return instruction.on_lanes ? "lane_product" : "matrix";
  return name_of(instruction.vector_op);
}

class LaunchPrinter {
 public:
  LaunchPrinter(const Signature& signature, const Launch& launch) : signature_(signature), launch_(launch) {
    text_.open(print_grid(signature, launch.grid) + optional(" warps ", launch.warps) +
               optional(" interleave ", launch.interleave) + (launch.overlaps_blocks ? " overlapped" : "") +
               (launch.max_registers > 0 ? fmt::format(" max_registers {}", launch.max_registers) : ""));
    for (const Value& value : launch.values)
      if (value.buffer)
        text_.line(fmt::format(
            "buffer {} in {}{}{} steps {} to {}{}", declared(value), name_of(value.buffer->space),
            optional(fmt::format(" {} pitch ", name_of(value.buffer->major)), value.buffer->pitch),
            optional(" depth ", value.buffer->depth), value.buffer->first_step, value.buffer->last_step,
            optional(" if ", value.buffer->condition)));
    for (const Stream& stream : launch.streams) {
      text_.open("stream " + stream.name);
      for (const Instruction& instruction : stream.code) print(instruction);
      text_.close();
    }
    text_.close();
  }

  const std::string& text() const { return text_.str(); }

 private:
  std::string optional(std::string_view lead, ExprId id) const {
    return id == no_expr ? "" : fmt::format("{}{}", lead, print_expression(signature_, id));
  }

  std::string declared(const Value& value) const {
    return fmt::format("{}: {}{}{}", value.name, name_of(value.type),
                       print_shape(signature_, {value.rows, value.cols}), value.is_by_rows ? " by_rows" : "");
  }

  std::string operands(const Instruction& instruction) const {
    std::vector<std::string> names;
    names.reserve(instruction.operands.size());
    for (const int operand : instruction.operands) names.push_back(launch_.values[operand].name);
    return fmt::format("({})", fmt::join(names, ", "));
  }

  std::string access(const Instruction& instruction) const {
    const auto gathered = std::ranges::find(instruction.access.axes, no_expr, &Access::Axis::offset);
    const ExprId rows = gathered == instruction.access.axes.end() ? no_expr : gathered->extent;
    return print_access(
               signature_, instruction.access,
               optional(fmt::format("{} ", indexing_word(instruction.opcode == Opcode::Store)), rows)) +
           optional(" pieces ", instruction.pieces) + (instruction.is_atomic ? " atomic" : "") +
           (instruction.is_described ? " described" : "");
  }

  std::string operation(const Instruction& instruction) const {
    if (instruction.opcode == Opcode::Load)
      return "load " + access(instruction) +
             (instruction.operands.empty() ? "" : " by " + operands(instruction));
    if (instruction.is_on_elements())
      return fmt::format("{}{}", operation_name(instruction), operands(instruction));
    std::vector<std::string> sides;
    sides.reserve(instruction.sides.size());
    for (const Side& side : instruction.sides)
      sides.push_back(optional("", side.size) + optional(" at ", side.offset) + optional(" of ", side.limit));
    return fmt::format("{}{} {}[{}]", operation_name(instruction), operands(instruction),
                       name_of(instruction.type), fmt::join(sides, ", "));
  }

  void print(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::Store:
        return text_.line(fmt::format("store {} from {}", access(instruction), operands(instruction)));
      case Opcode::Wait:
        return text_.line("wait " + launch_.tokens[instruction.token] +
                          optional(" distance ", instruction.distance));
      case Opcode::Signal: return text_.line("signal " + launch_.tokens[instruction.token]);
      case Opcode::Loop: return text_.open(print_loop(signature_, instruction.counter));
      case Opcode::End: return text_.close();
      default: break;
    }
    const Value& result = launch_.values[instruction.result];
    text_.line(
        fmt::format("{} = {}", result.buffer ? result.name : declared(result), operation(instruction)));
  }

  const Signature& signature_;
  const Launch& launch_;
  IndentedText text_;
};

/// The `code` line, which lists only the members that differ from the defaults.
std::string print_code_quality(CodeQuality code) {
  CodeQuality perfect;
  const Keys usual = code_keys(perfect);
  const Keys keys = code_keys(code);
  std::vector<std::string> parts;
  for (const Key& key : keys.all())
    if (key.value() != usual.find({std::string(key.path)}).value())
      parts.push_back(fmt::format("{} = {}", key.path.substr(key.path.find('.') + 1), key.value()));
  return parts.empty() ? "" : fmt::format("code {}\n", fmt::join(parts, ", "));
}

}  // namespace

std::string print_briefly(const Program& program, const Launch& launch, const Instruction& instruction) {
  if (instruction.opcode == Opcode::Load || instruction.opcode == Opcode::Store)
    return (instruction.opcode == Opcode::Load ? "load " : "store ") +
           program.signature.tensors[instruction.access.tensor].name;
  if (instruction.result < 0) return "loop counter";
  return fmt::format("{} = {}", launch.values[instruction.result].name, operation_name(instruction));
}

std::string print_program(const Program& program, const SymbolValues& values) {
  Signature signature = program.signature;
  for (std::size_t id = 0; id < values.size(); ++id) signature.symbols[id].value = values[id];
  std::string text =
      fmt::format("program {} version {} for {}\n", signature.name, program_version, name_of(program.style));
  text += print_code_quality(program.code) + print_declarations(signature);
  for (std::size_t id = 0; id < signature.tensors.size(); ++id) {
    const auto& [type, place] = program.storage[id];
    text += fmt::format("{} in {}{}\n", print_tensor(signature, signature.tensors[id], name_of(type)),
                        name_of(place.placement),
                        place.copies > 1 ? fmt::format(" copies {}", place.copies) : "");
  }
  for (const Launch& launch : program.launches) text += "\n" + LaunchPrinter(signature, launch).text();
  return text;
}

}  // namespace tcosim::kernel
