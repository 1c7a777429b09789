#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/study/calibration/score.hpp"

namespace tcosim::study {

/// A value that `calibrate` finds.
struct Constant {
  /// Its key, and where a file states it.
  Setting setting;
  std::string_view unit;
  double before;
  double value;
  double low;
  double high;

  /// To the three digits that a fit can know.
  std::string spell(double number) const;
  bool is_on_bound() const { return value < low * 1.01 || value > high / 1.01; }
};

struct Calibration {
  struct Group {
    GroupKey key;
    /// Of the rows that were left out: with the constants as they were, and as fitted to the other rows.
    std::optional<Errors> before;
    std::optional<Errors> left_out;
    /// Of all rows, with the constants as they end.
    Errors errors;
  };

  std::vector<Constant> constants;
  std::vector<Group> groups;
  /// Rows that cannot run, and why the first cannot.
  std::size_t unpredicted = 0;
  std::string fault;
};

// Both fit three quarters of the shapes, score the rest, and then go on with all. They throw if there are too
// few shapes.

/// Fits those of the chip's constants that the rows are most sensitive to. Set-ups and software stay as they
/// are.
Calibration calibrate_chip(std::span<const KernelTable> tables, const hardware::ChipDescription& chip);

/// Fits together every value that is marked `fitted` in the chips, set-ups and software that the rows use.
/// Each starts from the middle of its range, so that no earlier fit has seen the rows that are left out.
/// Kernels come first, and then the constants that only serving shows. `check` sees the constants first, and
/// may refuse them.
Calibration calibrate_marked(std::span<const KernelTable> tables,
                             const std::function<void(const std::vector<Constant>&)>& check);

}  // namespace tcosim::study
