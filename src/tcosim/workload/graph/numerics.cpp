#include "tcosim/workload/graph/numerics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tcosim::workload {
namespace {

bool multiplies_weights(const Operator& op) { return op.kind == OpKind::Matmul && !op.weight.empty(); }

/// The type to which a matmul's input would be quantised, on a chip that has it.
ElementType input_type(const Numerics& numerics, const Operator& op, const WeightFormat& format) {
  // A `dtype` of up to 8 bits applies only to the layers' matmuls, and only if their weights are as narrow.
  const bool is_out_of_reach = bits_of(numerics.matmul_dtype) <= 8 &&
                               (op.stays_unquantised || format.bits > bits_of(numerics.matmul_dtype));
  const bool keeps_own = numerics.follows_checkpoint || is_out_of_reach;
  return keeps_own ? op.quantised_input.value_or(op.dtype.value_or(numerics.activations))
                   : numerics.matmul_dtype;
}

void decode_weights(Operator& op, const WeightFormat& format, bool is_padded) {
  const int bits = is_padded ? std::max(format.bits, 8) : format.bits;
  const auto low_bits = static_cast<int>(std::bit_floor(static_cast<unsigned>(bits)));
  // The kernel's scales are always 16-bit, so pick the group size that gives the format's real overhead.
  const double spare_bits = 8 * format.bytes_each() - format.bits;
  const double group = std::exp2(std::round(std::log2((format.has_offsets ? 32 : 16) / spare_bits)));
  op.kind = OpKind::DequantisingMatmul;
  op.weight = "codes";
  op.set_size("bits", low_bits);
  op.set_size("high_bits", bits - low_bits);
  op.set_size("shared", std::llround(std::clamp<double>(group, 1, op.size("k"))));
  op.set_size("with_offsets", format.has_offsets ? 1 : 0);
  op.set_size("with_table", format.has_table ? 1 : 0);
}

}  // namespace

const WeightFormat& Numerics::format_of(const Operator& op) const {
  const WeightFormat& plain = plain_format(op.dtype.value_or(activations));
  if (weights.has_value() && op.stays_unquantised) return plain;
  if (weights.has_value() && multiplies_weights(op)) return *weights;
  return op.format.has_value() ? *op.format : plain;
}

Bytes Numerics::weight_bytes(const Operator& op) const {
  return Bytes{op.parameters() * format_of(op).bytes_each(pads_weights)};
}

Bytes Numerics::weight_bytes(const OperatorGraph& graph) const {
  Bytes bytes;
  for (const Operator& op : graph.operators()) bytes += weight_bytes(op) * op.count;
  return bytes;
}

void Numerics::apply(OperatorGraph& graph, const hardware::Architecture& chip) const {
  for (Operator& op : graph.operators()) {
    const ElementType wide = op.dtype.value_or(activations);
    if (op.collective) {
      // Partial sums cannot be rounded to 8 bits.
      const bool sums = op.collective->op == engine::CollectiveOp::AllReduce ||
                        op.collective->op == engine::CollectiveOp::ReduceScatter;
      op.collective->bytes = op.collective->bytes * std::max(bytes_of(wide), sums ? 2.0 : 0.0);
    }
    if (op.state.elements() > 0 && !op.state.dtype) {
      op.dtype = op.dtype.value_or(cache);
      continue;
    }
    if (!multiplies_weights(op) || (op.stays_unquantised && (!op.format || weights.has_value()))) {
      op.dtype = wide;
      continue;
    }
    const WeightFormat format = format_of(op);
    const ElementType input = input_type(*this, op, format);
    const bool is_narrow = format.bits <= bits_of(input) && bits_of(input) < bits_of(wide);
    op.format = format;
    op.dtype = is_narrow && chip.compute.core.matrix.supports(input) ? input : wide;
    if (op.dtype != wide) op.result.dtype = wide;
    const bool is_plain = format.bits == bits_of(*op.dtype) && (!pads_weights || format.bits >= 8) &&
                          (format.element == op.dtype || format.bits >= 16);
    if (!is_plain) decode_weights(op, format, pads_weights);
  }
}

}  // namespace tcosim::workload
