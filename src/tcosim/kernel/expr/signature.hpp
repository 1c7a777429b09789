#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tcosim/kernel/expr/expression.hpp"
#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/config/setting.hpp"

// What blocked kernels and lowered programs have in common: symbols, tensors, accesses and grids.

namespace tcosim::kernel {

inline constexpr int rank_limit = 6;
inline constexpr int loop_depth_limit = 5;
inline constexpr std::int64_t size_limit = std::int64_t{1} << 40;

/// Values of a kernel's sizes or knobs, by name.
using Sizes = std::vector<std::pair<std::string, std::int64_t>>;

/// A size is a problem dimension that the caller gives, a knob is a tunable parameter that the schedule
/// chooses, and an index is the variable of a grid axis or a loop.
enum class SymbolKind : std::uint8_t { Size, Knob, Index };

/// How the tuner finds a knob's candidate values.
enum class KnobKind : std::uint8_t {
  Listed,  ///< The values that the declaration lists.
  Tile,    ///< Tile sizes that suit the chip, up to the extent that the tiles cover.
  Split,   ///< Split factors for a reduction (split-K), while cores would otherwise be idle.
};

struct Symbol {
  std::string name;
  SymbolKind kind;
  /// A size's default, or in a bound program any size's or knob's value.
  std::optional<std::int64_t> value;
  KnobKind knob = KnobKind::Listed;
  std::vector<std::int64_t> choices;
  /// The extent that a tile knob covers or a split knob divides.
  ExprId extent = no_expr;
  /// A tile knob's candidates are multiples of `step` up to `most`; lowering fills in either if it is 0. For
  /// other knobs, `most` caps the value that a schedule may give.
  std::int64_t step = 0;
  std::int64_t most = 0;

  /// The largest value that a caller may give this symbol.
  std::int64_t max_value() const;
};

enum class TensorRole : std::uint8_t { Input, Output, Workspace, InOut };
constexpr auto names_of(TensorRole /*unused*/) { return name_list("input", "output", "workspace", "inout"); }

/// A dense row-major array in the chip's memory.
struct Tensor {
  std::string name;
  TensorRole role;
  std::vector<ExprId> shape;
  Location where;

  bool is_input() const { return role == TensorRole::Input || role == TensorRole::InOut; }
  bool is_output() const { return role == TensorRole::Output || role == TensorRole::InOut; }
};

/// Row-major or column-major layout.
enum class Major : std::uint8_t { ByRow, ByCol };
constexpr auto names_of(Major /*unused*/) { return name_list("row", "col"); }

/// A WMMA-style fragment: a tile addressed by a start and a stride within a tensor's last axis.
struct Fragment {
  ExprId start;
  Major major;
  /// Elements from one row or column to the next.
  ExprId stride;
  /// Whether it is staged in the scratchpad (shared memory), and its stride there. No pitch means swizzled.
  bool is_shared = false;
  ExprId pitch = no_expr;
};

/// Where a tile lies in a tensor. Elements outside the tensor read as zero and are not written.
struct Access {
  struct Axis {
    /// `no_expr` for a gather or a scatter, whose rows are named by a tile of indices.
    ExprId offset = no_expr;
    /// `no_expr` for a single position, which is not an axis of the tile.
    ExprId extent = no_expr;
  };
  /// An index that takes `extent` values from `offset` on. Elements from `limit` on read as zero.
  struct Span {
    SymbolId index;
    ExprId offset;
    ExprId extent;
    ExprId limit;
  };
  int tensor = -1;
  std::vector<Axis> axes;
  /// For a mapped access (`over ...`, as in im2col): the indices over the tile's rows and columns. Each of
  /// `axes` is then a single position, computed from those indices.
  std::vector<Span> spans;
  /// Set if the access was written as a fragment. `axes` and `spans` then describe the same elements.
  std::optional<Fragment> fragment;

  bool is_gather() const;
  /// Which of the two spans runs along contiguous elements, if either does.
  std::size_t inner_span() const { return fragment && fragment->major == Major::ByCol ? 0 : 1; }
};

/// The word that marks an axis whose positions a tile names.
constexpr std::string_view indexing_word(bool is_store) { return is_store ? "scatter" : "gather"; }

/// The blocks of one launch. They start in order, the last axis fastest. With `group`, the last two axes are
/// walked in bands of that many rows, a column at a time, like Triton's `GROUP_SIZE_M`.
struct Grid {
  struct Axis {
    SymbolId index;
    ExprId count;
  };
  std::vector<Axis> axes;
  ExprId group = no_expr;
  /// The launch happens only if this is not zero.
  ExprId condition = no_expr;
  Location where;
};

/// A loop's trip count. A loop with no index is an `if`, which runs once unless `count` is 0.
constexpr std::int64_t trips_of(Grid::Axis counter, std::int64_t count) {
  if (counter.index == no_symbol) return count != 0 ? 1 : 0;
  return count > 0 ? count : 0;
}

struct Requirement {
  ExprId condition;
  Location where;
};

/// One value for each symbol of a signature; those of indices are unused.
using SymbolValues = std::vector<std::int64_t>;

struct Signature {
  std::string name;
  Expressions pool;
  std::vector<Symbol> symbols;
  std::vector<Requirement> requirements;
  std::vector<Tensor> tensors;

  SymbolId find_symbol(std::string_view wanted) const;
  int find_tensor(std::string_view wanted) const;
  SymbolSet symbols_of(SymbolKind kind) const;
  std::vector<std::string> symbol_names(SymbolKind kind) const;

  /// Values for the sizes, from `arguments` and defaults. Throws if a size is unknown or missing, or breaks
  /// a requirement. Knobs are 0, which means free, unless the signature or `schedule` gives them a value.
  SymbolValues bind(const Settings& arguments, const Settings& schedule = {}) const;
  /// Gives sizes or knobs their values. Throws at an unknown name, or a value out of range.
  void assign(SymbolKind kind, const Settings& settings, SymbolValues& values) const;

  // Checks shared by the verifiers of both IRs. `scope` is the set of visible indices.
  void verify_declarations() const;
  void verify_scope(ExprId id, SymbolSet scope, const Location& where) const;
  void verify_access(const Access& access, SymbolSet scope, const Location& where) const;
  /// Returns the scope inside a loop that is the `depth`th of its nest.
  SymbolSet verify_loop(Grid::Axis counter, SymbolSet scope, std::ptrdiff_t depth,
                        const Location& where) const;
  /// Returns the grid's indices.
  SymbolSet verify_grid(const Grid& grid) const;
};

}  // namespace tcosim::kernel
