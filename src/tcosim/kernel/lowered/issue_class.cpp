#include "tcosim/kernel/lowered/issue_class.hpp"

namespace tcosim::kernel {

hardware::IssueClass issue_class(const hardware::Core& core, VectorOp op, ElementType type) {
  if (op == VectorOp::Convert) return hardware::IssueClass::Convert;
  if (op == VectorOp::Special) return hardware::IssueClass::Special;
  if (op == VectorOp::Shuffle) return hardware::IssueClass::Shuffle;
  if (is_integer(type)) {
    if (op < VectorOp::Multiply || op > VectorOp::MultiplyHigh) return hardware::IssueClass::IntAdd;
    if (type != ElementType::Int32 && core.issue[hardware::IssueClass::Int24Mul] > 0)
      return hardware::IssueClass::Int24Mul;
    return op == VectorOp::MultiplyHigh && core.issue[hardware::IssueClass::IntMulHigh] > 0
               ? hardware::IssueClass::IntMulHigh
               : hardware::IssueClass::IntMul;
  }
  if (type == ElementType::Fp64) return hardware::IssueClass::Fp64;
  return bits_of(type) <= 16 ? hardware::IssueClass::Fp16 : hardware::IssueClass::Fp32;
}

}  // namespace tcosim::kernel
