#pragma once

#include "tcosim/study/definition/ranking.hpp"
#include "tcosim/study/sweep/design_evaluator.hpp"

// Break-even analysis: how far an input must move to change a decision.

namespace tcosim::study {

/// Finds the software share at which the winner breaks even with the best design of another family and, if
/// both are new, with the best shipping chip. Each share tried needs a simulation, since slower software must
/// still meet the SLO.
std::vector<BreakEvenSoftwareShare> find_losing_shares(const Study& study, const Ranking& ranking,
                                                       DesignEvaluator& evaluator);

/// Compares building with buying and with renting, where the ranking has designs of both kinds.
std::vector<BuildOrBuy> compare_build_or_buy(const Study& study, const Ranking& ranking);

}  // namespace tcosim::study
