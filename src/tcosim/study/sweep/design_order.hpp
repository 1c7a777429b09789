#pragma once

#include <span>

#include "tcosim/study/definition/study.hpp"

namespace tcosim::study {

/// One part of a study that is split over several machines. Shards are numbered from 1.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

/// A shard's designs, ordered so that neighbours reuse the most cached work: they share lowered kernels, or
/// differ only in cost.
std::vector<DesignId> designs_of(const Study& study, Shard shard = {});

/// Splits designs into runs that share lowered kernels, enough to keep so many threads busy. One thread takes
/// each run.
std::vector<std::span<const DesignId>> runs_of(const Study& study, std::span<const DesignId> designs,
                                               std::size_t threads);

}  // namespace tcosim::study
