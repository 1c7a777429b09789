#pragma once

#include <span>

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/definition/study_set.hpp"

// Finds varied keys that had no effect: some results differ only in that key, and all such results agree.

namespace tcosim::study {

/// For keys that a family varies. Returns pairs of family name and key.
std::vector<std::pair<std::string, std::string>> idle_keys(const Study& study, const Ranking& ranking);

/// For the keys of the top-level `vary`.
std::vector<std::string> idle_keys(const StudySet& studies, std::span<const Ranking> rankings);

}  // namespace tcosim::study
