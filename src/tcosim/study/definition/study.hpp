#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tcosim/study/definition/constraints.hpp"
#include "tcosim/study/definition/cost_keys.hpp"
#include "tcosim/study/definition/space.hpp"
#include "tcosim/study/store/digest.hpp"

namespace tcosim::study {

inline constexpr std::string_view default_study = "serve-deepseek-v3";
inline constexpr std::int64_t usual_samples = 1000;

/// One entry of a study's `designs`: a chip, and every combination of the values of some keys.
struct DesignFamily {
  std::string name;
  hardware::ChipDescription chip;
  KeySpace space;
  Constraints constraints;
};

struct DesignId {
  std::size_t family = 0;
  std::size_t variation = 0;

  auto operator<=>(const DesignId&) const = default;
};

struct Uncertainty {
  std::int64_t samples = usual_samples;
  std::int64_t seed = 1;
};

Keys uncertainty_keys(Uncertainty& uncertainty);

enum class Goal : std::uint8_t { Best, Pareto };
constexpr auto names_of(Goal /*unused*/) { return name_list("best", "pareto"); }

struct SearchPlan {
  std::int64_t budget = 0;
  std::int64_t seed = 1;
  Goal goal = Goal::Best;
};

Keys search_keys(SearchPlan& search);

/// Designs that are ranked together, on the same workloads and under the same cost assumptions.
struct Study {
  std::string name;
  /// This study's values for the keys in the file's top-level `vary`.
  Settings variant;
  /// Several jobs form a workload mix.
  std::vector<workload::Job> jobs;
  /// Whether the jobs' models time-share one chip.
  bool shares_chips = false;
  /// A hash of everything besides the design that simulation results depend on.
  Digest work;
  /// The first design of the first family is the baseline.
  std::vector<DesignFamily> families;
  CostAssumptions costs;
  std::optional<Uncertainty> uncertainty;
  std::optional<SearchPlan> search;
  /// How many of the best designs are rerun on the detailed engine.
  std::size_t confirm = 0;

  /// The number of designs in all families.
  std::size_t size() const;
  /// `searches` is true if the budget covers only some designs; `effort` is the most that are simulated.
  bool searches() const { return effort() < size(); }
  std::size_t effort() const { return search ? std::min<std::size_t>(search->budget, size()) : size(); }

  Settings varied(DesignId id) const { return families[id.family].space.values(id.variation); }
  std::string label(DesignId id) const;
  hardware::ChipDescription design(DesignId id) const { return families[id.family].chip.with(varied(id)); }
};

}  // namespace tcosim::study
