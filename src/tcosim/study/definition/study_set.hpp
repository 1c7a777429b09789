#pragma once

#include <set>

#include "tcosim/study/definition/study.hpp"

namespace tcosim::study {

/// The most designs that may be evaluated, summed over all variants.
inline constexpr std::size_t design_limit = 2'000'000;
inline constexpr std::size_t variant_limit = 256;

/// The top-level keys of a study's file, with their meanings.
inline constexpr auto study_entries = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"version", "The version of this file format."},
     {"name", "A title; by default, the file's name."},
     {"workloads", "What the designs must do. Several make a mix."},
     {"share_chips", "Whether the workloads' models take turns on one chip."},
     {"designs", "Chips, each perhaps with keys to set and to vary. The first is the baseline."},
     {"constraints", "Limits on the area, power and cost of all designs."},
     {"search", "A budget of designs to look among, in place of all."},
     {"vary", "Values of workload and datacenter keys, each combination of which is ranked apart."},
     {"datacenter", "A name, a path, or keys."},
     {"timeline", "When new designs arrive, and what changes until then."},
     {"demand", "The rate, or the amount of work, to size a fleet for."},
     {"power_budget", "The most that a fleet's computers may be rated at."},
     {"uncertainty", "Draws of the uncertain inputs: true, their number, or keys."},
     {"confirm", "So many of the best designs run again on the detailed engine."}});

/// A parsed study file: one `Study`, called a variant, for each combination of its top-level `vary`.
struct StudySet {
  SourceFile file;
  /// The user's other files that the study reads.
  std::set<std::filesystem::path> files;
  KeySpace space;
  std::vector<Study> variants;

  std::size_t effort() const { return variants.size() * variants[0].effort(); }
};

/// Reads a study's file, and checks every name, key and value in it.
StudySet parse_study_set(SourceFile file);

}  // namespace tcosim::study
