#pragma once

#include <string>
#include <vector>

#include "tcosim/app/text/report.hpp"
#include "tcosim/hardware/silicon/silicon.hpp"
#include "tcosim/study/calibration/score.hpp"
#include "tcosim/study/definition/study.hpp"
#include "tcosim/system/timeline/outcome.hpp"

// What results assume, in words.

namespace tcosim::app {

/// "serving llama-3-8b in bf16, 1,024 tokens in and 256 out, ..."
/// On a single chip, `cast_to` is the type in which the model really runs.
std::string describe(const workload::Job& job, std::optional<ElementType> cast_to = {});
std::string describe(const study::Study& study);
std::string describe(const study::KeySpace& space);
/// Those of all its jobs and chips, each once.
std::vector<std::string> study_notes(const study::Study& study);

/// "calibrated", "derived from CHIP (1.43x), unvalidated", ...
std::string label_of(const hardware::Trust& trust);
/// The same in sentences, of the result that `what` names.
std::string trust_note(const hardware::Trust& trust, std::string_view what);
/// `trust`, `calibrated_on`, `distance` and `validated`.
Row trust_fields(const hardware::Trust& trust);

/// Those that the task has.
Row latency_fields(const workload::Job& job, const system::Latency& ttft, const system::Latency& tpot,
                   const system::Latency& latency);
/// The knobs of a kernel.
Field schedule_field(const engine::Mapped& mapped);

/// Empty for collectives.
std::string dtype_of(const study::GroupKey& key);
/// The chip, and in serving the model.
std::string subject_of(const study::GroupKey& key);
Row group_fields(const study::GroupKey& key);

/// Says so if the chip emulates the type, cannot be built, or draws more than its rating at its slowest.
void add_chip_notes(const hardware::Silicon& silicon, ElementType dtype, std::vector<std::string>& notes);

std::string cost_note();

}  // namespace tcosim::app
