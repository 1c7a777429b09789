#pragma once

#include <string>
#include <vector>

#include "tcosim/silicon/silicon.hpp"
#include "tcosim/workload/workload.hpp"

// What results assume, in words.

namespace tcosim {

/// "llama-3-8b in bf16, 1,024 tokens in and 256 out, ..."
std::string describe(const Decoder& model, const Workload& workload);

/// What holds for every time, and for serving times in particular.
std::string timing_note();
std::vector<std::string> serving_notes(const Decoder& model, const Workload& workload);

/// Says so if the chip cannot be built, or would draw more than its rating.
void add_chip_notes(const Silicon& silicon, Watts mean_power, std::vector<std::string>& notes);

std::string cost_note();

}  // namespace tcosim
