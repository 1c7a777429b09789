#pragma once

#include <span>

#include "tcosim/study/definition/study.hpp"

namespace tcosim::study {

/// One of the parts in which a study is evaluated on several machines. They count from 1.
struct Shard {
  std::size_t number = 1;
  std::size_t count = 1;
};

/// A shard's designs, in an order in which neighbours share most work: they are built alike, or differ only
/// in money.
std::vector<DesignId> designs_of(const Study& study, Shard shard = {});

/// Cuts designs into runs that are built alike and are at most so long, for one thread each.
std::vector<std::span<const DesignId>> runs_of(const Study& study, std::span<const DesignId> designs,
                                               std::size_t longest);

}  // namespace tcosim::study
