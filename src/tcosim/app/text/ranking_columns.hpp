#pragma once

#include "tcosim/app/text/column_layout.hpp"
#include "tcosim/app/text/ranking_view.hpp"

namespace tcosim::app {

/// The columns for the designs at these places of a ranking.
ColumnSet ranking_columns(const RankingView& view, std::span<const std::size_t> places, Detail detail);

}  // namespace tcosim::app
