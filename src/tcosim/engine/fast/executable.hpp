#pragma once

#include <cstdint>
#include <vector>

#include "tcosim/kernel/lowered/program.hpp"

namespace tcosim::engine {

/// The kinds of result that a stream keeps track of. Each kind completes in order.
enum class Pipe : std::uint8_t { Transfer, Matrix, Vector };
inline constexpr int pipe_count = 3;
using PipeSet = std::uint8_t;

/// A lowered program, with the analysis that does not depend on its sizes and knobs.
class Executable {
 public:
  struct Note {
    /// The pipes of the same stream whose results this instruction reads.
    PipeSet reads = 0;
    /// For a loop, the position of its end.
    int end = 0;
    /// For a matmul, the depth of each operand's buffer, if that is reloaded each time and first read here.
    std::array<kernel::ExprId, 2> refills{kernel::no_expr, kernel::no_expr};
  };

  explicit Executable(kernel::Program program);

  const kernel::Program& program() const { return program_; }

  /// Tells programs apart, even where one is made at the address of another. Copies have the same one.
  std::uint64_t serial() const { return serial_; }
  bool multiplies() const;
  kernel::SymbolSet indices() const { return indices_; }
  const std::vector<Note>& notes(std::size_t launch, std::size_t stream) const {
    return notes_[launch][stream];
  }

 private:
  kernel::Program program_;
  std::uint64_t serial_;
  kernel::SymbolSet indices_;
  std::vector<std::vector<std::vector<Note>>> notes_;
};

}  // namespace tcosim::engine
