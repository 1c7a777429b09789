#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/whatif/moves.hpp"

// What a change did, in words.

namespace tcosim {

/// "1.23x"; near 1, with the digits that tell it from 1.
std::string times(double ratio);

/// The largest gains and losses; empty if there are none.
std::string why_sentence(const Comparison& comparison);
std::string certainty_sentence(const Entrant& before, const Entrant& after, const Comparison& comparison,
                               const Lead& lead);
/// "72% of its time is bound by DRAM bandwidth, and ..."
std::string describe(const Binding& binding);

Report::List causes_list(const Comparison& comparison);
Report::List moves_list(const Moves& moves);

std::vector<std::string> verdict_of(const WhatIf& what_if);
std::vector<std::string> verdict_of(const Moves& moves);
std::vector<std::string> notes_of(const WhatIf& what_if);
std::vector<std::string> notes_of(const Moves& moves);

}  // namespace tcosim
