#pragma once

#include <functional>

#include "tcosim/kernel/triton/builder.hpp"

namespace tcosim::kernel::ttir {

/// The values that a loop or an `if` passes on, and how each travels. Dry runs of the body teach it that.
class Carries {
 public:
  using Body = std::function<Values(const Values&)>;

  /// The values' types are the first of the operation's.
  Carries(Builder& builder, const Operation& operation, Values initial);

  /// Learns from dry runs of the body of a loop whose index has the trait `own`.
  void learn_steps(Traits own, const Body& body);
  /// The values after a number of trips. Those that travel in tiles are unknown until `repeat`.
  Values after(const Poly& trips);
  /// Emits the loop, whose `index` has the value `trip`.
  void repeat(SymbolId index, const Poly& trip, const Poly& count, const Body& body);

  /// Emits an `if` with these sides, of which there are one or two, and returns its results.
  Values branch(const Poly& test, const std::vector<std::function<Values()>>& sides);

 private:
  struct Carry {
    enum class Form : std::uint8_t {
      Step,    ///< An integer or a pointer that no tile holds. In a loop it grows by `step` each trip.
      Offset,  ///< The same, where a tile of `sides` holds its distance from `start`.
      Tile,
    };
    Form form = Form::Step;
    Value start;
    Poly step;
    Sides sides{1, 1};
    bool flipped = false;
    /// The instruction that holds the tile.
    Operand held{Operand::Kind::Immediate, 0};
  };

  Values dry_run(Traits own, const std::function<Values()>& body);
  Values current(const std::function<Poly(std::size_t)>& added);
  Operand as_tile(std::size_t i, const Value& value);
  /// Emits a loop, or with no index an `if`, and returns what its body yields.
  Values emit(SymbolId index, const Poly& count, Traits own, const std::function<Values()>& body);
  bool widen(std::size_t i, const Poly& offset);

  Builder& builder_;
  const Operation& operation_;
  std::vector<Carry> carries_;
  /// Whether `held` is set, as it is once a first loop or `if` has been emitted.
  bool are_held_ = false;
};

}  // namespace tcosim::kernel::ttir
