#include <chrono>

#include <fmt/format.h>

#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/cli/interruption.hpp"
#include "tcosim/app/cli/progress_bar.hpp"
#include "tcosim/app/cli/slurm.hpp"
#include "tcosim/app/files/checksummed_format.hpp"
#include "tcosim/app/files/folder_sweep.hpp"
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

CommandResult run_shard(const study::StudySet& studies, const Options& options, const OverwriteGuard& guard,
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
    show(done, total);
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

std::string exported_chip(const study::StoredDesign& design) {
  return std::string(exported_mark) + hardware::derived_chip_file(design.label, design.changes, design.chip);
}

}  // namespace

CommandResult sweep_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  FolderSweep request{options.subject, options.out, options.jobs};
  study::StudySet studies = request.read_studies(guard);
  const Interruption interruption(
      fmt::format("{}Interrupted. {}\n", console.err_is_terminal ? clear_line : "",
                  options.out.empty()
                      ? "Nothing is kept; with --out FOLDER, a sweep can resume."
                      : fmt::format("What was simulated is kept in {}; run the same command again to resume.",
                                    printable(options.out))));
  std::optional<ProgressBar> bar;
  request.progress = [&](std::size_t done, std::size_t total) {
    Interruption::check();
    if (console.err_is_terminal) (done == 0 || !bar ? bar.emplace(console.err) : *bar).show(done, total);
  };
  if (!options.shard.empty()) return run_shard(studies, options, guard, request.progress);

  if (!options.slurm.empty()) {
    const std::size_t shards = parse_count(flag_setting("slurm", options.slurm), 1, shard_limit);
    check_shardable(studies, options, shards, "--slurm");
    request.run_shards = [&, shards, designs = studies.effort()](const ResultFolder& folder) {
      run_on_slurm({request.study_name(), shards, designs, options.jobs, options.sbatch}, folder, console);
    };
  }
  auto [report, has_winner] = request.run(std::move(studies), guard);
  return {std::move(report), has_winner ? Done : DoesNotFit};
}

CommandResult report_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  const ResultFolder folder(options.subject);
  // While `study` lives, no other sweep can take over the folder, so it must outlive the page's writing.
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

CommandResult export_command(const Options& options, const Console& console) {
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
