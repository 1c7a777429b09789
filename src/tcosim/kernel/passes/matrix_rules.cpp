#include "tcosim/kernel/passes/matrix_rules.hpp"

#include <fmt/format.h>

namespace tcosim::kernel {
namespace {

constexpr std::int64_t aligned_bits = 128;

Infeasible refusal(const TileInstruction& instruction, const std::string& reason) {
  return {Obstacle::Kernel, fmt::format("{}:{}: {}", instruction.where.file, instruction.where.line, reason)};
}

void require_aligned_strides(const TileInstruction& transfer, const Fragment& fragment,
                             const hardware::Architecture& chip, ElementType type, Signature& signature) {
  Expressions& pool = signature.pool;
  const ExprId inner = transfer.access.spans[transfer.access.inner_span()].extent;
  for (const ExprId stride : {fragment.stride, fragment.pitch}) {
    if (stride == no_expr) continue;
    const std::int64_t unit = aligned_bits / bits_of(type);
    // A requirement on constants alone would fold into a bare 0, and explain nothing.
    if (pool[stride].op == ExprOp::Constant && pool[inner].op == ExprOp::Constant &&
        (pool[stride].value % unit != 0 || pool[stride].value < pool[inner].value))
      throw InputError(
          transfer.where,
          fmt::format("a fragment's stride cannot be {} on {}", pool[stride].value, chip.name),
          fmt::format("it must be a multiple of {} bytes, which is {} elements, and no less than {}",
                      aligned_bits / 8, unit, pool[inner].value));
    const ExprId rest = pool.binary(ExprOp::Modulo, stride, pool.constant(unit));
    signature.requirements.push_back({pool.binary(ExprOp::Equal, rest, pool.constant(0)), transfer.where});
    signature.requirements.push_back({pool.binary(ExprOp::LessEqual, inner, stride), transfer.where});
  }
}

bool is_in_scratchpad(const TileInstruction& factor) {
  return factor.op == TileOp::Load && (!factor.access.fragment || factor.access.fragment->is_shared);
}

std::optional<Infeasible> check_product(const TileInstruction& product, const TileInstruction& a,
                                        const TileInstruction& b, ElementType factors, ElementType sums,
                                        const hardware::Architecture& chip) {
  const hardware::MatrixUnits& units = chip.compute.core.matrix;
  if (!units.supports(factors))
    return refusal(product, fmt::format("{} has no matrix instruction for {}", chip.name, name_of(factors)));
  const bool may_be_narrow = units.fp16_sums && (factors == ElementType::Fp16 || factors == ElementType::Fp8);
  if (sums != accumulator_of(factors) && (!may_be_narrow || sums != ElementType::Fp16))
    return refusal(product, fmt::format("{} sums products of {} in {}{}, not in {}", chip.name,
                                        name_of(factors), name_of(accumulator_of(factors)),
                                        may_be_narrow ? " or fp16" : "", name_of(sums)));
  if (chip.compute.core.has_async_tensor_cores() && !is_in_scratchpad(b) &&
      !(units.swap_operands && is_in_scratchpad(a)))
    return refusal(product, fmt::format("the matrix instruction of {} reads {} factor from shared memory",
                                        chip.name, units.swap_operands ? "at least one" : "its second"));
  return std::nullopt;
}

}  // namespace

std::optional<Infeasible> check_matrix_instructions(const Kernel& kernel, const hardware::Architecture& chip,
                                                    ElementType dtype) {
  const auto type_of = [&](const TileInstruction& each) { return kernel.resolve(each.type.element, dtype); };
  for (const GridCode& grid : kernel.grids) {
    for (const TileInstruction& each : grid.code) {
      if (const auto& fragment = each.access.fragment;
          fragment && !fragment->is_shared && !chip.compute.core.is_simt())
        return refusal(
            each, fmt::format("the arrays of {} reach only their scratchpad, so a fragment must be in shared",
                              chip.name));
      if (!each.is_native) continue;
      const TileInstruction& a = grid.code[each.operands[0].payload()];
      if (auto missing =
              check_product(each, a, grid.code[each.operands[1].payload()], type_of(a), type_of(each), chip))
        return missing;
    }
  }
  return std::nullopt;
}

void require_fragment_strides(const Kernel& kernel, const hardware::Architecture& chip, ElementType dtype,
                              Signature& signature) {
  if (!chip.compute.core.is_simt()) return;
  for (const GridCode& grid : kernel.grids)
    for (const TileInstruction& each : grid.code)
      if (const auto& fragment = each.access.fragment)
        require_aligned_strides(each, *fragment, chip, kernel.resolve(each.type.element, dtype), signature);
}

}  // namespace tcosim::kernel
