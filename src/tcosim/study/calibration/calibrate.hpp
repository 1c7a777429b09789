#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tcosim/study/calibration/score.hpp"

namespace tcosim::study {

/// A model constant that calibration fits.
struct Constant {
  /// The constant's key, and where a file states it.
  Setting setting;
  std::string_view unit;
  double before;
  double value;
  double low;
  double high;

  /// Formats a value to three significant digits, which is all that a fit can resolve.
  std::string spell(double number) const;
  bool is_on_bound() const { return value < low * 1.01 || value > high / 1.01; }
};

struct Calibration {
  struct Group {
    GroupKey key;
    /// Errors on the held-out rows: with the original constants, and with those fitted to the other rows.
    std::optional<Errors> before;
    std::optional<Errors> left_out;
    /// Errors on all rows, with the final constants.
    Errors errors;
  };

  std::vector<Constant> constants;
  std::vector<Group> groups;
  /// Set if the constants are the `server` or `trainer` keys of a software: the one that they override, which
  /// may have no name.
  std::optional<Reference> software;
  /// How many rows cannot run, and why the first of them cannot.
  std::size_t unpredicted = 0;
  std::string fault;
};

// Both functions fit on three quarters of the shapes, score the held-out quarter, and then refit on all. They
// throw if there are too few shapes.

/// Fits the chip constants that the rows are most sensitive to. Set-ups and software are unchanged. Latencies
/// of serving fit the host's times in their software instead, and leave the chip as it is.
Calibration calibrate_chip(std::span<const KernelTable> tables, const hardware::ChipDescription& chip);

/// Jointly fits every value marked `fitted` in the chips, set-ups and software that the rows use. Each starts
/// from the middle of its range, so that earlier fits cannot leak the held-out rows. Kernel constants are
/// fitted first, then those that only serving reveals. `check` sees the constants before each fit, and may
/// throw. The catalogue's values are fitted only `with_catalogue`, and only if its source files are under the
/// current folder.
Calibration calibrate_marked(std::span<const KernelTable> tables, bool with_catalogue,
                             const std::function<void(const std::vector<Constant>&)>& check);

}  // namespace tcosim::study
