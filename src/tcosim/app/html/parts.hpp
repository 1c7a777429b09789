#pragma once

#include "tcosim/app/html/selection.hpp"
#include "tcosim/app/text/json.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/study/whatif/effects.hpp"
#include "tcosim/study/whatif/what_if.hpp"

// The parts of a page's data. `web/types.d.ts` describes each.

namespace tcosim::app {

/// The service lives, in years, that the page's slider offers.
std::vector<double> lives_around(double years);

/// The names of cost lines (with their groups) and of die blocks, in the order of a design's arrays.
Json legend_data();
/// A design's `CostTerms` for each of `lives`.
Json terms_data(study::TcoModel& tco_model, const study::Demand& demand, std::span<const double> lives);
/// A design's data, except for its `cells`. It has `CostTerms` for each of `lives`.
Json design_data(const study::RankedDesign& design, const Selection::Design& selected,
                 std::span<const double> lives);
/// Gives each design the `cells` of its row, and returns the column names.
Json add_cells(std::span<const Row> rows, Json& designs);

/// A profile for each pool that uses the design. `index` is the design's index on the page.
Json profiles_data(const study::DesignProfile& design_profile, std::size_t index);
Json effects_data(const std::string& family, const study::Effects& effects);
Json infeasible_data(const study::Ranking& ranking, std::size_t examples);

/// For each input file, the figures that these designs take from it, with their sources and ranges.
Json sources_data(std::span<const study::RankedDesign> designs);

}  // namespace tcosim::app
