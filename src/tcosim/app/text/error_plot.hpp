#pragma once

#include <string>
#include <string_view>

#include "tcosim/study/calibration/score.hpp"

namespace tcosim::app {

inline constexpr std::string_view error_plot_mark = "<!-- tcosim validate -->";

/// Predicted against measured times as SVG, with a panel for each kind of work. Rows are counted in cells, so
/// the file stays small.
std::string error_plot(const study::Validation& validation);

}  // namespace tcosim::app
