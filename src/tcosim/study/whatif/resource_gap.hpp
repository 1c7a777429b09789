#pragma once

#include "tcosim/study/definition/ranking.hpp"

namespace tcosim::study {

/// The resource behind a bottleneck: "DRAM bandwidth", "matrix units", ...
std::string_view bottleneck_words(engine::Bottleneck bottleneck);

/// How two designs differ in one resource of the chip.
struct ResourceGap {
  /// Above 1 if the second design is the better off.
  double ratio;
  /// "its DRAM bandwidth is 4800 GB/s, against 3350 GB/s"
  std::string clause;
};

/// Compares the resource behind a bottleneck. None if no one figure of a chip stands for it, or if either
/// chip lacks it.
std::optional<ResourceGap> resource_gap(engine::Bottleneck bottleneck, const RankedDesign& before,
                                        const RankedDesign& after);

}  // namespace tcosim::study
