#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/study/calibration/measurement_set.hpp"

namespace tcosim::study {

/// Errors relative to the measured values.
struct Errors {
  std::size_t rows = 0;
  double mean = 0;
  double bias = 0;
  double median = 0;
  double p90 = 0;
  /// Spearman's rank correlation; none if either side is constant.
  std::optional<double> rank_correlation;
};

Errors score(std::span<const double> predicted, std::span<const double> measured);

/// The rows that are scored together. Set-ups are never pooled, because each has its own fixed overheads.
struct GroupKey {
  hardware::WorkKind work;
  std::string source;
  std::string chip;
  ElementType dtype;
  /// Set only for serving.
  std::string model;
  std::string variant;

  auto operator<=>(const GroupKey&) const = default;
};

GroupKey group_of(const MeasurementSet::Case& each);

/// Scores the prediction or the roofline by group, over the cases that can run.
std::map<GroupKey, Errors> score_groups(std::span<MeasurementSet::Case* const> cases,
                                        double (MeasurementSet::Case::*value)()
                                            const = &MeasurementSet::Case::predicted);

struct Validation {
  struct Group {
    GroupKey key;
    Errors errors;
    Errors roofline;
    /// Of the rows that have a TTFT: the median size of its error.
    std::optional<double> ttft_error;
    hardware::Trust trust;
    /// Measured and predicted, for each row, in seconds or watts.
    std::vector<std::pair<double, double>> points;
  };
  struct Miss {
    Location where;
    std::string call;
    hardware::WorkKind work;
    double measured;
    double predicted;
    std::string note;
  };

  std::vector<Group> groups;
  /// The rows with the largest ratio between predicted and measured, either way.
  std::vector<Miss> worst;
  /// The rows that cannot run, which no score counts.
  std::vector<Miss> unpredicted;
};

/// `read_measured` must have run on the tables. `MeasurementSet` explains `chip`.
Validation validate(std::span<const KernelTable> tables, const hardware::ChipDescription* chip = nullptr,
                    bool is_detailed = false);

}  // namespace tcosim::study
