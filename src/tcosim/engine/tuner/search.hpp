#pragma once

#include "tcosim/engine/tuner/candidate_set.hpp"

namespace tcosim::engine {

/// A schedule, as the values of all symbols, and what it achieves.
struct Mapping {
  kernel::SymbolValues symbols;
  Estimate estimate;
  /// Schedules that the search executed.
  int executed = 0;
  bool is_from_menu = false;
};

struct SearchOptions {
  bool prunes = true;
  /// The schedules that a library has. If none of them fits, the search goes on without it.
  Menu menu;
  /// A schedule must be faster by this share to replace one whose lower bound is smaller.
  double least_gain = 0;
  /// Whether the winner takes the shallowest pipeline that is as fast, even where occupancy cannot gain.
  bool minimises_depth = true;
};

/// The fastest schedule. Knobs that are 0 in `given` are searched, and the others kept; with all of them set,
/// this is the *given* mode. Ties go to the earliest schedule.
///
/// `known` holds what earlier searches of the same call found, and receives what it lacks.
Feasible<Mapping> find_mapping(const Executable& executable, const hardware::Machine& machine,
                               const kernel::SymbolValues& given, Engine& engine,
                               const SearchOptions& options = {}, KnownCandidates* known = nullptr);

struct Found {
  Mapping mapping;
  /// If none fits, why the one that came nearest does not.
  Misfit misfit;
};

/// Like `find_mapping`, but returns the `Misfit` itself, for callers that expect some schedules not to fit.
Found try_mapping(const Executable& executable, const hardware::Machine& machine,
                  const kernel::SymbolValues& given, Engine& engine);

/// A schedule that fits, with a lower bound on its cycles.
struct LegalSchedule {
  kernel::SymbolValues symbols;
  double bound;
};

/// All the schedules that `find_mapping` chooses among, in enumeration order.
std::vector<LegalSchedule> legal_schedules(const Executable& executable, const hardware::Machine& machine,
                                           const kernel::SymbolValues& given, Engine& engine);

/// The knobs of a mapping, by name.
std::vector<std::pair<std::string, std::int64_t>> schedule_of(const kernel::Signature& signature,
                                                              const kernel::SymbolValues& symbols);

/// The knobs of a mapping, as `--schedule` takes them.
std::string print_schedule(const kernel::Signature& signature, const kernel::SymbolValues& symbols);

}  // namespace tcosim::engine
