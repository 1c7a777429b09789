#include "tcosim/engine/fast/deadlock.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::engine {
namespace {

/// "'load' (line 12)"
std::string user_of(const kernel::Launch& launch, int token, kernel::Opcode opcode) {
  for (const kernel::Stream& stream : launch.streams)
    for (const kernel::Instruction& instruction : stream.code)
      if (instruction.opcode == opcode && instruction.token == token)
        return fmt::format("'{}' (line {})", stream.name, instruction.where.line);
  return "no stream";
}

}  // namespace

void throw_deadlock(const kernel::Launch& launch, std::span<const BlockedStream> streams) {
  std::vector<std::string> parts;
  for (const BlockedStream& stuck : streams) {
    const std::string waiter = user_of(launch, stuck.token, kernel::Opcode::Wait);
    const std::string signaller = user_of(launch, stuck.token, kernel::Opcode::Signal);
    const std::string& token = launch.tokens[stuck.token];
    parts.push_back(stuck.waits ? fmt::format("{} waits for '{}' from {}", waiter, token, signaller)
                                : fmt::format("{} waits for {} to take one of {} signals of '{}'", signaller,
                                              waiter, kernel::token_capacity, token));
  }
  throw InputError(launch.grid.where, fmt::format("this launch deadlocks: {}", fmt::join(parts, "; ")),
                   "give a wait a distance, or move its signal up");
}

}  // namespace tcosim::engine
