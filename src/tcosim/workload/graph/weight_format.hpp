#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tcosim/support/base/element_type.hpp"
#include "tcosim/support/config/setting.hpp"

namespace tcosim::workload {

/// How weights are stored: a code for each, and scales that a block of them shares.
struct WeightFormat {
  std::string name;
  /// Of one code.
  int bits;
  /// So many weights take so many bytes, scales included.
  int block_weights;
  int block_bytes;
  /// The type of a code, if matrix units could multiply it as it is.
  std::optional<ElementType> element;
  /// Whether a value is scale x code + offset, and whether a code first picks an entry of a table.
  bool has_offsets = false;
  bool has_table = false;

  /// With `padded`, each code takes a whole byte.
  double bytes_each(bool padded = false) const {
    return static_cast<double>(block_bytes) / block_weights + (padded && bits < 8 ? 1 - bits / 8.0 : 0);
  }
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
/// Throws with the choices if there is none of that name.
const WeightFormat& find_weight_format(const Setting& name);
/// Weights that are plain elements.
const WeightFormat& plain_format(ElementType type);
/// `codes`, with `scale_bits` of scales and zero points for each `group` of weights. Files choose these
/// freely, so formats are made on demand.
WeightFormat grouped_format(const WeightFormat& codes, int group, int scale_bits);
/// Integers of any width from 1 to 8 bits, with no scales.
WeightFormat integer_format(int bits);

}  // namespace tcosim::workload
