#pragma once

#include "tcosim/sim/engine.hpp"

namespace tcosim {

/// A schedule, as the values of all symbols, and what it achieves.
struct Mapping {
  SymbolValues symbols;
  Estimate estimate;
  /// Schedules that the search executed.
  int executed = 0;
};

struct SearchOptions {
  bool prunes = true;
};

/// The fastest schedule that keeps the knobs that `given` sets; the others are 0. With all of them set, this
/// is the *given* mode. Ties go to the earliest schedule. Throws `Infeasible` with the numbers if none fits.
Mapping find_mapping(const Executable& executable, const Machine& machine, const SymbolValues& given,
                     Engine& engine, const SearchOptions& options = {});

/// The knobs of a mapping, by name.
std::vector<std::pair<std::string, std::int64_t>> schedule_of(const Signature& signature,
                                                              const SymbolValues& symbols);

/// The same, as `--schedule` takes them.
std::string print_schedule(const Signature& signature, const SymbolValues& symbols);

}  // namespace tcosim
