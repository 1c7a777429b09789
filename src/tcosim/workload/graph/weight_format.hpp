#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::workload {

/// The side of the blocks of DeepSeek's fp8, and the longest block whose scale is applied within a sum.
inline constexpr std::int64_t square_block = 128;

/// How weights are stored: one code (quantised value) per weight, and scales shared by a block of weights.
struct WeightFormat {
  std::string name;
  /// Bits per code.
  int bits;
  /// A block of `block_weights` weights takes `block_bytes` bytes, scales included.
  int block_weights;
  int block_bytes;
  /// The element type of a code, if matrix units could multiply it without dequantising.
  std::optional<ElementType> element;
  /// Whether a weight is scale x code + offset, and whether a code first indexes a lookup table.
  bool has_offsets = false;
  bool has_table = false;
  /// Whether only two of each four weights are stored, with two bits each for their places.
  bool is_sparse = false;

  /// Bytes per weight, scales included. With `padded`, each code takes a whole byte.
  double bytes_each(bool padded = false) const {
    return static_cast<double>(block_bytes) / block_weights + (padded && bits < 8 ? 1 - bits / 8.0 : 0);
  }
  /// The weights along a sum that share a scale, if matrix units could multiply the codes as they are.
  std::optional<std::int64_t> scale_block() const;
  auto operator<=>(const WeightFormat&) const = default;
};

/// How a checkpoint quantises one matrix.
struct QuantScheme {
  /// None if the matrix keeps the model's own type.
  std::optional<WeightFormat> format;
  /// The type to which the matmul's input is quantised; none for weight-only quantisation.
  std::optional<ElementType> activations;

  bool operator==(const QuantScheme&) const = default;
};

/// The formats that a user can name.
std::span<const WeightFormat> weight_formats();
/// Looks up a format by name. The error for an unknown name lists the choices.
const WeightFormat& find_weight_format(const Setting& name);
/// The format of weights that are plain elements of `type`, with no scales.
const WeightFormat& plain_format(ElementType type);
/// `codes`, plus `scale_bits` bits of scale and zero point per `group` weights. Checkpoints choose these
/// freely, so such formats are built on demand.
WeightFormat grouped_format(const WeightFormat& codes, int group, int scale_bits);
/// Integers of any width from 1 to 8 bits, with no scales.
WeightFormat integer_format(int bits);

}  // namespace tcosim::workload
