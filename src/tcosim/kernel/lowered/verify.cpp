#include "tcosim/kernel/lowered/verify.hpp"

#include <fmt/format.h>

namespace tcosim::kernel {
namespace {

class LaunchVerifier {
 public:
  LaunchVerifier(const Program& program, const Launch& launch)
      : program_(program),
        signature_(program.signature),
        launch_(launch),
        written_(launch.values.size()),
        ends_(launch.tokens.size()) {}

  void run() {
    const Location& where = launch_.grid.where;
    const SymbolSet grid = signature_.verify_grid(launch_.grid);
    signature_.verify_scope(launch_.warps, 0, where);
    signature_.verify_scope(launch_.interleave, 0, where);
    if (program_.style != hardware::CoreStyle::Simt && launch_.warps != no_expr)
      throw InputError(where, "'warps' is for SIMT cores");
    if (std::ssize(launch_.streams) > stream_limit || std::ssize(launch_.tokens) > token_limit)
      throw InputError(
          where, fmt::format("a launch has at most {} streams and {} tokens", stream_limit, token_limit));
    for (const Value& value : launch_.values) check(value);
    for (const Stream& stream : launch_.streams)
      for (const Instruction& instruction : stream.code)
        if (instruction.result >= 0) written_[instruction.result] = true;
    for (const Stream& stream : launch_.streams) check(stream, grid);
    for (const Ends& token : ends_)
      if (token.waiter != nullptr && token.signaller == nullptr)
        throw InputError(token.wait->where, fmt::format("nothing signals '{}', so this waits for ever",
                                                        launch_.tokens[token.wait->token]));
  }

 private:
  struct Ends {
    const Stream* signaller = nullptr;
    const Stream* waiter = nullptr;
    const Instruction* wait = nullptr;
  };

  void check(const Value& value) const {
    const Location& where = launch_.grid.where;
    signature_.verify_scope(value.rows, 0, where);
    signature_.verify_scope(value.cols, 0, where);
    if (!value.buffer) return;
    for (const ExprId id : {value.buffer->depth, value.buffer->condition, value.buffer->pitch})
      signature_.verify_scope(id, 0, where);
    if (value.buffer->first_step > value.buffer->last_step)
      throw InputError(where, fmt::format("the buffer '{}' ends before it starts", value.name));
    if (value.buffer->space == Space::Registers && program_.style == hardware::CoreStyle::Systolic)
      throw InputError(
          where,
          fmt::format("'{}' is in registers, but a systolic core keeps tiles in its scratchpad", value.name));
  }

  void check(const Stream& stream, SymbolSet grid) {
    std::vector<SymbolSet> scopes{grid};
    for (const Instruction& instruction : stream.code) {
      const Location& where = instruction.where;
      const SymbolSet scope = scopes.back();
      check_operands(instruction);
      switch (instruction.opcode) {
        case Opcode::Load:
        case Opcode::Store:
          signature_.verify_access(instruction.access, scope, where);
          signature_.verify_scope(instruction.pieces, 0, where);
          break;
        case Opcode::Matrix:
          for (const Side& side : instruction.sides) {
            signature_.verify_scope(side.size, 0, where);
            signature_.verify_scope(side.limit, 0, where);
            signature_.verify_scope(side.offset, scope, where);
          }
          break;
        case Opcode::Wait:
        case Opcode::Signal: check_token(stream, instruction); break;
        case Opcode::Loop:
          scopes.push_back(signature_.verify_loop(instruction.counter, scope, std::ssize(scopes), where));
          break;
        case Opcode::End:
          if (scopes.size() == 1) throw InputError(where, "no loop ends here");
          scopes.pop_back();
          break;
        default: break;
      }
    }
    if (scopes.size() > 1)
      throw InputError(launch_.grid.where, fmt::format("a loop of the stream '{}' has no end", stream.name));
  }

  void check_operands(const Instruction& instruction) const {
    for (const int operand : instruction.operands)
      if (!written_[operand])
        throw InputError(instruction.where, fmt::format("nothing writes '{}'", launch_.values[operand].name));
    const std::size_t count = instruction.operands.size();
    if ((instruction.opcode == Opcode::Matrix && count != 2 && count != 3) ||
        (instruction.opcode == Opcode::Reduce && count != 1))
      throw InputError(instruction.where,
                       "a product takes two tiles and perhaps a sum, and a reduction one tile");
  }

  void check_token(const Stream& stream, const Instruction& instruction) {
    Ends& ends = ends_[instruction.token];
    const std::string& name = launch_.tokens[instruction.token];
    const bool waits = instruction.opcode == Opcode::Wait;
    const Stream*& user = waits ? ends.waiter : ends.signaller;
    if (user != nullptr && user != &stream)
      throw InputError(instruction.where,
                       fmt::format("only one stream may {} '{}'", waits ? "wait for" : "signal", name));
    user = &stream;
    if (!waits) return;
    signature_.verify_scope(instruction.distance, 0, instruction.where);
    if (ends.wait != nullptr && ends.wait->distance != instruction.distance)
      throw InputError(instruction.where,
                       fmt::format("every wait for '{}' must have the same distance", name));
    ends.wait = &instruction;
  }

  const Program& program_;
  const Signature& signature_;
  const Launch& launch_;
  std::vector<bool> written_;
  std::vector<Ends> ends_;
};

}  // namespace

void verify(const Program& program) {
  program.signature.verify_declarations();
  for (const Launch& launch : program.launches) LaunchVerifier(program, launch).run();
}

}  // namespace tcosim::kernel
