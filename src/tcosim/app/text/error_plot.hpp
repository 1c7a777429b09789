#pragma once

#include <string>
#include <string_view>

#include "tcosim/study/calibration/score.hpp"

namespace tcosim::app {

inline constexpr std::string_view error_plot_mark = "<!-- tcosim validate -->";

/// An SVG plot of predicted against measured times, with a panel for each kind of work. Points are binned
/// into cells, so the file stays small.
std::string error_plot(const study::Validation& validation);

}  // namespace tcosim::app
