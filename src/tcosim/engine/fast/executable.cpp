#include "tcosim/engine/fast/executable.hpp"

#include <algorithm>
#include <atomic>

namespace tcosim::engine {
namespace {

constexpr PipeSet only(Pipe pipe) { return 1U << static_cast<unsigned>(pipe); }

PipeSet pipe_of(const kernel::Instruction& instruction) {
  if (instruction.opcode == kernel::Opcode::Load) return only(Pipe::Transfer);
  if (instruction.opcode == kernel::Opcode::Matrix && !instruction.on_lanes) return only(Pipe::Matrix);
  return instruction.is_vector(kernel::VectorOp::Fill) ? 0 : only(Pipe::Vector);
}

std::vector<Executable::Note> annotate(const kernel::Launch& launch,
                                       const std::vector<kernel::Instruction>& code) {
  std::vector<Executable::Note> notes(code.size());
  std::vector<PipeSet> writers(launch.values.size());
  // A loop's first trip sees only what came before it, and later trips its own results too.
  std::vector<int> open;
  std::vector<bool> revisited(code.size());
  for (int at = 0; at < std::ssize(code); ++at) {
    const kernel::Instruction& instruction = code[at];
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      // Matmuls into the same accumulator issue back to back.
      const bool accumulates = instruction.opcode == kernel::Opcode::Matrix && i == 2;
      notes[at].reads |= writers[instruction.operands[i]] & ~(accumulates ? pipe_of(instruction) : 0);
    }
    if (instruction.result >= 0) writers[instruction.result] |= pipe_of(instruction);
    if (instruction.opcode == kernel::Opcode::Loop) open.push_back(at);
    if (instruction.opcode != kernel::Opcode::End) continue;
    notes[open.back()].end = at;
    if (code[open.back()].counter.index != kernel::no_symbol && !revisited[at]) {
      revisited[at] = true;
      at = open.back();
    } else {
      open.pop_back();
    }
  }
  std::vector<bool> counted(launch.values.size());
  for (std::size_t at = 0; at < code.size(); ++at) {
    for (std::size_t i = 0; i < 2 && code[at].opcode == kernel::Opcode::Matrix; ++i) {
      const int factor = code[at].operands[i];
      if (!counted[factor])
        notes[at].refills[i] = launch.values[factor].buffer.value_or(kernel::Buffer{}).depth;
      counted[factor] = true;
    }
  }
  return notes;
}

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> made = 0;
  return ++made;
}

}  // namespace

Executable::Executable(kernel::Program program)
    : program_(std::move(program)),
      serial_(next_serial()),
      indices_(program_.signature.symbols_of(kernel::SymbolKind::Index)) {
  for (const kernel::Launch& launch : program_.launches) {
    notes_.emplace_back();
    for (const kernel::Stream& stream : launch.streams)
      notes_.back().push_back(annotate(launch, stream.code));
  }
}

bool Executable::multiplies() const {
  for (const kernel::Launch& launch : program_.launches)
    for (const kernel::Stream& stream : launch.streams)
      if (std::ranges::count(stream.code, kernel::Opcode::Matrix, &kernel::Instruction::opcode) > 0)
        return true;
  return false;
}

}  // namespace tcosim::engine
