#pragma once

#include <string>
#include <vector>

#include "tcosim/study/economy.hpp"

namespace tcosim {

inline constexpr std::string_view default_study = "serve-llama-3-8b";
inline constexpr std::int64_t usual_samples = 1000;
inline constexpr std::size_t design_limit = 100'000;

/// One entry of a study's `designs`: a chip, and every combination of the values of some keys.
struct DesignFamily {
  std::string name;
  ChipDescription chip;
  /// For each varied key, its values.
  std::vector<Settings> axes;

  std::size_t size() const;
  /// The values of the nth design; the last key changes fastest.
  Settings variation(std::size_t n) const;
};

struct DesignId {
  std::size_t family = 0;
  std::size_t variation = 0;

  bool operator==(const DesignId&) const = default;
};

struct Uncertainty {
  /// Zero if the study has none.
  std::int64_t samples = 0;
  std::int64_t seed = 1;
};

Keys uncertainty_keys(Uncertainty& uncertainty);

struct Study {
  std::string name;
  /// Several make a mix.
  std::vector<Job> jobs;
  /// Whether their models take turns on one chip.
  bool shares_chips = false;
  /// The first design of the first family is the baseline.
  std::vector<DesignFamily> families;
  Economy economy;
  Uncertainty uncertainty;
  /// So many of the best designs run again on the detailed engine.
  std::size_t confirm = 0;

  /// The number of its designs.
  std::size_t size() const;
  DesignId id_of(std::size_t nth) const;
  ChipDescription design(DesignId id) const;
};

/// Reads a study, and checks every name, key and value in it.
Study parse_study(const SourceFile& file);

}  // namespace tcosim
