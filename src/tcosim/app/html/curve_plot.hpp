#pragma once

#include <string>
#include <string_view>

#include "tcosim/study/sweep/speed_curves.hpp"

namespace tcosim::app {

inline constexpr std::string_view curve_plot_mark = "<!-- tcosim curve -->";

/// An SVG plot of each design's cost against the speed for each user, with both axes logarithmic.
std::string curve_plot(const study::SpeedCurves& curves);

}  // namespace tcosim::app
