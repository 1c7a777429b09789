#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// Prices a leader again with each of its advantages over a rival taken away, other than those of its chip:
/// the rival's list rent, its own host, network port, launch time and number formats, and a year's head
/// start. Returns those that matter, and then all of them together.
std::vector<LeadGround> grounds_of_lead(const RankedDesign& leader, const RankedDesign& rival);

/// The winner's numeric keys that stand at an end of their values.
std::vector<RangeEnd> range_ends_of(const Study& study, const Ranking& ranking);

}  // namespace tcosim::study
