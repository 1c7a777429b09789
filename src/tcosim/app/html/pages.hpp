#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/store/records.hpp"
#include "tcosim/study/whatif/moves.hpp"

// What each command's `report.html` shows.

namespace tcosim {

struct PageOptions {
  /// What the command printed.
  const Report& report;
  /// The words after `tcosim` that reproduce it.
  std::vector<std::string> command;
  int jobs = 0;
};

PageRecord page_of(const Survey& survey, const SweepResult& result, const PageOptions& options);
PageRecord page_of(const WhatIf& what_if, const PageOptions& options);
PageRecord page_of(const Moves& moves, const PageOptions& options);

}  // namespace tcosim
