#pragma once

#include "tcosim/app/html/selection.hpp"
#include "tcosim/app/text/json.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/study/whatif/effects.hpp"
#include "tcosim/study/whatif/what_if.hpp"

// The parts of a page's data. `web/types.d.ts` describes each.

namespace tcosim::app {

/// The lives to which a reader can set the slider.
std::vector<double> lives_around(double years);

/// Each line of cost with its group, and the names of the blocks; in the order of a design's figures.
Json legend_data();
/// All but its `cells`. It has terms for each of `lives`.
Json design_data(const study::RankedDesign& design, const Selection::Design& selected,
                 std::span<const double> lives);
/// Gives each design the `cells` of its row, and returns their names.
Json add_cells(std::span<const Row> rows, Json& designs);

/// One for each pool that is made of the design, which has this index on the page.
Json profiles_data(const study::DesignProfile& design_profile, std::size_t index);
Json effects_data(const std::string& family, const study::Effects& effects);
Json infeasible_data(const study::Ranking& ranking, std::size_t examples);

/// For each file, the figures that these designs take from it.
Json sources_data(std::span<const study::RankedDesign> designs);

}  // namespace tcosim::app
