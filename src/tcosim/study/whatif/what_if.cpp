#include "tcosim/study/whatif/what_if.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/system/search/plan_search.hpp"

namespace tcosim::study {
namespace {

/// The searches for schedules, plans and loads stop within this fraction of the optimum.
constexpr double search_noise = 0.01;
constexpr double sure_enough = 0.9;

/// Suggests the missing prefix for a workload or datacenter key, which would else be an unknown chip key.
void check_prefix(const Setting& change) {
  hardware::Chip chip;
  workload::Workload workload;
  Datacenter datacenter;
  const auto has = [&](const Keys& keys) {
    return std::ranges::count(keys.all(), change.path, &Key::path) > 0;
  };
  if (has(hardware::chip_keys(chip))) return;
  if (const char* group = has(workload::workload_keys(workload)) ? "workload"
                          : has(datacenter_keys(datacenter))     ? "datacenter"
                                                                 : nullptr)
    throw InputError(change.key_where,
                     fmt::format("'{}' is a key of the {}, not of the chip", change.path, group),
                     fmt::format("write '{}.{}={}'", group, change.path, change.text));
}

/// Changes a chip, and leaves it the software that it ships with.
hardware::ChipDescription with_software_of(const hardware::ChipDescription& original, Settings changes) {
  if (const Setting* shipped = find_setting(original.settings, "maturity.shipped");
      shipped != nullptr && find_setting(changes, shipped->path) == nullptr)
    changes.push_back(*shipped);
  return original.with(changes);
}

/// Likewise, unless the changes alter how the chip is paid for.
hardware::ChipDescription with_same_software(const hardware::ChipDescription& original,
                                             const Settings& changes) {
  hardware::ChipDescription changed = original.with(changes);
  return changed.chip.commercial.maturity.shipped ||
                 changed.chip.commercial.payment() != original.chip.commercial.payment()
             ? changed
             : with_software_of(original, changes);
}

/// The baseline's chip, paid for as the changed one is.
hardware::ChipDescription rival_of(const Scenario& changed, hardware::ChipDescription chip) {
  if (changed.has_lost_its_rent && chip.chip.commercial.payment() != hardware::Payment::Built)
    return chip.chip.commercial.owner_volume
               ? chip.as_built()
               : with_software_of(chip, {*find_setting(changed.chip.settings, "volume")});
  // The question is what another rent would change, and not whether the first is right.
  for (Setting& setting : chip.settings)
    if (changed.sets_rent && setting.path == "rent" && chip.lineage == changed.chip.lineage)
      setting.range.clear();
  return chip;
}

RankedDesign comparable(const RankedStudy& after, const RankedStudy& before) {
  const std::string old_things = work_unit_of(before.study().jobs);
  const std::string things = work_unit_of(after.study().jobs);
  if (things != old_things)
    throw InputError(
        {"--set"},
        fmt::format("one side counts {} and the other {}, so they have no ratio", old_things, things),
        "keep the kind of model and the task");
  if ((before.study().jobs[0].workload.kind() == workload::TaskKind::Train) !=
      (after.study().jobs[0].workload.kind() == workload::TaskKind::Train))
    throw InputError({"--set"}, "only one side trains, so they have no ratio", "keep the task");
  return after.first();
}

/// If the baseline is infeasible, the error also says whether the changed design is feasible.
RankedDesign baseline_of(const RankedStudy& before, const RankedStudy& after) {
  const std::optional<Infeasible> why = before.why_not();
  if (!why) return before.first();
  if (const std::optional<Infeasible> too = after.why_not())
    throw InfeasibleError({why->obstacle, fmt::format("{}. Likewise {}", why->reason, too->reason)});
  const DesignResult& design = after.first().result;
  throw InfeasibleError(
      {why->obstacle,
       fmt::format("{}. So there is no ratio, but {} is feasible: {} {} on {}, at a TCO of ${}", why->reason,
                   design.label, with_commas(design.score.perf), perf_unit(after.study().jobs[0]),
                   design.performances[0].plan, with_commas(design.score.tco.value))});
}

}  // namespace

Scenario Scenario::with(const Settings& changes) const {
  Scenario changed = *this;
  Settings of_chip;
  for (Setting change : changes) {
    // The names of a model's axes keep their case.
    const std::size_t plain =
        lower_case(change.path).starts_with("workload.") ? change.path.find('.') : std::string::npos;
    change.path.replace(0, plain, lower_case(change.path.substr(0, plain)));
    if (change.path == "datacenter") change.path = "datacenter.base";
    if (change.path.starts_with("workload.")) {
      change_settings(changed.workload, {change}, "workload.");
    } else if (change.path.starts_with("datacenter.")) {
      change_settings(changed.datacenter, {change}, "datacenter.");
    } else {
      check_prefix(change);
      of_chip.push_back(std::move(change));
    }
  }
  changed.sets_rent = find_setting(of_chip, "rent") != nullptr;
  changed.has_lost_its_rent = chip.chip.commercial.owner_volume &&
                              chip.with(of_chip).chip.commercial.payment() == hardware::Payment::Built;
  changed.chip = with_same_software(changed.has_lost_its_rent ? chip.as_built() : chip, of_chip);
  return changed;
}

RankedStudy::RankedStudy(const Scenario& scenario, std::vector<DesignFamily> families,
                         const SweepOptions& options) {
  studies.variants.push_back({.name = families[0].name,
                              .jobs = {workload::load_job(scenario.workload, {})},
                              .families = std::move(families),
                              .costs = {make_datacenter(scenario.datacenter)},
                              .uncertainty = Uncertainty{}});
  ranking = std::move(sweep(studies, options).rankings[0]);
}

std::optional<Infeasible> RankedStudy::why_not() const {
  if (ranking.baseline) return std::nullopt;
  const DesignResult& design = ranking.infeasible.front();
  return Infeasible{design.obstacle, fmt::format("for {}: {}", design.label, design.reason)};
}

RankedDesign RankedStudy::first() const {
  if (const std::optional<Infeasible> why = why_not()) throw InfeasibleError(*why);
  return {study(), ranking.feasible[ranking.baseline.value_or(0)], ranking.kernels};
}

Comparison::Comparison(const DesignProfile& before, const DesignProfile& after)
    : Contrast(contrast_of(before, after)),
      ratio(after.result.score.perf_per_tco() / before.result.score.perf_per_tco()),
      worth(ratio * after.study.costs.datacenter.years / before.study.costs.datacenter.years),
      was(before.binding()),
      is(after.binding()) {}

bool is_within_uncertainty(const Score& before, const Score& after, double worth, double chance) {
  const double for_size = before.chips == after.chips ? 0 : -std::log(system::nearly_equal);
  const double noise = before.capacity == after.capacity ? 0 : search_noise + for_size;
  return std::abs(std::log(worth)) <= noise || (worth > 1 ? chance : 1 - chance) < sure_enough;
}

WhatIf::WhatIf(const Scenario& baseline, const Scenario& changed, const std::string& changed_name, int jobs)
    : before(baseline, {{baseline.chip.chip.name, rival_of(changed, baseline.chip)}}, {jobs}),
      after(changed, {{changed_name, changed.chip}}, {jobs}),
      old_run(baseline_of(before, after)),
      new_run(comparable(after, before)),
      comparison(old_run, new_run),
      lead(lead_of(new_run, old_run)),
      grounds(comparison.worth > 1 ? grounds_of_lead(new_run, old_run) : grounds_of_lead(old_run, new_run)),
      is_built_for_change(changed.has_lost_its_rent) {}

}  // namespace tcosim::study
