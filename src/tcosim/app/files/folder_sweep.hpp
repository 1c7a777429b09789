#pragma once

#include "tcosim/app/files/overwrite_guard.hpp"
#include "tcosim/app/files/result_folder.hpp"
#include "tcosim/app/text/report.hpp"
#include "tcosim/study/store/result_store.hpp"
#include "tcosim/study/sweep/sweep.hpp"

namespace tcosim::app {

/// Runs a sweep and builds its report. If `out` is set, it also stores the results in that folder.
struct FolderSweep {
  struct Result {
    Report report;
    bool has_winner;
  };

  /// The study's name or path; empty for the default study.
  std::string subject;
  std::string out;
  int jobs = 0;
  study::Progress progress;
  /// If set, runs the shards on other machines. It is called once the folder belongs to this study.
  std::function<void(const ResultFolder&)> run_shards;

  std::string study_name() const { return subject.empty() ? std::string(study::default_study) : subject; }
  /// Parses the study, and registers the files that it reads as the guard's inputs.
  study::StudySet read_studies(const OverwriteGuard& guard) const;
  Result run(study::StudySet studies, const OverwriteGuard& guard) const;
};

/// Adds a note if the store had timings that failed their checksum.
void note_damage(study::ResultStore& store, Report& report);

}  // namespace tcosim::app
