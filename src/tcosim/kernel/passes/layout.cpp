#include "tcosim/kernel/passes/layout.hpp"

#include <algorithm>

namespace tcosim::kernel {

Layout::Layout(const Launch& launch)
    : code_(launch.streams.front().code),
      scopes_(code_.size()),
      ends_(code_.size()),
      mentions_(launch.values.size()) {
  int open = top;
  for (int at = 0; at < std::ssize(code_); ++at) {
    const Instruction& instruction = code_[at];
    if (instruction.opcode == Opcode::End) {
      ends_[open] = at;
      open = scopes_[open];
    }
    scopes_[at] = open;
    ends_[at] = at;
    if (instruction.opcode == Opcode::Loop) open = at;
    const auto mention = [&](int value) {
      if (value >= 0 && (mentions_[value].empty() || mentions_[value].back() != at))
        mentions_[value].push_back(at);
    };
    std::ranges::for_each(instruction.operands, mention);
    mention(instruction.result);
  }
}

int Layout::repeating_scope(int position) const {
  int loop = scopes_[position];
  while (loop != top && code_[loop].counter.index == no_symbol) loop = scopes_[loop];
  return loop;
}

int Layout::lifted(int position, int loop) const {
  while (scopes_[position] != loop) position = scopes_[position];
  return position;
}

bool Layout::is_read_by(int value, Opcode opcode) const {
  return std::ranges::any_of(mentions_[value], [&](int at) {
    return code_[at].opcode == opcode && std::ranges::count(code_[at].operands, value) > 0;
  });
}

}  // namespace tcosim::kernel
