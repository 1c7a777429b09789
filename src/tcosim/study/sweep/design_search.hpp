#pragma once

#include <functional>
#include <span>

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Gives the results of some designs, in their order.
using BatchEvaluator = std::function<std::vector<DesignResult>(std::span<const DesignId>)>;

/// Looks for a study's goal until its budget of designs has been simulated; those that are ruled out before
/// that are free, up to twenty times as many. It asks for the same batches whenever the seed is the same.
std::vector<DesignResult> search_designs(const Study& study, const BatchEvaluator& evaluate);

}  // namespace tcosim::study
