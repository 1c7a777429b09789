#pragma once

#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "tcosim/detailed/simulation.hpp"

// What passes between the program and its worker. Both come from one build, so plain structs go as bytes.

namespace tcosim {

/// The worker's end of the socket. SystemC writes to standard output.
inline constexpr int worker_descriptor = 3;

enum class MessageKind : std::uint8_t { Order, Progress, Result, Refusal, Failure };

class Message {
 public:
  explicit Message(MessageKind kind) : kind_(kind) {}

  /// None if the other end has gone.
  static std::optional<Message> receive(int descriptor);
  /// False if the other end has gone.
  bool send(int descriptor) const;

  MessageKind kind() const { return kind_; }

  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void put(const Value& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void get(Value& value) {
    if (bytes_.size() - read_ < sizeof value)
      throw std::runtime_error("a message between the engines is cut short");
    std::memcpy(&value, bytes_.data() + read_, sizeof value);
    read_ += sizeof value;
  }

  void put(const std::pair<std::string, std::string>& names) { put_all(names.first, names.second); }
  void get(std::pair<std::string, std::string>& names) { get_all(names.first, names.second); }

  template <class List>
    requires requires(List list) { list.resize(0); }
  void put(const List& list) {
    put(list.size());
    for (const auto& each : list) put(each);
  }
  template <class List>
    requires requires(List list) { list.resize(0); }
  void get(List& list) {
    std::size_t size = 0;
    get(size);
    list.resize(size);
    for (auto& each : list) get(each);
  }

  template <class... Values>
  void put_all(const Values&... values) {
    (put(values), ...);
  }
  template <class... Values>
  void get_all(Values&... values) {
    (get(values), ...);
  }

 private:
  MessageKind kind_;
  std::string bytes_;
  std::size_t read_ = 0;
};

/// What a worker is asked to run.
struct Order {
  /// Only what bears on a kernel's time travels.
  Chip chip;
  Hertz clock;
  /// A lowered program that states its sizes and knobs.
  std::string program;
  SimulationOptions options;
};

Message message_of(const Order& order);
Message message_of(const Simulation& simulation);
/// Throws if it comes from another version.
Order order_in(Message& message);
Simulation simulation_in(Message& message);

}  // namespace tcosim
