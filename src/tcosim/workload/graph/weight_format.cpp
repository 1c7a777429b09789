#include "tcosim/workload/graph/weight_format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

namespace tcosim::workload {
namespace {

/// The plain types come first, in the order of `ElementType`. Block sizes follow the OCP MX specification and
/// ggml.
const auto& known_formats() {
  using enum ElementType;
  constexpr std::nullopt_t none = std::nullopt;
  static const auto formats = std::to_array<WeightFormat>({
      {"fp64", 64, 1, 8, Fp64},
      {"fp32", 32, 1, 4, Fp32},
      {"tf32", 32, 1, 4, Tf32},
      {"fp16", 16, 1, 2, Fp16},
      {"bf16", 16, 1, 2, Bf16},
      {"fp8", 8, 1, 1, Fp8},
      {"fp6", 6, 4, 3, Fp6},
      {"fp4", 4, 2, 1, Fp4, false, true},
      {"int32", 32, 1, 4, Int32},
      {"int24", 32, 1, 4, Int24},
      {"int16", 16, 1, 2, Int16},
      {"int8", 8, 1, 1, Int8},
      {"int4", 4, 2, 1, Int4},

      {"fp8_block", 8, 128 * 128, 128 * 128 + 4, Fp8},
      {"int8_g128", 8, 128, 131, Int8, true},
      {"int4_g128", 4, 256, 133, Int4, true},
      {"int4_g64", 4, 128, 69, Int4, true},
      {"int4_g32", 4, 64, 37, Int4, true},
      {"int3_g128", 3, 1024, 403, none, true},
      {"int2_g128", 2, 512, 137, none, true},
      {"nf4", 4, 64, 36, none, false, true},
      // Double quantisation: a byte of scale for each 64 weights, and 4 bytes for each 256 of those.
      {"nf4_dq", 4, 64 * 256, 33 * 256 + 4, none, false, true},
      {"mxfp8", 8, 32, 33, Fp8},
      {"mxfp6", 6, 32, 25, Fp6},
      {"mxfp4", 4, 32, 17, Fp4, false, true},
      {"mxint8", 8, 32, 33, Int8},
      {"nvfp4", 4, 16, 9, Fp4, false, true},

      {"fp16_2of4", 16, 8, 9, Fp16, false, false, true},
      {"bf16_2of4", 16, 8, 9, Bf16, false, false, true},
      {"fp8_2of4", 8, 8, 5, Fp8, false, false, true},
      {"int8_2of4", 8, 8, 5, Int8, false, false, true},

      {"q1_0", 1, 128, 18, none},
      {"q2_0", 2, 64, 18, none},
      {"q4_0", 4, 32, 18, none},
      {"q4_1", 4, 32, 20, none, true},
      {"q5_0", 5, 32, 22, none},
      {"q5_1", 5, 32, 24, none, true},
      {"q8_0", 8, 32, 34, none},
      {"q8_1", 8, 32, 36, none},
      {"q2_k", 2, 256, 84, none, true},
      {"q3_k", 3, 256, 110, none},
      {"q4_k", 4, 256, 144, none, true},
      {"q5_k", 5, 256, 176, none, true},
      {"q6_k", 6, 256, 210, none},
      {"q8_k", 8, 256, 292, none},
      {"iq1_s", 1, 256, 50, none, false, true},
      {"iq1_m", 1, 256, 56, none, false, true},
      {"iq2_xxs", 2, 256, 66, none, false, true},
      {"iq2_xs", 2, 256, 74, none, false, true},
      {"iq2_s", 2, 256, 82, none, false, true},
      {"iq3_xxs", 3, 256, 98, none, false, true},
      {"iq3_s", 3, 256, 110, none, false, true},
      {"iq4_nl", 4, 32, 18, none, false, true},
      {"iq4_xs", 4, 256, 136, none, false, true},
      {"tq1_0", 1, 256, 54, none, false, true},
      {"tq2_0", 2, 256, 66, none},
  });

  return formats;
}

auto layout_of(const WeightFormat& format) {
  return std::tuple{format.bits, format.bytes_each(), format.element, format.has_offsets, format.has_table};
}

/// The known format that matches this name and layout, if there is one; otherwise `format`, named `name`.
WeightFormat with_name(const std::string& name, WeightFormat format) {
  for (const WeightFormat& known : known_formats())
    if (layout_of(known) == layout_of(format) && name.starts_with(known.name)) return known;
  format.name = name;
  return format;
}

}  // namespace

std::optional<std::int64_t> WeightFormat::scale_block() const {
  const double spare_bits = 8 * bytes_each() - bits;
  if (!element || has_offsets || spare_bits <= 0) return std::nullopt;
  // Small blocks have a byte of scale each. The others are squares of 128 x 128, with a scale in fp32.
  return std::min<std::int64_t>(square_block, std::llround(std::exp2(std::round(std::log2(8 / spare_bits)))));
}

std::span<const WeightFormat> weight_formats() { return known_formats(); }

const WeightFormat& find_weight_format(const Setting& name) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(known_formats().size());
    for (const WeightFormat& format : known_formats()) all.emplace_back(format.name);
    return all;
  }();
  return known_formats().at(parse_choice(name, names));
}

const WeightFormat& plain_format(ElementType type) {
  return known_formats().at(static_cast<std::size_t>(type));
}

WeightFormat grouped_format(const WeightFormat& codes, int group, int scale_bits) {
  const int group_bits = group * codes.bits + scale_bits;
  const int groups = 8 / std::gcd(8, group_bits);
  WeightFormat format = codes;
  format.block_weights = groups * group;
  format.block_bytes = groups * group_bits / 8;
  const std::string name = fmt::format("{}_g{}", codes.name, group);
  // A known format's name must keep one meaning, so a different layout gets a suffix.
  const bool is_taken = std::ranges::count(known_formats(), name, &WeightFormat::name) > 0;
  return with_name(is_taken ? fmt::format("{} ({:.4g} bits)", name, 8 * format.bytes_each()) : name, format);
}

WeightFormat integer_format(int bits) {
  if (bits == 4 || bits == 8) return plain_format(bits == 4 ? ElementType::Int4 : ElementType::Int8);
  return with_name(fmt::format("int{}", bits), {{}, bits, 8, bits, std::nullopt});
}

}  // namespace tcosim::workload
