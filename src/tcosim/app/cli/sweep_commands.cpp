#include <chrono>

#include <fmt/format.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/cli/progress_bar.hpp"
#include "tcosim/app/cli/slurm.hpp"
#include "tcosim/app/files/checksummed_format.hpp"
#include "tcosim/app/files/sweep_outputs.hpp"
#include "tcosim/app/html/pages.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/hardware/chip/chip_file.hpp"
#include "tcosim/study/store/stored_study.hpp"
#include "tcosim/study/sweep/recording.hpp"
#include "tcosim/support/base/control_characters.hpp"

namespace tcosim::app {
namespace {

constexpr std::int64_t shard_limit = 10'000;
constexpr std::string_view exported_mark = "# Exported by `tcosim export`.\n";

study::Shard chosen_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2)
    throw InputError({"--shard"}, fmt::format("cannot read '{}'", text), "write I/N, such as 1/8");
  const std::int64_t count = parse_count(flag_setting("shard", parts[1]), 1, shard_limit);
  return {static_cast<std::size_t>(parse_count(flag_setting("shard", parts[0]), 1, count)),
          static_cast<std::size_t>(count)};
}

void check_shardable(const study::StudySet& studies, const Options& options, std::size_t shards,
                     const std::string& flag) {
  if (options.out.empty())
    throw InputError({flag}, "shards need a folder to meet in",
                     "add --out DIR, on a file system that all can reach");
  if (studies.variants[0].searches() && shards > studies.variants.size())
    throw InputError(
        {flag},
        fmt::format("a search learns from each batch, so only its variants run apart, and it has {}",
                    studies.variants.size()),
        "use fewer shards with more cores each, or remove 'search:'");
}

void note_damage(study::ResultStore& store, Report& report) {
  if (const std::size_t count = store.damaged_timings(); count > 0)
    report.notes.push_back(
        fmt::format("The store had {} that failed a checksum. Whatever needed them was simulated again.",
                    counted(static_cast<double>(count), "damaged timing")));
}

Answer run_shard(const study::StudySet& studies, const Options& options, const OverwriteGuard& guard,
                 const study::Progress& show) {
  const study::Shard shard = chosen_shard(options.shard);
  check_shardable(studies, options, shard.count, "--shard");
  const ResultFolder folder(options.out);
  const SweepOutputs outputs(folder, guard);
  ResultFolder::ShardState state;
  folder.write_state(shard, state);
  study::ResultStore store(folder.file_of(shard, ".sqlite"));
  if (std::filesystem::exists(folder.store())) store.consult(folder.store());
  outputs.begin_shard(store, study::record_of(studies));
  std::chrono::steady_clock::time_point written;
  const auto progress = [&](std::size_t done, std::size_t total) {
    if (show) show(done, total);
    state = {done, total};
    const auto now = std::chrono::steady_clock::now();
    if (now - written < std::chrono::seconds(1)) return;
    written = now;
    folder.write_state(shard, state);
  };
  const study::SweepEffort effort = study::sweep_shard(studies, shard, {options.jobs, progress, &store});
  folder.write_state(shard, {state.total, state.total, true});
  Report report = shard_report(studies, shard, effort);
  note_damage(store, report);
  return {report};
}

/// Returns a note for each that it leaves out.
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

std::string exported_chip(const study::StoredDesign& design) {
  return std::string(exported_mark) + hardware::derived_chip_file(design.label, design.changes, design.chip);
}

}  // namespace

Answer sweep_command(const Options& options, const Console& console) {
  struct Swept {
    study::StudySet studies;
    study::SweepResult result;
  };
  const OverwriteGuard guard(options.force, console);
  const std::string subject = options.subject.empty() ? std::string(study::default_study) : options.subject;
  const auto swept =
      std::make_shared<Swept>(Swept{study::parse_study_set(open_source(CatalogueKind::Study, {subject}))});
  auto& [studies, result] = *swept;
  std::optional<ProgressBar> bar;
  study::Progress show;
  if (console.err_is_terminal)
    show = [&](std::size_t done, std::size_t total) {
      (done == 0 || !bar ? bar.emplace(console.err) : *bar).show(done, total);
    };
  if (!options.shard.empty()) return run_shard(studies, options, guard, show);
  const std::size_t shards =
      options.slurm.empty() ? 0 : parse_count(flag_setting("slurm", options.slurm), 1, shard_limit);
  if (shards > 0) check_shardable(studies, options, shards, "--slurm");

  const ResultFolder folder(options.out);
  const bool is_stored = !options.out.empty();
  const auto outputs = is_stored ? std::optional(SweepOutputs(folder, guard)) : std::nullopt;
  study::ResultStore store(is_stored ? folder.store() : "");
  if (outputs) outputs->begin(store, study::record_of(studies));
  if (shards > 0)
    run_on_slurm({subject, shards, studies.effort(), options.jobs, options.sbatch}, folder, console);
  const std::vector<std::string> notes = is_stored ? merge_shards(folder, store) : std::vector<std::string>{};
  result = study::sweep(studies, {options.jobs, show, &store});

  const bool has_winner = std::ranges::any_of(
      result.rankings, [](const study::Ranking& ranking) { return !ranking.feasible.empty(); });
  Answer answer{sweep_report(studies, result), has_winner ? Done : DoesNotFit};
  answer.report.owner = swept;
  std::ranges::copy(notes, std::back_inserter(answer.report.notes));
  note_damage(store, answer.report);
  if (!outputs) return answer;
  const std::string file = std::filesystem::path(subject).filename();
  const study::PageRecord page =
      page_of(studies, result, {answer.report, {"sweep", file, "--out", "results"}, options.jobs});
  outputs->publish(store, page, answer.report);
  return answer;
}

Answer report_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  const ResultFolder folder(options.subject);
  // This keeps other sweeps from taking the folder until the page is written.
  const study::StoredStudy study(folder.store());
  folder.check_merged();
  const study::PageRecord page = study.page();
  const std::filesystem::path path = options.out.empty() ? folder.page() : std::filesystem::path(options.out);
  Report report{.kind = "report", .fields = {{"name", page.title}, {"file", path.string()}}};
  const PageFile file(path, "sweep");
  file.check(guard, folder.store());
  file.write(guard, page, report);
  return {report};
}

Answer export_command(const Options& options, const Console& console) {
  const ResultFolder folder(options.subject);
  const study::StoredStudy study(folder.store());
  folder.check_merged();
  const study::StoredDesign design = study.design(options.design, options.variant);
  const auto format = ChecksummedFormat::yaml(std::string(exported_mark));
  const std::string file = format.with_checksum(escape_controls(exported_chip(design)));
  Report report{
      .kind = "export", .fields = {{"design", design.label}, {"text", file}}, .text = file, .is_file = true};
  if (!design.is_complete)
    report.notes.emplace_back("the sweep has not ended, so ranks count only the designs so far");
  if (options.out.empty()) return {report};
  const auto judge = [&](const std::filesystem::path& path) {
    const Provenance provenance = format(path);
    if (provenance != Provenance::Unverifiable) return provenance;
    // An export of release 0.1 has no checksum, but the store still has the design that it came from.
    const study::Digest digest = study::Digest::of_file(path);
    return study.has_design([&](const study::StoredDesign& each) {
      return study::Digest::of(exported_chip(each)) == digest;
    })
               ? Provenance::Unedited
               : Provenance::Foreign;
  };
  OverwriteGuard(options.force, console).write({options.out, "--out", judge}, file);
  report.text = fmt::format("Wrote {} to {}.\n", printable(design.label), printable(options.out));
  return {report};
}

}  // namespace tcosim::app
