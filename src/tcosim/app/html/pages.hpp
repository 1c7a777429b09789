#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/store/records.hpp"
#include "tcosim/study/whatif/moves.hpp"

// What each command's `report.html` shows.

namespace tcosim::app {

struct PageOptions {
  /// What the command printed.
  const Report& report;
  /// The arguments to `tcosim` that reproduce the report.
  std::vector<std::string> command;
  int jobs = 0;
  /// Caches the simulations of the page's curves; may be null.
  study::ResultStore* store = nullptr;
};

study::PageRecord page_of(const study::StudySet& studies, const study::SweepResult& result,
                          const PageOptions& options);
study::PageRecord page_of(const study::WhatIf& what_if, const PageOptions& options);
study::PageRecord page_of(const study::Moves& moves, const PageOptions& options);

}  // namespace tcosim::app
