#pragma once

#include <string>
#include <vector>

#include "tcosim/report/report.hpp"
#include "tcosim/silicon/silicon.hpp"
#include "tcosim/validate/score.hpp"
#include "tcosim/workload/workload.hpp"

// What results assume, in words.

namespace tcosim {

/// "llama-3-8b in bf16, 1,024 tokens in and 256 out, ..."
std::string describe(const Decoder& model, const Workload& workload);

/// "calibrated", "derived from h100-sxm5 (1.43x), unvalidated", ...
std::string label_of(const Trust& trust);
/// The same in sentences, of the result that `what` names.
std::string trust_note(const Trust& trust, std::string_view what);
/// `trust`, `calibrated_on`, `distance` and `validated`.
Row trust_fields(const Trust& trust);

/// Empty for collectives.
std::string dtype_of(const GroupKey& key);
Row group_fields(const GroupKey& key);

std::vector<std::string> serving_notes(const Decoder& model, const Workload& workload);

/// Says so if the chip cannot be built, or draws more than its rating at its slowest.
void add_chip_notes(const Silicon& silicon, Watts mean_power, std::vector<std::string>& notes);

std::string cost_note();

}  // namespace tcosim
