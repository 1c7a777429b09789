#pragma once

#include <variant>
#include <vector>

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

/// An uncertain figure, tied to the member that holds it.
///
/// A draw is a deviate between -1 and 1, triangular about 0. It moves the figure that share of the way from
/// its estimate to one end of its range, so the estimate is the median.
struct UncertainInput {
  std::string name;
  Key::Number target;
  double low;
  double estimate;
  double high;
  /// The two ends, in words.
  std::string low_text;
  std::string high_text;
  /// Then the figure is `high` with the chance `estimate`, and otherwise `low`.
  bool is_event = false;
  /// Its key, estimate and range; empty if no file gives it.
  std::string figures;

  /// Inputs with one identity, in whichever designs, get the same draws. Where a figure stands in its file,
  /// or in which copy of it, changes nothing.
  const std::string& identity() const { return figures.empty() ? name : figures; }
  void move(double deviate) const;
  void reset() const { target.set(estimate); }
};

/// Adds those of the drawn keys that their last setting gives a range.
void add_inputs(const Keys& keys, const Settings& settings, std::vector<UncertainInput>& inputs);

/// One input's draws: one from each of `samples` equally likely intervals, in an order that depends only on
/// its identity and the seed.
std::vector<double> deviates_of(std::string_view identity, std::size_t samples, std::uint64_t seed);

}  // namespace tcosim::study
