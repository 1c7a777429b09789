#include "tcosim/workload/numerics.hpp"

#include <bit>
#include <cmath>

namespace tcosim {
namespace {

bool can_be_quantised(const Operator& op) {
  return op.kernel == "gemm" && !op.weight.empty() && !op.stays_wide;
}

void decode_weights(Operator& op, const WeightFormat& format, bool is_padded) {
  const int bits = is_padded ? std::max(format.bits, 8) : format.bits;
  const auto low_bits = static_cast<int>(std::bit_floor(static_cast<unsigned>(bits)));
  // The kernel's scales have 16 bits, so it groups weights to give those the format's own share of the bytes.
  const double spare_bits = 8 * format.bytes_each() - format.bits;
  const double group = std::exp2(std::round(std::log2((format.has_offsets ? 32 : 16) / spare_bits)));
  op.kernel = "gemm_decoding";
  op.weight = "codes";
  op.set_size("bits", low_bits);
  op.set_size("high_bits", bits - low_bits);
  op.set_size("shared", std::llround(std::clamp<double>(group, 1, op.size("k"))));
  op.set_size("with_offsets", format.has_offsets ? 1 : 0);
  op.set_size("with_table", format.has_table ? 1 : 0);
}

}  // namespace

const WeightFormat& Numerics::format_of(const Operator& op) const {
  if (weights != nullptr && can_be_quantised(op)) return *weights;
  return op.format != nullptr ? *op.format : plain_format(op.dtype.value_or(activations));
}

Bytes Numerics::weight_bytes(const Operator& op) const {
  return Bytes{op.parameters * format_of(op).bytes_each(pads_weights)};
}

Bytes Numerics::weight_bytes(const OperatorGraph& graph) const {
  Bytes bytes;
  for (const Operator& op : graph.operators()) bytes += weight_bytes(op) * op.count;
  return bytes;
}

void Numerics::apply(OperatorGraph& graph, const Chip& chip) const {
  for (Operator& op : graph.operators()) {
    const ElementType wide = op.dtype.value_or(activations);
    if (op.collective) op.collective->bytes = op.collective->bytes * bytes_of(wide);
    if (op.kernel == "attention_decode" || op.kernel == "attention_latent") {
      op.dtype = op.dtype.value_or(cache);
      continue;
    }
    if (!can_be_quantised(op)) {
      op.dtype = wide;
      continue;
    }
    const WeightFormat& format = format_of(op);
    const bool is_narrow = format.bits <= bits_of(products) && bits_of(products) < bits_of(wide);
    op.format = &format;
    op.dtype = is_narrow && chip.core.matrix.supports(products) ? products : wide;
    if (op.dtype != wide) op.result = wide;
    const bool is_plain = format.bits == bits_of(*op.dtype) && (!pads_weights || format.bits >= 8) &&
                          (format.element == op.dtype || format.bits >= 16);
    if (!is_plain) decode_weights(op, format, pads_weights);
  }
}

}  // namespace tcosim
