#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace tcosim::inline support {

/// Raw binary serialisation. The format is not portable: the reader must be built from the same sources.
class Packet {
 public:
  explicit Packet(std::string bytes = {}) : bytes_(std::move(bytes)) {}

  std::string& bytes() { return bytes_; }
  const std::string& bytes() const { return bytes_; }

  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void put(const Value& value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  void get(Value& value) {
    if (bytes_.size() - read_ < sizeof value) throw std::runtime_error("a packet is cut short");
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
    if (size > bytes_.size() - read_) throw std::runtime_error("a packet is cut short");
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
  std::string bytes_;
  std::size_t read_ = 0;
};

}  // namespace tcosim::inline support
