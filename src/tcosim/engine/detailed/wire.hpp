#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tcosim/engine/detailed/simulation.hpp"
#include "tcosim/support/base/packet.hpp"

// What passes between the program and its worker. Both come from one build, so plain structs go as bytes.

namespace tcosim::engine {

/// The worker's end of the socket. It cannot be standard output, to which SystemC writes.
inline constexpr int worker_descriptor = 3;

enum class MessageKind : std::uint8_t { Request, Progress, Result, Refusal, Failure };

class Message : public Packet {
 public:
  explicit Message(MessageKind kind) : kind_(kind) {}

  /// None if the other end has gone.
  static std::optional<Message> receive(int descriptor);
  /// False if the other end has gone.
  bool send(int descriptor) const;

  MessageKind kind() const { return kind_; }

 private:
  MessageKind kind_;
};

/// What a worker is asked to run.
struct SimulationRequest {
  /// Only the parts that affect a kernel's time are sent.
  hardware::Architecture chip;
  Hertz clock;
  /// A lowered program that states its sizes and knobs.
  std::string program;
  SimulationOptions options;
};

Message message_of(const SimulationRequest& order);
Message message_of(const Simulation& simulation);
/// Throws if the message comes from another version of tcosim.
SimulationRequest order_in(Message& message);
Simulation simulation_in(Message& message);

}  // namespace tcosim::engine
