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

std::string label_of(const Trust& trust) {
  std::string text(name_of(trust.level));
  if (trust.level == Trust::Level::Derived)
    text += fmt::format(" from {} ({:.2f}x)", trust.relative, trust.distance);
  return trust.is_validated ? text : text + ", unvalidated";
}

std::string trust_note(const Trust& trust, std::string_view what) {
  if (trust.level == Trust::Level::Datasheet)
    return fmt::format(
        "From a datasheet alone: no measurement stands behind this chip's constants, so {} is unvalidated.",
        what);
  std::string text = "Calibrated: this chip's constants are fitted to measured kernels.";
  if (trust.level == Trust::Level::Derived)
    text = fmt::format("Derived from {}, which is calibrated; {}.", trust.relative,
                       trust.resource.empty()
                           ? "their main resources are equal"
                           : fmt::format("their main resources differ by up to {:.2f}x, in {}",
                                         trust.distance, trust.resource));
  return text + (trust.is_validated ? " Its file, or docs/accuracy.md, has the errors."
                                    : fmt::format(" No measurement covers {}, so it is unvalidated.", what));
}

Row trust_fields(const Trust& trust) {
  const bool has_relative = trust.level != Trust::Level::Datasheet;
  return {{"trust", std::string(name_of(trust.level))},
          has_relative ? Field{"calibrated_on", trust.relative} : Field{"calibrated_on"},
          has_relative ? Field{"distance", trust.distance} : Field{"distance"},
          {"validated", trust.is_validated}};
}

std::string dtype_of(const GroupKey& key) {
  return key.work == WorkKind::Collective ? "" : std::string(name_of(key.dtype));
}

Row group_fields(const GroupKey& key) {
  return {{"work", std::string(name_of(key.work))},
          {"source", key.source},
          {"chip", key.chip},
          {"dtype", dtype_of(key)}};
}

std::vector<std::string> serving_notes(const Decoder& model, const Workload& workload) {
  std::vector<std::string> notes = model.assumptions;
  const std::int64_t context = workload.prompt_tokens + workload.output_tokens;
  if (model.longest_context > 0 && context > model.longest_context)
    notes.push_back(fmt::format("A request reaches {} tokens, but {} is made for {}.", with_commas(context),
                                model.name, with_commas(model.longest_context)));
  notes.emplace_back(
      "Every kernel gets its best schedule and perfect code, requests never run out, and the host takes no "
      "time. Real serving is slower.");
  return notes;
}

void add_chip_notes(const Silicon& silicon, Watts mean_power, std::vector<std::string>& notes) {
  if (const auto limit = silicon.broken_limit())
    notes.push_back(fmt::format("This chip cannot be built: {}.", *limit));
  if (mean_power > silicon.machine.tdp * 1.05)
    notes.push_back(fmt::format("This draws {:.0f} W even at the slowest clock, over the rating of {:.0f} W.",
                                mean_power.value, silicon.machine.tdp.value));
}

std::string cost_note() {
  return "No foundry or buyer publishes its prices. Costs rest on analysts' figures and estimates, some "
         "uncertain by a factor of two; "
         "`tcosim inspect` shows their sources and ranges.";
}

}  // namespace tcosim
