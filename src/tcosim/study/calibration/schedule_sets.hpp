#pragma once

#include <span>
#include <vector>

#include "tcosim/study/calibration/measurement_set.hpp"

namespace tcosim::study {

/// The rows that time several schedules of one problem. A tuner needs only the order of the fastest, so a fit
/// weighs such rows by their speed, and discounts the error that all of a problem's rows have in common.
class ScheduleSets {
 public:
  explicit ScheduleSets(std::span<MeasurementSet::Case* const> cases);

  /// One for each row. They average 1 within a problem, and any other row's is 1.
  const std::vector<double>& weights() const { return weights_; }
  /// Rewrites the relative errors of these problems' rows, from the cases' present predictions.
  void discount_common_errors(std::span<double> errors) const;

 private:
  std::span<MeasurementSet::Case* const> cases_;
  std::vector<std::vector<std::size_t>> problems_;
  std::vector<double> weights_;
};

}  // namespace tcosim::study
