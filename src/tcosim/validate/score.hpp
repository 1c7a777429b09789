#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/validate/predict.hpp"

namespace tcosim {

/// Errors are shares of the measured time.
struct Errors {
  double mean = 0;
  double bias = 0;
  double p90 = 0;
  /// Spearman's; none if either side is constant.
  std::optional<double> rank_correlation;
};

Errors score(std::span<const double> predicted, std::span<const double> measured);

struct Validation {
  /// Sources are never pooled, because each has its own fixed costs.
  struct Group {
    std::string work;
    std::string source;
    std::string chip;
    ElementType dtype;
    std::size_t rows;
    Errors errors;
    Errors roofline;
  };
  struct Miss {
    Location where;
    std::string call;
    Seconds measured;
    Prediction prediction;
  };

  std::vector<Group> groups;
  /// The rows that are furthest off, as ratios.
  std::vector<Miss> worst;
  /// The rows that cannot run, which no score counts.
  std::vector<Miss> unpredicted;
};

/// Throws if a table has no column `measured_us`, or a cell of it is not a positive number.
Validation validate(const std::vector<KernelTable>& tables);

}  // namespace tcosim
