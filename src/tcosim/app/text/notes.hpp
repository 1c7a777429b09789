#pragma once

#include <string>
#include <vector>

#include "tcosim/app/text/report.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/study/calibration/score.hpp"
#include "tcosim/study/definition/study.hpp"
#include "tcosim/system/timeline/outcome.hpp"

// Descriptions and notes that tell the reader what a result assumes.

namespace tcosim::app {

/// "serving llama-3-8b in bf16, 1,024 tokens in and 256 out, ..."
/// For a single chip, `cast_to` is the type in which the model really runs.
std::string describe(const workload::Job& job, std::optional<ElementType> cast_to = {});
std::string describe(const study::Study& study);
std::string describe(const study::KeySpace& space);
/// When a study's designs start work, and what changes until then; empty if that is today.
std::string timeline_sentence(const study::Study& study);
/// What a price is for: "output tokens", "training tokens", "samples", ...
std::string priced_unit_of(std::span<const workload::Job> jobs);
/// The assumptions of all the study's jobs and chips, without duplicates.
std::vector<std::string> study_notes(const study::Study& study);

/// "calibrated", "derived from CHIP (1.43x), unvalidated", ...
std::string label_of(const hardware::Trust& trust);
/// Whose measurements a chip's timings rest on: for a table's cell, and as a sentence.
std::string timing_basis(const hardware::Trust& trust);
std::string basis_sentence(const hardware::Trust& trust, std::string_view chip);
/// That sentence, and whether the measurements include the kind of work that `what` names.
std::string trust_note(const hardware::Trust& trust, std::string_view what);
/// The same for two designs that are compared on a whole workload, or for one if the names are equal.
std::string evidence_note(const hardware::Trust& first, const std::string& first_name,
                          const hardware::Trust& second, const std::string& second_name);
/// `trust`, `calibrated_on`, `distance` and `validated`.
Row trust_fields(const hardware::Trust& trust);

/// The latency fields that apply to the job's task: TTFT and TPOT for serving, latency for inference.
Row latency_fields(const workload::Job& job, const system::Latency& ttft, const system::Latency& tpot,
                   const system::Latency& latency);
/// A kernel's schedule, as the values of its knobs.
Field schedule_field(const engine::ScheduledKernel& mapped);

/// Empty for collectives.
std::string dtype_of(const study::GroupKey& key);
/// The chip, and in serving the model.
std::string subject_of(const study::GroupKey& key);
Row group_fields(const study::GroupKey& key);

/// Adds a note if the chip emulates `dtype`, and one if it cannot be built.
void add_chip_notes(const hardware::Silicon& silicon, ElementType dtype, std::vector<std::string>& notes);

std::string cost_note();

}  // namespace tcosim::app
