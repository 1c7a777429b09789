#include "tcosim/app/files/sweep_outputs.hpp"

#include <algorithm>
#include <array>

#include "tcosim/app/files/output_file.hpp"

namespace tcosim::app {
namespace {

constexpr auto csv_marks =
    std::to_array<std::string_view>({"design,perf,perf_unit,", "design,cause,reason",
                                     "variant,design,perf,perf_unit,", "variant,design,cause,reason"});

Provenance judge_ranking(const std::filesystem::path& path, const study::FolderRecord& record) {
  if (record.written.contains(study::Digest::of_file(path))) return Provenance::Unedited;
  const std::string opening = opening_of(path);
  const auto starts_it = [&](std::string_view mark) { return opening.starts_with(mark); };
  if (!is_json_report(opening, "sweep") && std::ranges::none_of(csv_marks, starts_it))
    return Provenance::Foreign;
  // A store that is new, or is of release 0.1, has no record of the file.
  return record.written.empty() ? Provenance::Unverifiable : Provenance::Edited;
}

}  // namespace

SweepOutputs::SweepOutputs(const ResultFolder& folder, const OverwriteGuard& guard)
    : folder_(folder), guard_(guard), page_(folder.page(), "sweep") {
  make_folder(folder.path());
  // Check before the store is created, so that a refusal leaves no new store behind.
  if (!std::filesystem::exists(folder.store()))
    for (const study::FolderRecord none; const OutputFile& file : files(none)) guard.check(file);
}

std::vector<OutputFile> SweepOutputs::files(const study::FolderRecord& record) const {
  const auto judge = [&record](const std::filesystem::path& path) { return judge_ranking(path, record); };
  return {{folder_.json(), "--out", judge}, {folder_.csv(), "--out", judge}, page_.file()};
}

void SweepOutputs::clear(const study::FolderRecord& record) const {
  const std::vector<OutputFile> all = files(record);
  for (const OutputFile& file : all) guard_.check(file);
  if (record.holds_this_study) return;
  for (const OutputFile& file : all) {
    guard_.release(file);
    withdraw_file(file.path);
  }
}

void SweepOutputs::begin(study::ResultStore& store, const study::StudyRecord& study) const {
  store.begin(study, [&](const study::FolderRecord& record) { clear(record); });
  folder_.cancel_due_merge();
}

void SweepOutputs::begin_shard(study::ResultStore& store, const study::StudyRecord& study) const {
  store.begin(study);
  store.inspect_consulted([&](const study::FolderRecord& record) {
    if (record.holds_this_study) return;
    clear(record);
    if (std::filesystem::exists(folder_.store())) folder_.note_due_merge(study.path);
  });
}

void SweepOutputs::publish(study::ResultStore& store, const study::PageRecord& page, Report& report) const {
  const AtomicFile json(folder_.json(), [&](std::ostream& file) { write(report, Format::Json, file); });
  const AtomicFile csv(folder_.csv(), [&](std::ostream& file) { write(report, Format::Csv, file); });
  const AtomicFile html(folder_.page(), [&](std::ostream& file) { file << page_.html(page); });
  store.publish(
      page, {study::Digest::of_file(json.path()), study::Digest::of_file(csv.path())},
      [&](const study::FolderRecord& record) {
        clear(record);
        for (const OutputFile& file : files(record)) guard_.release(file);
      },
      [&] {
        for (const AtomicFile* draft : {&json, &csv, &html}) draft->commit();
        folder_.cancel_due_merge();
      });
  page_.announce(report);
}

}  // namespace tcosim::app
