#include "tcosim/engine/detailed/wire.hpp"

#include <cerrno>
#include <tuple>

#include <fmt/format.h>
#include <sys/socket.h>

namespace tcosim::engine {
namespace {

/// Moves all the bytes, in as many calls as that takes.
template <class Byte, class Call>
bool move_all(Byte* bytes, std::size_t size, Call call) {
  while (size > 0) {
    const ssize_t moved = call(bytes, size);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    size -= moved;
  }
  return true;
}

std::string build_mark() {
  return fmt::format("{} {} {}", TCOSIM_VERSION, sizeof(hardware::Architecture), sizeof(Simulation));
}

auto order_fields(auto& order) {
  return std::tie(order.chip.compute, order.chip.memory.tiers, order.clock, order.program, order.options);
}

auto result_fields(auto& result) {
  return std::tie(result.estimate, result.causes, result.instructions, result.memory, result.trace.tracks,
                  result.trace.spans);
}

}  // namespace

std::optional<Message> Message::receive(int descriptor) {
  const auto read = [&](char* bytes, std::size_t size) { return recv(descriptor, bytes, size, 0); };
  std::array<std::size_t, 2> header{};
  if (!move_all(reinterpret_cast<char*>(header.data()), sizeof header, read)) return std::nullopt;
  Message message(static_cast<MessageKind>(header[0]));
  message.bytes().resize(header[1]);
  if (!move_all(message.bytes().data(), header[1], read)) return std::nullopt;
  return message;
}

bool Message::send(int descriptor) const {
  const auto write = [&](const char* bytes, std::size_t size) {
    return ::send(descriptor, bytes, size, MSG_NOSIGNAL);
  };
  const std::array<std::size_t, 2> header{static_cast<std::size_t>(kind_), bytes().size()};
  return move_all(reinterpret_cast<const char*>(header.data()), sizeof header, write) &&
         move_all(bytes().data(), bytes().size(), write);
}

Message message_of(const SimulationRequest& order) {
  Message message(MessageKind::Request);
  std::apply([&](const auto&... fields) { message.put_all(build_mark(), fields...); }, order_fields(order));
  return message;
}

Message message_of(const Simulation& simulation) {
  Message message(MessageKind::Result);
  std::apply([&](const auto&... fields) { message.put_all(fields...); }, result_fields(simulation));
  return message;
}

SimulationRequest order_in(Message& message) {
  std::string mark;
  message.get(mark);
  if (mark != build_mark()) throw std::runtime_error("it is of another version of tcosim");
  SimulationRequest order;
  std::apply([&](auto&... fields) { message.get_all(fields...); }, order_fields(order));
  return order;
}

Simulation simulation_in(Message& message) {
  Simulation simulation;
  std::apply([&](auto&... fields) { message.get_all(fields...); }, result_fields(simulation));
  return simulation;
}

}  // namespace tcosim::engine
