#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/study/calibration/calibrate.hpp"
#include "tcosim/study/single/single_chip.hpp"
#include "tcosim/study/sweep/speed_curves.hpp"
#include "tcosim/study/sweep/sweep.hpp"
#include "tcosim/study/whatif/moves.hpp"
#include "tcosim/system/deployment/rerun.hpp"

// Builds each command's `Report`.

namespace tcosim::app {

/// The report points into both arguments, which must outlive it.
Report sweep_report(const study::StudySet& studies, const study::SweepResult& result);
Report shard_report(const study::StudySet& studies, study::Shard shard, const study::SweepEffort& effort);
Report curve_report(const study::SpeedCurves& curves);
Report what_if_report(const study::WhatIf& what_if);
Report what_if_report(const study::Moves& moves);
/// If `run.reruns` is set, the deployment's times are the detailed engine's.
Report run_report(const study::WorkloadRun& run);
Report kernel_report(const engine::KernelSequence& plan, const engine::Sustained& run,
                     const hardware::Silicon& silicon, const hardware::Trust& trust);
Report cost_report(const study::CostSheet& sheet);

/// Tables may be long, so the report is built only for `format`.
Report predict_report(const study::KernelTable& table, std::span<study::MeasurementSet::Case* const> cases,
                      Format format);
Report validate_report(const study::Validation& validation);
Report calibrate_report(const study::Calibration& calibration);

inline constexpr std::string_view fitted_chip_mark = "# Fitted by `tcosim calibrate`.";
/// A chip's file: the YAML lines of its `base`, and the fitted constants.
std::string fitted_chip_file(const study::Calibration& calibration, const std::string& base);
inline constexpr std::string_view fitted_software_mark = "# A software, fitted by `tcosim calibrate`.";
/// A software's file: the YAML line of its `include`, and a `server` with the fitted constants, for chips
/// that meet `needs`.
std::string fitted_software_file(const study::Calibration& calibration, const std::string& include,
                                 const std::string& needs);

/// `context` is the length to size the KV cache for, or 0 if none was given.
Report inspect_report(const workload::Job& job, std::int64_t context);
Report inspect_report(const hardware::ChipDescription& description);
Report inspect_report(const study::StudySet& studies);
Report inspect_report(const engine::Software& software);
Report inspect_report(const kernel::Signature& signature, const std::string& listing);
/// For the files that are only keys: datacenters, processes, memories, technologies and set-ups.
Report inspect_report(CatalogueKind catalogue_kind, const SourceFile& file);
Report catalogue_report(std::optional<CatalogueKind> only);

}  // namespace tcosim::app
