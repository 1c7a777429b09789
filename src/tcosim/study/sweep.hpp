#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tcosim/study/score.hpp"
#include "tcosim/study/study.hpp"

namespace tcosim {

struct DesignResult {
  std::string family;
  /// The varied keys, with their values as the study spelt them.
  std::vector<std::pair<std::string, std::string>> varied;
  Score score{};
  /// Why it is infeasible; empty if it is not.
  std::string reason;
  /// In a mix, for each workload that the design can do.
  std::vector<std::optional<Score>> parts;

  std::string label() const;
};

struct Ranking {
  /// Best first; equals keep the study's order.
  std::vector<DesignResult> feasible;
  std::vector<DesignResult> infeasible;
  DesignResult baseline;
};

/// Called with the designs done and their total, from one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Evaluates every design on `jobs` threads, or 0 for all. The result does not depend on their number.
Ranking sweep(const Study& study, int jobs = 0, const Progress& progress = {});

}  // namespace tcosim
