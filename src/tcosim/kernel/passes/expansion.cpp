#include "tcosim/kernel/passes/expansion.hpp"

namespace tcosim::kernel {

std::vector<VectorOp> expansion(TileOp op) {
  using enum VectorOp;
  switch (op) {
    case TileOp::Negate:
    case TileOp::Add:
    case TileOp::AddHigh:
    case TileOp::Subtract: return {Add};
    case TileOp::Multiply: return {Multiply};
    // One masking instruction puts a field where the mantissa of a float is.
    case TileOp::Unpack:
    case TileOp::Deinterleave:
    case TileOp::ShiftRight:
    case TileOp::ShiftRightSigned:
    case TileOp::ShiftLeft:
    case TileOp::And:
    case TileOp::Or:
    case TileOp::Xor:
    case TileOp::Opaque:
    case TileOp::Select: return {Select};
    case TileOp::View:
    case TileOp::Bitcast:
    case TileOp::Repeat: return {Fill};
    case TileOp::Shuffle:
    case TileOp::Lookup: return {Shuffle};
    case TileOp::Popcount:
    case TileOp::Floor:
    case TileOp::Round: return {Convert};
    // A polynomial in the argument or in its reciprocal, to the precision of fp32.
    case TileOp::Atan:
      return {Special,     Select,      Multiply,    MultiplyAdd, MultiplyAdd, MultiplyAdd,
              MultiplyAdd, MultiplyAdd, MultiplyAdd, MultiplyAdd, MultiplyAdd, Select};
    // The exponential of a polynomial.
    case TileOp::Erf:
      return {Multiply,    MultiplyAdd, MultiplyAdd, MultiplyAdd, MultiplyAdd,
              MultiplyAdd, MultiplyAdd, Special,     Add,         Select};
    case TileOp::Sin:
    case TileOp::Cos:
    case TileOp::Exp: return {Multiply, Special};
    case TileOp::Log: return {Special, Multiply};
    case TileOp::Exp2:
    case TileOp::Log2:
    case TileOp::Sqrt:
    case TileOp::Rsqrt:
    case TileOp::Tanh: return {Special};
    case TileOp::Sigmoid: return {Multiply, Special, MultiplyAdd};
    case TileOp::Silu: return {Multiply, Special, MultiplyAdd, Multiply};
    case TileOp::Gelu: return {Multiply, MultiplyAdd, Multiply, Special, MultiplyAdd, Multiply};
    default: return {Compare};
  }
}

}  // namespace tcosim::kernel
