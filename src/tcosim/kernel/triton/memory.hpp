#pragma once

#include "tcosim/kernel/triton/builder.hpp"
#include "tcosim/kernel/triton/layout.hpp"

namespace tcosim::kernel::ttir {

/// Turns loads and stores into accesses of tensors, whose shapes follow from all of their accesses.
class Memory {
 public:
  explicit Memory(Builder& builder) : builder_(builder) {}

  /// The sizes of the grid.
  Factors grid;

  /// A pointer to the start of a new argument.
  Value add_argument(std::string_view name, ElementType element);
  /// Where the mask is 0 the result is `other`, or undefined if there is none.
  Value load(const Value& pointer, const Poly& mask, const std::optional<Value>& other, Sides sides);
  void store(const Value& pointer, const Poly& mask, const Value& value, Sides sides);
  /// Refuses a loop, from instruction `start` on, in which a trip may load what an earlier one stored.
  void check_loop(std::size_t start, Traits own) const;
  /// Declares the tensors, and completes the instructions that use them.
  void finish();

 private:
  struct Argument {
    std::string name;
    ElementType element;
    bool is_stored = false;
  };
  struct Transfer {
    int argument;
    bool is_store;
    Layout layout;
    /// The tile as it lies in memory, where it may be the transpose of Triton's.
    Sides sides{1, 1};
    bool flipped = false;
    std::optional<std::size_t> gathered;
    const Operation* source = nullptr;
    int instruction = 0;
  };

  const Argument& argument_of(const Value& pointer) const;
  Transfer plan(const Value& pointer, const Poly& mask, Sides sides, bool is_store);
  Operand add(Transfer transfer, std::vector<Operand> operands);
  void unwrap(Layout::Axis& axis);
  void declare(const std::vector<const Transfer*>& group, bool is_first);
  Access access_of(const Transfer& transfer, const std::vector<Poly>& shape);
  Access mapped_access(const Transfer& transfer);
  void narrow_to_tf32(int tensor);

  Builder& builder_;
  std::vector<Argument> arguments_;
  std::vector<Transfer> transfers_;
};

}  // namespace tcosim::kernel::ttir
