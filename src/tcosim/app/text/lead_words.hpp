#pragma once

#include <functional>

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/whatif/causes.hpp"

// Words for one design's lead over another: its causes, and what it rests on.

namespace tcosim::app {

/// How the second design's throughput and cost differ, with the main physical causes of each: two sentences,
/// the one that decides first. It starts in lower case. `other` names the first design, if the context does
/// not.
std::string why_text(const study::Contrast& contrast, std::string_view other = {});

/// One finding for all rivals, or none. `name_of_rival` turns its label into a name.
std::vector<std::string> grounds_sentences(
    std::span<const study::LeadGround> grounds,
    const std::function<std::string(const std::string&)>& name_of_rival = std::identity{});

/// With the inputs' names and values as a reader would say them.
std::vector<study::Sensitivity> in_words(std::span<const study::Sensitivity> sensitivities);

/// A table of the uncertain inputs that matter most to the ratio that `ratio` names.
std::string sensitivity_table(std::span<const study::Sensitivity> sensitivities, const std::string& ratio,
                              Detail detail);

}  // namespace tcosim::app
