#pragma once

#include <set>
#include <span>
#include <string>

#include "tcosim/kernel/expr/signature.hpp"

// Prints the syntax that blocked kernels and lowered programs share.

namespace tcosim::kernel {

std::string print_expression(const Signature& signature, ExprId id);
std::string print_shape(const Signature& signature, const std::vector<ExprId>& shape);
std::string print_access(const Signature& signature, const Access& access, std::string_view gather,
                         std::span<const std::string> suffixes = {});
std::string print_grid(const Signature& signature, const Grid& grid);
/// The `size`, `tune` and `require` lines.
std::string print_declarations(const Signature& signature);
/// `for INDEX < COUNT`, or `if CONDITION`.
std::string print_loop(const Signature& signature, Grid::Axis counter);
std::string print_tensor(const Signature& signature, const Tensor& tensor, std::string_view type);

/// Hands out names that neither the signature nor an earlier call has used.
class UniqueNames {
 public:
  explicit UniqueNames(const Signature& signature);
  /// `wanted`, with a number after it if that is taken.
  std::string take(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

/// Builds text that is indented by its depth in braces.
class IndentedText {
 public:
  void line(std::string_view text);
  void open(std::string_view head);
  void close();
  const std::string& str() const { return text_; }

 private:
  std::string text_;
  std::size_t depth_ = 0;
};

}  // namespace tcosim::kernel
