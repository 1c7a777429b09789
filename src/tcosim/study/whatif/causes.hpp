#pragma once

#include "tcosim/study/whatif/design_profile.hpp"

namespace tcosim::study {

/// One reason why two designs differ in perf/TCO.
struct Reason {
  enum class Kind : std::uint8_t { Operator, Deployment, Cost, Rest };

  Kind kind;
  std::string name;
  /// Above 1 if it favours the second design.
  double factor;
  /// The two designs' values, formatted for reports.
  std::string before;
  std::string after;
};

constexpr auto names_of(Reason::Kind /*unused*/) {
  return name_list("operator", "deployment", "cost", "rest");
}

/// The factors multiply to the perf/TCO of `after` over that of `before`. docs/whatif.md gives the method.
std::vector<Reason> causes_of(const DesignProfile& before, const DesignProfile& after);

}  // namespace tcosim::study
