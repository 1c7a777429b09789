#include "tcosim/kernel/lowered/issue_class.hpp"

namespace tcosim {

IssueClass issue_class(const Core& core, VectorOp op, ElementType type) {
  if (op == VectorOp::Convert) return IssueClass::Convert;
  if (op == VectorOp::Special) return IssueClass::Special;
  if (op == VectorOp::Shuffle) return IssueClass::Shuffle;
  if (is_integer(type)) {
    if (op < VectorOp::Multiply || op > VectorOp::MultiplyHigh) return IssueClass::IntAdd;
    if (type != ElementType::Int32 && core.issue[IssueClass::Int24Mul] > 0) return IssueClass::Int24Mul;
    return op == VectorOp::MultiplyHigh && core.issue[IssueClass::IntMulHigh] > 0 ? IssueClass::IntMulHigh
                                                                                  : IssueClass::IntMul;
  }
  if (type == ElementType::Fp64) return IssueClass::Fp64;
  return bits_of(type) <= 16 ? IssueClass::Fp16 : IssueClass::Fp32;
}

}  // namespace tcosim
