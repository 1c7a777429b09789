#include "tcosim/app/cli/commands.hpp"
#include "tcosim/app/files/output_file.hpp"
#include "tcosim/app/files/page_file.hpp"
#include "tcosim/app/files/result_folder.hpp"
#include "tcosim/app/html/pages.hpp"
#include "tcosim/app/text/reports.hpp"

namespace tcosim::app {
namespace {

std::optional<PageFile> chosen_page(const std::string& out) {
  if (out.empty()) return std::nullopt;
  if (lower_case(out).ends_with(".html")) return PageFile(out, "whatif");
  make_folder(out);
  return PageFile(ResultFolder(out).page(), "whatif");
}

}  // namespace

CommandResult what_if_command(const Options& options, const Console& console) {
  const OverwriteGuard guard(options.force, console);
  study::Scenario baseline{hardware::load_chip({options.chip, {"--chip"}, guard.inputs()}),
                           typed_inputs(options).workload()};
  if (!options.datacenter.empty())
    baseline.datacenter = {{"base", options.datacenter, {"--datacenter"}, {"--datacenter"}}};
  Settings changes = parse_assignments(options.set, "--set");
  for (Settings* settings : {&baseline.workload, &baseline.datacenter, &changes})
    for (Setting& setting : *settings) setting.folder = guard.inputs();
  study::Scenario other = baseline;
  if (!options.versus.empty())
    other.chip = hardware::load_chip({options.versus, {"--versus"}, guard.inputs()});
  const study::Scenario changed = other.with(changes);
  const std::optional<PageFile> page = chosen_page(options.out);
  if (page) page->check(guard);

  const auto answer = [&](const auto& findings) -> CommandResult {
    Report report = what_if_report(findings);
    if (page) page->write(guard, page_of(findings, {report, options.words, options.jobs}), report);
    return {report};
  };
  if (changes.empty() && options.versus.empty()) return answer(study::Moves(baseline, options.jobs));
  std::string name = other.chip.chip.name + (changes.empty() ? "" : " with " + study::spell(changes));
  if (name == baseline.chip.chip.name) name += " (the second)";
  return answer(study::WhatIf(baseline, changed, name, options.jobs));
}

}  // namespace tcosim::app
