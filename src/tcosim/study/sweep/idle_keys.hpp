#pragma once

#include <span>

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study_set.hpp"

// A varied key changed nothing if results that differ only in it were compared, and always agreed.

namespace tcosim::study {

/// As `Ranking::idle_keys`.
std::vector<std::pair<std::string, std::string>> idle_keys(const Study& study, const Ranking& ranking);

/// Those of the top-level `vary`.
std::vector<std::string> idle_keys(const StudySet& studies, std::span<const Ranking> rankings);

}  // namespace tcosim::study
