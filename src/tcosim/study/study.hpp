#pragma once

#include <string>
#include <vector>

#include "tcosim/arch/description.hpp"
#include "tcosim/cost/datacenter.hpp"
#include "tcosim/system/job.hpp"

namespace tcosim {

inline constexpr std::string_view default_study = "serve-llama-3-8b";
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

struct Study {
  std::string name;
  /// Several make a mix.
  std::vector<Job> jobs;
  /// Whether their models take turns on one chip.
  bool shares_chips = false;
  /// The first design of the first family is the baseline.
  std::vector<DesignFamily> families;
  Datacenter datacenter;
};

/// Reads a study, and checks every name, key and value in it.
Study parse_study(const SourceFile& file);

}  // namespace tcosim
