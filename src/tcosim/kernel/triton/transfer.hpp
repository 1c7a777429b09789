#pragma once

#include "tcosim/kernel/triton/layout.hpp"
#include "tcosim/kernel/triton/typical.hpp"

namespace tcosim::kernel::ttir {

/// An argument that points to memory.
struct Buffer {
  std::string name;
  ElementType element;
  /// Its elements, if the caller gave their number.
  std::optional<std::int64_t> count;
};

/// A load or a store, until the tensors' shapes are known.
struct Transfer {
  /// The loaded part of an axis's position. It is timed as `numbering`, in steps of `step`, which leave room
  /// for the rest of the position, from `low` on.
  struct Loaded {
    Numbering numbering;
    Poly step;
    Poly low;
    bool varies_by_lane;
  };

  int buffer;
  bool is_store;
  /// The positions without their loaded parts, which are listed by axis.
  Layout layout;
  std::map<std::size_t, Loaded> loaded;
  /// The tile as it lies in memory, where it may be the transpose of Triton's.
  Sides sides{1, 1};
  bool flipped = false;
  const Operation* source = nullptr;
  int instruction = 0;
};

}  // namespace tcosim::kernel::ttir
