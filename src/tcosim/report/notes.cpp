#include "tcosim/report/notes.hpp"

#include <fmt/format.h>

namespace tcosim {

std::string describe(const Decoder& model, const Workload& workload) {
  std::string text =
      fmt::format("{} in {}, {} tokens in and {} out", model.name, name_of(workload.dtype(model)),
                  with_commas(workload.prompt_tokens), with_commas(workload.output_tokens));
  if (workload.ttft.value > 0) text += ", first token within " + to_string(workload.ttft);
  if (workload.tpot.value > 0) text += ", later ones within " + to_string(workload.tpot);
  return text;
}

std::string timing_note() {
  return "Times are not calibrated: they come from datasheets and microbenchmarks, at a clock that power "
         "never lowers. "
         "Measured kernels are usually slower; docs/accuracy.md says by how much.";
}

std::vector<std::string> serving_notes(const Decoder& model, const Workload& workload) {
  std::vector<std::string> notes = model.assumptions;
  const std::int64_t context = workload.prompt_tokens + workload.output_tokens;
  if (model.longest_context > 0 && context > model.longest_context)
    notes.push_back(fmt::format("A request reaches {} tokens, but {} is made for {}.", with_commas(context),
                                model.name, with_commas(model.longest_context)));
  notes.push_back(
      timing_note() +
      " Every kernel gets its best schedule, requests never run out, and the host takes no time.");
  return notes;
}

void add_chip_notes(const Silicon& silicon, Watts mean_power, std::vector<std::string>& notes) {
  if (const auto limit = silicon.broken_limit())
    notes.push_back(fmt::format("This chip cannot be built: {}.", *limit));
  if (mean_power > silicon.machine.tdp)
    notes.push_back(
        fmt::format("This draws {:.0f} W, over the rating of {:.0f} W: a real chip would slow down.",
                    mean_power.value, silicon.machine.tdp.value));
}

std::string cost_note() {
  return "No foundry or buyer publishes its prices. Costs rest on analysts' figures and estimates, some "
         "uncertain by a factor of two; "
         "`tcosim inspect` shows their sources and ranges.";
}

}  // namespace tcosim
