#pragma once

#include <vector>

#include "tcosim/engine/fast/concrete_launch.hpp"
#include "tcosim/engine/systemc/memory_map.hpp"

namespace tcosim::engine {

/// Lays a program's tensors out in memory, and turns each transfer into requests.
///
/// On a SIMT core tensors are row-major, and neighbouring elements coalesce into one request for each line. A
/// systolic core's lie in tiles. The rows that a gather names are scattered evenly.
class Addresses {
 public:
  /// The evaluator holds the sizes and knobs, and for `pieces_of` the indices.
  Addresses(const kernel::Program& program, const MemoryMap& map, kernel::Evaluator& values);

  /// A tensor's first line, and the one after its last. One more "tensor" lies beyond them all.
  std::pair<std::uint64_t, std::uint64_t> lines_of(std::size_t tensor) const;
  std::vector<Piece> pieces_of(const Transfer& transfer);

 private:
  /// Adds a run of contiguous elements.
  void add(std::int64_t first, std::int64_t count);
  void add_tile(const Transfer& transfer);
  void add_mapped(const Transfer& transfer);
  /// The linear index of an element of a mapped tile; -1 if it is outside the tensor.
  std::int64_t mapped_element(const kernel::Access& access, std::int64_t position);

  const kernel::Program& program_;
  const MemoryMap& map_;
  kernel::Evaluator& values_;
  std::vector<std::uint64_t> first_lines_{0};
  std::uint64_t gathered_ = 0;
  int tensor_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace tcosim::engine
