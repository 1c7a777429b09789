#pragma once

#include <variant>
#include <vector>

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

/// An uncertain input to the TCO, bound to the member that holds it.
///
/// A Monte Carlo sample is a deviate between -1 and 1, with a triangular distribution about 0. It moves the
/// input that fraction of the way from its estimate to one end of its range, so the estimate is the median.
struct UncertainInput {
  std::string name;
  Key::Number target;
  double low;
  double estimate;
  double high;
  /// The ends of the range, formatted for reports.
  std::string low_text;
  std::string high_text;
  /// An event takes the value `high` with probability `estimate`, and otherwise `low`.
  bool is_event = false;
  /// The input's key, estimate and range as text; empty if it does not come from a file.
  std::string figures;

  /// Inputs with the same identity get the same samples, even in different designs. The identity does not
  /// depend on where the value stands in its file, or on which copy of the file holds it.
  const std::string& identity() const { return figures.empty() ? name : figures; }
  void move(double deviate) const;
  void reset() const { target.set(estimate); }
};

/// Adds an input for each sampled key (`Key::is_sampled`) whose last setting gives a range.
void add_inputs(const Keys& keys, const Settings& settings, std::vector<UncertainInput>& inputs);

/// One input's deviates, by Latin hypercube sampling: one from each of `samples` equally likely intervals, in
/// an order that depends only on the identity and the seed.
std::vector<double> deviates_of(std::string_view identity, std::size_t samples, std::uint64_t seed);

}  // namespace tcosim::study
