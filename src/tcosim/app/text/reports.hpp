#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/calibration/calibrate.hpp"
#include "tcosim/study/sweep/sweep.hpp"
#include "tcosim/study/whatif/moves.hpp"
#include "tcosim/system/search/rerun.hpp"

// The result of each command.

namespace tcosim {

/// It points into both.
Report sweep_report(const Survey& survey, const SweepResult& result);
Report shard_report(const Survey& survey, Shard shard, const SweepEffort& effort);
Report what_if_report(const WhatIf& what_if);
Report what_if_report(const Moves& moves);
/// With `reruns`, the deployment's times are the detailed engine's.
Report run_report(const Job& job, const Deployment& deployment, const Reruns* reruns = nullptr);
Report kernel_report(const Plan& plan, const Sustained& run, const Silicon& silicon, const Trust& trust);
Report cost_report(const ChipDescription& description, const Datacenter& datacenter);

/// Tables may be long, so this report is for one format alone.
Report predict_report(const KernelTable& table, std::span<Bench::Case* const> cases, Format format);
Report validate_report(const Validation& validation);
Report calibrate_report(const Calibration& calibration);

inline constexpr std::string_view fitted_chip_mark = "# Fitted by `tcosim calibrate`.";
/// A chip's file: the YAML lines of its `base`, and the fitted constants.
std::string fitted_chip_file(const Calibration& calibration, const std::string& base);

/// `context` is 0 if none was asked about.
Report inspect_report(const Job& job, std::int64_t context);
Report inspect_report(const ChipDescription& description);
Report inspect_report(const Survey& survey);
Report inspect_report(const Software& software);
Report inspect_report(const Signature& signature, const std::string& listing);
/// For the files that are only keys: datacenters, processes, memories, technologies and set-ups.
Report inspect_report(Shelf shelf, const SourceFile& file);
Report catalogue_report(std::optional<Shelf> only);

}  // namespace tcosim
