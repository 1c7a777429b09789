#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/validate/bench.hpp"

namespace tcosim {

/// Errors are shares of the measured time.
struct Errors {
  std::size_t rows = 0;
  double mean = 0;
  double bias = 0;
  double p90 = 0;
  /// Spearman's; none if either side is constant.
  std::optional<double> rank_correlation;
};

Errors score(std::span<const double> predicted, std::span<const double> measured);

/// Sources are never pooled, because each has its own fixed costs.
struct GroupKey {
  WorkKind work;
  std::string source;
  std::string chip;
  ElementType dtype;

  auto operator<=>(const GroupKey&) const = default;
};

GroupKey group_of(const Bench::Case& each);

/// The errors of one of the predicted times, for the cases that run.
std::map<GroupKey, Errors> score_groups(std::span<Bench::Case* const> cases, Seconds Prediction::* time);

struct Validation {
  struct Group {
    GroupKey key;
    Errors errors;
    Errors roofline;
    Trust trust;
    /// Measured and predicted, for each row.
    std::vector<std::pair<Seconds, Seconds>> times;
  };
  struct Miss {
    Location where;
    std::string call;
    Seconds measured;
    Seconds predicted;
    std::string note;
  };

  std::vector<Group> groups;
  /// The rows that are furthest off, as ratios.
  std::vector<Miss> worst;
  /// The rows that cannot run, which no score counts.
  std::vector<Miss> unpredicted;
};

/// The tables need their measured times. `Bench` says what `chip` does.
Validation validate(std::span<const KernelTable> tables, const ChipDescription* chip = nullptr);

}  // namespace tcosim
