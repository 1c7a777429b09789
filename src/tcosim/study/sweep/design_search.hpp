#pragma once

#include <functional>
#include <span>

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Evaluates a batch of designs, and returns their results in the same order.
using BatchEvaluator = std::function<std::vector<DesignResult>(std::span<const DesignId>)>;

/// Searches for the study's goal until `budget` designs have been simulated. Designs rejected before
/// simulation are free, up to twenty times the budget in all. The same seed gives the same batches.
std::vector<DesignResult> search_designs(const Study& study, const BatchEvaluator& evaluate);

}  // namespace tcosim::study
