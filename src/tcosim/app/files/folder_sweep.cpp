#include "tcosim/app/files/folder_sweep.hpp"

#include <fmt/format.h>

#include "tcosim/app/files/sweep_outputs.hpp"
#include "tcosim/app/html/pages.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/sweep/recording.hpp"

namespace tcosim::app {
namespace {

/// Merges each shard's timings into `store`. Returns a note for each shard that could not be merged.
std::vector<std::string> merge_shards(const ResultFolder& folder, study::ResultStore& store) {
  std::vector<std::string> notes;
  for (const std::filesystem::path& shard : folder.shard_stores()) {
    try {
      store.merge(shard);
    } catch (const InputError& error) {
      notes.push_back(fmt::format("{} was not merged: {}.", shard.filename().string(), error.summary()));
    } catch (const study::DatabaseError& error) {
      notes.push_back(fmt::format("{} was not merged: {}.", shard.filename().string(), error.what()));
    }
  }
  return notes;
}

}  // namespace

void note_damage(study::ResultStore& store, Report& report) {
  if (const std::size_t count = store.damaged_timings(); count > 0)
    report.notes.push_back(
        fmt::format("The store had {} that failed a checksum. Whatever needed them was simulated again.",
                    counted(static_cast<double>(count), "damaged timing")));
}

study::StudySet FolderSweep::read_studies(const OverwriteGuard& guard) const {
  return study::parse_study_set(open_source(CatalogueKind::Study, {study_name(), {}, guard.inputs()}));
}

FolderSweep::Result FolderSweep::run(study::StudySet studies, const OverwriteGuard& guard) const {
  // The report makes its rows lazily from the studies and results, so it must keep them alive.
  const auto swept = std::make_shared<std::pair<study::StudySet, study::SweepResult>>(std::move(studies),
                                                                                      study::SweepResult{});
  auto& [kept, result] = *swept;
  const ResultFolder folder(out);
  const auto outputs = out.empty() ? std::nullopt : std::optional(SweepOutputs(folder, guard));
  study::ResultStore store(outputs ? folder.store() : "");
  if (outputs) outputs->begin(store, study::record_of(kept));
  if (run_shards) run_shards(folder);
  const std::vector<std::string> notes = outputs ? merge_shards(folder, store) : std::vector<std::string>{};
  result = study::sweep(kept, {jobs, progress, &store});

  Report report = sweep_report(kept, result);
  report.owner = swept;
  std::ranges::copy(notes, std::back_inserter(report.notes));
  note_damage(store, report);
  if (outputs) {
    const std::string file = std::filesystem::path(study_name()).filename();
    outputs->publish(
        store, page_of(kept, result, {report, {"sweep", file, "--out", "results"}, jobs, &store}), report);
  }
  return {std::move(report), std::ranges::any_of(result.rankings, [](const study::Ranking& ranking) {
            return !ranking.feasible.empty();
          })};
}

}  // namespace tcosim::app
