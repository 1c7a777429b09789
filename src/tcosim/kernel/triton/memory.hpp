#pragma once

#include "tcosim/kernel/triton/transfer.hpp"

namespace tcosim::kernel::ttir {

/// Emits loads and stores. Their accesses are filled in at the end, by `declare_tensors`.
class Memory {
 public:
  explicit Memory(Builder& builder) : builder_(builder) {}

  /// The sizes of the grid.
  Factors grid;
  /// Stores happen only where this is not zero: the conditions on data under which the present code runs.
  Poly predicate = 1;
  /// Whether the present code is under an `if` in its innermost loop, where Triton pipelines no load.
  bool is_conditional = false;
  std::vector<Buffer> buffers;
  std::vector<Transfer> transfers;

  /// A pointer to the start of a new buffer.
  Value add_buffer(Buffer buffer);
  /// A pointer of this type to a buffer that the present operation names, `offset` elements from its start.
  Value derived_pointer(std::string_view name, const Type& type, const Poly& offset);
  /// Where the mask is 0 the result is `other`, or undefined if there is none.
  Value load(const Value& pointer, const Poly& mask, const std::optional<Value>& other, Sides sides);
  /// An `atomic` store combines its value with what memory holds.
  void store(const Value& pointer, const Poly& mask, const Value& value, Sides sides,
             std::optional<TileOp> atomic = {});

 private:
  Transfer plan(int buffer, const Poly& address, const Poly& mask, Sides sides, bool is_store);
  /// Adds the instruction, whose `operands` are followed by the loaded offsets and the layout's guard.
  Operand add(Transfer transfer, std::vector<Operand> operands);
  Value load_from(int buffer, const Poly& address, const Poly& mask, const std::optional<Value>& other,
                  Sides sides);

  Builder& builder_;
  std::map<const Operation*, int> derived_;
};

}  // namespace tcosim::kernel::ttir
