#pragma once

#include <array>
#include <string_view>

#include "tcosim/kernel/expr/expression.hpp"

// The infix operators of integer expressions, shared by the parser and the printer.

namespace tcosim::kernel::infix {

enum Precedence : std::uint8_t { Comparison, Sum, Product, Primary };

struct Infix {
  std::string_view mark;
  ExprOp op;
  Precedence precedence;
  bool swapped = false;
};

inline constexpr auto infixes = std::to_array<Infix>({{"+", ExprOp::Add, Sum},
                                                      {"-", ExprOp::Subtract, Sum},
                                                      {"*", ExprOp::Multiply, Product},
                                                      {"/", ExprOp::Divide, Product},
                                                      {"%", ExprOp::Modulo, Product},
                                                      {"<", ExprOp::Less, Comparison},
                                                      {"<=", ExprOp::LessEqual, Comparison},
                                                      {"==", ExprOp::Equal, Comparison},
                                                      {"!=", ExprOp::NotEqual, Comparison},
                                                      {">", ExprOp::Less, Comparison, true},
                                                      {">=", ExprOp::LessEqual, Comparison, true}});

}  // namespace tcosim::kernel::infix
