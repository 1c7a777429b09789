#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tcosim/support/base/text.hpp"

// Writes small ONNX files in protobuf's wire format, by the field numbers of onnx.proto.

namespace tcosim::test {

using Integers = std::vector<std::int64_t>;

inline std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}
inline std::string number_field(std::uint64_t id, std::int64_t value) {
  return varint(id << 3) + varint(value);
}
inline std::string field_start(std::uint64_t id, std::size_t length) {
  return varint(id << 3 | 2) + varint(length);
}
inline std::string field(std::uint64_t id, const std::string& bytes) {
  return field_start(id, bytes.size()) + bytes;
}

inline std::string ints(const std::string& name, const Integers& values) {
  std::string bytes = field(1, name);
  for (const std::int64_t value : values) bytes += number_field(8, value);
  return field(5, bytes);
}
inline std::string integer(const std::string& name, std::int64_t value) {
  return field(5, field(1, name) + number_field(3, value));
}
inline std::string text(const std::string& name, const std::string& value) {
  return field(5, field(1, name) + field(4, value));
}

inline std::string tensor_heading(const std::string& name, const Integers& shape, int type) {
  std::string bytes = field(8, name) + number_field(2, type);
  for (const std::int64_t side : shape) bytes += number_field(1, side);
  return bytes;
}

/// Names are separated by spaces, and a type may start with a domain and a colon.
inline std::string node_bytes(const std::string& type, const std::string& inputs, const std::string& outputs,
                              std::string bytes) {
  for (const std::string& name : split(inputs, ' ')) bytes += field(1, name);
  for (const std::string& name : split(outputs, ' ')) bytes += field(2, name);
  const std::vector<std::string> parts = split(type, ':');
  return bytes + field(4, parts.back()) + (parts.size() > 1 ? field(7, parts[0]) : "");
}

struct OnnxWriter {
  static constexpr int fp32 = 1;
  static constexpr int int8 = 3;
  static constexpr int int64 = 7;
  static constexpr int fp16 = 10;

  std::string graph;
  int opset = 17;

  /// `axes` are numbers or names, separated by spaces.
  OnnxWriter& declare(int list, const std::string& name, const std::string& axes, int type = fp32) {
    std::string shape;
    for (const std::string& axis : split(axes, ' '))
      shape += field(1, axis[0] <= '9' ? number_field(1, std::stoll(axis)) : field(2, axis));
    graph += field(list, field(1, name) + field(2, field(1, number_field(1, type) + field(2, shape))));
    return *this;
  }
  OnnxWriter& input(const std::string& name, const std::string& axes, int type = fp32) {
    return declare(11, name, axes, type);
  }
  OnnxWriter& output(const std::string& name) {
    graph += field(12, field(1, name));
    return *this;
  }
  /// With no data.
  OnnxWriter& weight(const std::string& name, const Integers& shape, int type = fp32) {
    graph += field(5, tensor_heading(name, shape, type));
    return *this;
  }
  OnnxWriter& list(const std::string& name, const Integers& values, bool is_single = false) {
    std::string bytes = tensor_heading(name, is_single ? Integers{} : Integers{std::ssize(values)}, int64);
    for (const std::int64_t value : values) bytes += number_field(7, value);
    graph += field(5, bytes);
    return *this;
  }
  /// As exporters store a list: its bytes, least significant first.
  OnnxWriter& raw_list(const std::string& name, const Integers& values) {
    std::string bytes;
    for (const std::int64_t value : values)
      for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
    graph += field(5, tensor_heading(name, {std::ssize(values)}, int64) + field(9, bytes));
    return *this;
  }
  OnnxWriter& node(const std::string& type, const std::string& inputs, const std::string& outputs,
                   const std::string& attributes = "") {
    graph += field(1, node_bytes(type, inputs, outputs, attributes));
    return *this;
  }

  std::string bytes() const {
    return number_field(1, 8) + field(7, graph) + field(8, number_field(2, opset));
  }
};

}  // namespace tcosim::test
