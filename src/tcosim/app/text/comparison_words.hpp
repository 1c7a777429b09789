#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/whatif/moves.hpp"

// Sentences and lists that describe what a change to a design did.

namespace tcosim::app {

/// The main physical causes of the change, starting in lower case; empty if nothing changed.
std::string why_sentence(const study::Comparison& comparison);
std::string certainty_sentence(const study::RankedDesign& before, const study::RankedDesign& after,
                               const study::Comparison& comparison, const study::SampledRatio& lead);
/// "72% of its time is bound by DRAM bandwidth, and ..."
std::string describe(const study::PerformanceLimits& binding);

/// A comparison's causes as factors on work per dollar, which a longer life raises although it lowers
/// perf/TCO.
study::Contrast per_dollar(const study::Comparison& comparison);

Report::List causes_list(const study::Comparison& comparison);
Report::List moves_list(const study::Moves& moves);

/// Which side is the cheaper, how sure that is, and why.
std::vector<std::string> answer_of(const study::WhatIf& what_if);
/// What the lead rests on other than the chip, such as a slower answer for each user.
std::vector<std::string> grounds_of(const study::WhatIf& what_if);
/// What limits each side, and what the lead rests on.
std::vector<std::string> findings_of(const study::WhatIf& what_if);
/// Both in one list.
std::vector<std::string> verdict_of(const study::WhatIf& what_if);
std::vector<std::string> verdict_of(const study::Moves& moves);

void add_notes(const study::WhatIf& what_if, Report& report);
void add_notes(const study::Moves& moves, Report& report);

}  // namespace tcosim::app
