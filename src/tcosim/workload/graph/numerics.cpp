#include "tcosim/workload/graph/numerics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tcosim::workload {
namespace {

bool multiplies_weights(const Operator& op) {
  return (op.kind == OpKind::Matmul || op.kind == OpKind::GroupedMatmul) && !op.weight.empty();
}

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
  if (op.kind == OpKind::GroupedMatmul) {
    op.set_size("decodes", 1);
  } else {
    op.kind = OpKind::DequantisingMatmul;
  }
  op.weight = "codes";
  op.set_size("bits", low_bits);
  op.set_size("high_bits", bits - low_bits);
  op.set_size("shared", std::llround(std::clamp<double>(group, 1, op.size("k"))));
  op.set_size("with_offsets", format.has_offsets ? 1 : 0);
  op.set_size("with_table", format.has_table ? 1 : 0);
}

void scale_blocks(Operator& op, const WeightFormat& format, std::int64_t block, bool promotes) {
  if (op.kind != OpKind::GroupedMatmul) {
    op.kind = OpKind::ScaledMatmul;
  } else if (!promotes) {
    op.set_size("scaled", 1);
    if (format.bits == 8) op.set_size("bits", format.bits);
  }
  op.set_size("block", block);
  op.set_size("promotes", promotes ? 1 : 0);
  if (format.element != op.dtype) op.weights.dtype = format.element;
}

void skip_zeros(Operator& op, const WeightFormat& format) {
  if (op.kind == OpKind::GroupedMatmul) {
    op.set_size("sparse", 1);
  } else {
    op.kind = OpKind::SparseMatmul;
  }
  if (!op.dtype || format.bits != bits_of(*op.dtype) || (format.bits < 16 && format.element != op.dtype))
    op.weights.dtype = format.element;
}

/// Chooses how a chip multiplies a matmul's weights: as they are, with block scales, or decoded first.
void choose_matmul(Operator& op, const WeightFormat& format, ElementType input, ElementType wide,
                   bool is_padded, const hardware::Core& core) {
  const hardware::MatrixUnits& units = core.matrix;
  if (input == ElementType::Fp6 && !units.supports(input)) input = ElementType::Fp8;
  const std::optional<std::int64_t> block = format.scale_block();
  const bool scales_natively =
      units.scales_blocks() && !is_integer(input) && block >= units.least_scale_block;
  // Scaling partial sums on the lanes pays only for long blocks.
  const bool lacks_scales = block && format.element == input && *block < square_block && !scales_natively;
  const bool is_narrow = format.bits <= bits_of(input) && bits_of(input) < bits_of(wide) &&
                         units.supports(input) && !lacks_scales;
  const ElementType type = is_narrow ? input : wide;
  op.format = format;
  op.dtype = type;
  if (is_narrow) op.result.dtype = op.result.dtype.value_or(wide);

  if (format.is_sparse) return skip_zeros(op, format);
  const bool is_stored_so = !is_padded || format.bits >= 8;
  const bool is_same = format.bits == bits_of(type) && (format.element == type || format.bits >= 16);
  const bool is_mixed = is_narrow && block && scales_natively && format.element &&
                        !is_integer(*format.element) && units.supports(*format.element);
  if (!is_stored_so || !(is_same || is_mixed)) return decode_weights(op, format, is_padded);
  // A systolic array sums too deep to stop at each block. Its software requantises such weights by channel.
  if (block && is_narrow && (scales_natively || core.is_simt()))
    scale_blocks(op, format, *block, !scales_natively);
}

}  // namespace

bool multiplies_as_it_is(const WeightFormat& format, const hardware::Core& core) {
  if (!format.element) return false;
  Operator op{.kind = OpKind::Matmul, .sizes = {{"k", square_block}}};
  choose_matmul(op, format, *format.element, ElementType::Bf16, false, core);
  return op.kind != OpKind::DequantisingMatmul;
}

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
  engine::Collective* dispatch = nullptr;
  for (Operator& op : graph.operators()) {
    const ElementType wide = op.dtype.value_or(activations);
    if (op.collective) {
      if (op.collective->op == engine::CollectiveOp::Dispatch) dispatch = &*op.collective;
      op.collective->routing.dtype = wide;
      // Partial sums cannot be rounded to 8 bits.
      const bool sums = op.collective->op == engine::CollectiveOp::AllReduce ||
                        op.collective->op == engine::CollectiveOp::ReduceScatter;
      op.collective->bytes = op.collective->bytes * std::max(bytes_of(wide), sums ? 2.0 : 0.0);
    }
    if (op.state.elements() > 0 && !op.state.dtype) {
      // Prefill has its keys and values at hand, so it narrows them only for matrix units that gain by it.
      const bool stays_wide =
          op.kind == OpKind::PrefillAttention &&
          (is_integer(cache) || bits_of(cache) < 8 || !chip.compute.core.matrix.supports(cache));
      op.dtype = op.dtype.value_or(stays_wide ? wide : cache);
      continue;
    }
    if (!multiplies_weights(op) || (op.stays_unquantised && (!op.format || weights.has_value()))) {
      op.dtype = wide;
      continue;
    }
    const WeightFormat format = format_of(op);
    const bool narrows = narrows_inputs && follows_checkpoint && !op.quantised_input && format.element &&
                         !is_integer(*format.element) && chip.compute.core.matrix.scales_blocks() &&
                         format.scale_block() >= chip.compute.core.matrix.least_scale_block;
    choose_matmul(op, format, narrows ? ElementType::Fp8 : input_type(*this, op, format), wide, pads_weights,
                  chip.compute.core);
    // Tokens are quantised before they are sent to their experts.
    if (dispatch != nullptr && op.result.dtype == wide) {
      dispatch->bytes = dispatch->bytes * (bytes_of(op.dtype.value_or(wide)) / bytes_of(wide));
      dispatch->routing.dtype = op.dtype.value_or(wide);
    }
    dispatch = nullptr;
  }
}

}  // namespace tcosim::workload
