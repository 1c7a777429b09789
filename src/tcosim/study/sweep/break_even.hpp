#pragma once

#include "tcosim/study/definition/ranking.hpp"

// How far a figure must move to change a decision.

namespace tcosim::study {

/// Against the best design of another entry and, if that is as new as the winner, against the best chip that
/// ships. The winner is run again at each share that is tried, since slower software must still meet the
/// targets.
std::vector<LosingShare> find_losing_shares(const Study& study, const Ranking& ranking,
                                            const system::Workspace& workspace);

/// Against buying and against renting, for as far as the ranking has those kinds.
std::vector<BuildOrBuy> weigh_building(const Study& study, const Ranking& ranking);

}  // namespace tcosim::study
