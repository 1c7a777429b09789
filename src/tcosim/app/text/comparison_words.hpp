#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/whatif/moves.hpp"

// Sentences and lists that describe what a change to a design did.

namespace tcosim::app {

/// Formats a ratio as "1.23x"; near 1, with enough digits to tell it from 1.
std::string times(double ratio);

/// The largest gains and losses; empty if there are none.
std::string why_sentence(const study::Comparison& comparison);
std::string certainty_sentence(const study::RankedDesign& before, const study::RankedDesign& after,
                               const study::Comparison& comparison, const study::SampledRatio& lead);
/// "72% of its time is bound by DRAM bandwidth, and ..."
std::string describe(const study::PerformanceLimits& binding);

Report::List causes_list(const study::Comparison& comparison);
Report::List moves_list(const study::Moves& moves);

std::vector<std::string> verdict_of(const study::WhatIf& what_if);
std::vector<std::string> verdict_of(const study::Moves& moves);
std::vector<std::string> notes_of(const study::WhatIf& what_if);
std::vector<std::string> notes_of(const study::Moves& moves);

}  // namespace tcosim::app
