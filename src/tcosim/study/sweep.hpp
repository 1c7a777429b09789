#pragma once

#include <functional>

#include "tcosim/study/ranking.hpp"

namespace tcosim {

/// Called with the designs done and their total, from one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

/// Evaluates every design on `jobs` threads, or 0 for all. The result does not depend on their number. It
/// points into the study.
Ranking sweep(const Study& study, int jobs = 0, const Progress& progress = {});

}  // namespace tcosim
