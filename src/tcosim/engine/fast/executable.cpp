#include "tcosim/engine/fast/executable.hpp"

namespace tcosim {
namespace {

constexpr PipeSet only(Pipe pipe) { return 1U << static_cast<unsigned>(pipe); }

PipeSet pipe_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::Load) return only(Pipe::Transfer);
  if (instruction.opcode == Opcode::Matrix && !instruction.on_lanes) return only(Pipe::Matrix);
  return instruction.is_vector(VectorOp::Fill) ? 0 : only(Pipe::Vector);
}

std::vector<Executable::Note> annotate(const Launch& launch, const std::vector<Instruction>& code) {
  std::vector<Executable::Note> notes(code.size());
  std::vector<PipeSet> writers(launch.values.size());
  // A loop's first trip sees only what came before it, and later trips its own results too.
  std::vector<int> open;
  std::vector<bool> revisited(code.size());
  for (int at = 0; at < std::ssize(code); ++at) {
    const Instruction& instruction = code[at];
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      // Products add to their own sum back to back.
      const bool accumulates = instruction.opcode == Opcode::Matrix && i == 2;
      notes[at].reads |= writers[instruction.operands[i]] & ~(accumulates ? pipe_of(instruction) : 0);
    }
    if (instruction.result >= 0) writers[instruction.result] |= pipe_of(instruction);
    if (instruction.opcode == Opcode::Loop) open.push_back(at);
    if (instruction.opcode != Opcode::End) continue;
    notes[open.back()].end = at;
    if (code[open.back()].counter.index != no_symbol && !revisited[at]) {
      revisited[at] = true;
      at = open.back();
    } else {
      open.pop_back();
    }
  }
  std::vector<bool> counted(launch.values.size());
  for (std::size_t at = 0; at < code.size(); ++at) {
    for (std::size_t i = 0; i < 2 && code[at].opcode == Opcode::Matrix; ++i) {
      const int factor = code[at].operands[i];
      if (!counted[factor]) notes[at].refills[i] = launch.values[factor].buffer.value_or(Buffer{}).depth;
      counted[factor] = true;
    }
  }
  return notes;
}

}  // namespace

Executable::Executable(Program program)
    : program_(std::move(program)), indices_(program_.signature.symbols_of(SymbolKind::Index)) {
  for (const Launch& launch : program_.launches) {
    notes_.emplace_back();
    for (const Stream& stream : launch.streams) notes_.back().push_back(annotate(launch, stream.code));
  }
}

}  // namespace tcosim
