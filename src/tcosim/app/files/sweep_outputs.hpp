#pragma once

#include "tcosim/app/files/page_file.hpp"
#include "tcosim/app/files/result_folder.hpp"
#include "tcosim/study/store/result_store.hpp"

namespace tcosim::app {

/// A folder's `ranking.json`, `ranking.csv` and `report.html`. They always belong to the study that `export`
/// and `report` read: they are removed before the store switches to another study, and written only while
/// theirs is current. The rankings' checksums live in the store, since CSV has no place for one.
class SweepOutputs {
 public:
  /// Makes the folder. Throws if results cannot go there.
  SweepOutputs(const ResultFolder& folder, const OverwriteGuard& guard);

  /// Makes this study the folder's current one.
  void begin(study::ResultStore& store, const study::StudyRecord& study) const;
  /// A shard may not write to the folder's store. If that holds another study, the shard removes the files
  /// and records that a merge is due.
  void begin_shard(study::ResultStore& store, const study::StudyRecord& study) const;
  void publish(study::ResultStore& store, const study::PageRecord& page, Report& report) const;

 private:
  std::vector<OutputFile> files(const study::FolderRecord& record) const;
  /// Throws if any file is the user's work. Otherwise removes them all if they belong to another study.
  void clear(const study::FolderRecord& record) const;

  const ResultFolder& folder_;
  const OverwriteGuard& guard_;
  PageFile page_;
};

}  // namespace tcosim::app
