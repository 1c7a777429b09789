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
  /// What changed, in words.
  std::string before;
  std::string after;
};

constexpr auto names_of(Reason::Kind /*unused*/) {
  return name_list("operator", "deployment", "cost", "rest");
}

/// Their factors multiply to the second's perf/TCO over the first's. docs/whatif.md gives the method.
std::vector<Reason> causes_of(const DesignProfile& before, const DesignProfile& after);

}  // namespace tcosim::study
