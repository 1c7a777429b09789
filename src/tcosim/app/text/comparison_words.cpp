#include "tcosim/app/text/comparison_words.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t causes_told = 3;

constexpr EnumArray<engine::Bottleneck, std::string_view> bottlenecks{
    {"the matrix units", "the vector lanes", "the special-function units", "loads into the cores",
     "stores from the cores", "DRAM bandwidth", "latencies within the chip", "kernel launches",
     "the links between chips", "the host", "SRAM bandwidth", "fetching from far memory"}};

constexpr EnumArray<study::BatchLimit, std::string_view> batch_limits{
    {"the batch is as given", "the load is given, so more speed pays only where it saves chips",
     "the target for the first token limits the batch", "the target for each token limits the batch",
     "the latency target limits the batch", "memory capacity limits the batch",
     "a larger batch would gain little"}};

/// The causes by size, with all operators merged into one.
std::vector<study::Reason> in_brief(const study::Comparison& comparison) {
  std::vector<study::Reason> causes{{study::Reason::Kind::Operator, "the operators' speed", 1}};
  for (const study::Reason& cause : comparison.causes) {
    if (cause.kind == study::Reason::Kind::Operator) causes[0].factor *= cause.factor;
    if (cause.kind != study::Reason::Kind::Operator && cause.kind != study::Reason::Kind::Rest)
      causes.push_back(cause);
  }
  // A longer life adds to the TCO, but more to the work.
  for (study::Reason& cause : causes)
    if (cause.name == "life") cause.factor *= comparison.worth / comparison.ratio;
  std::ranges::stable_sort(causes, std::greater{},
                           [](const study::Reason& cause) { return std::abs(std::log(cause.factor)); });
  return causes;
}

std::string cause_in_words(const study::Reason& cause) {
  std::string name = cause.name;
  if (name == "batch" || name == "chips") {
    name = cause.before == cause.after || (cause.before + cause.after).find(" and ") != std::string::npos
               ? "the " + name
               : fmt::format("{}{} in place of {}", name == "batch" ? "a batch of " : "", cause.after,
                             cause.before);
  }
  return fmt::format("{} on {}", times(cause.factor), name);
}

double dollars_per_million(const study::RankedStudy& side) {
  return RankingView{side.study(), side.ranking}.dollars_per_million(
      side.first().result.score.perf_per_tco());
}

std::string answer_sentence(const study::WhatIf& what_if) {
  const auto& [ratio, worth, causes, was, is] = what_if.comparison;
  std::string text = fmt::format(
      "{} has {} the perf/TCO of {}: a million {} cost ${} in place of ${}.", what_if.new_run.result.label,
      times(ratio), what_if.old_run.result.label, study::work_unit_of(what_if.before.study().jobs),
      readable(dollars_per_million(what_if.after)), readable(dollars_per_million(what_if.before)));
  if (std::abs(worth / ratio - 1) < 1e-9) return text;
  return fmt::format("{} The lives differ, so go by those costs: each dollar buys {} the work.", text,
                     times(worth));
}

std::string move_in_words(const study::Move& move) {
  return fmt::format("{} from {} to {}", move.key, move.from, move.to);
}

std::string spending_sentence(const study::Moves& moves, std::string_view what, std::string_view pattern,
                              const std::function<double(const study::Move&)>& spent) {
  const study::Move* move = moves.best_for(spent);
  if (move == nullptr) return "";
  return fmt::format("The next {}: {} gives {:.1f}% more speed for {}, and {} the perf/TCO.", what,
                     move_in_words(*move), 100 * (move->perf - 1),
                     fmt::format(fmt::runtime(pattern), readable(spent(*move))), times(move->worth));
}

std::string trust_of(const study::RankedStudy& side) {
  return trust_note(side.first().result.trust(), "this work");
}

std::string built_note(const hardware::ChipDescription& chip) {
  return fmt::format(
      "{} can be rented only as it is, so every chip here is priced as built, at its owner's volume of {}. "
      "That is not a price at which you can get one.",
      chip.chip.name, with_commas(chip.chip.commercial.volume.value_or(0)));
}

void add_change_notes(const study::Score& score, std::vector<std::string>& notes) {
  if (score.payment != hardware::Payment::Built)
    notes.emplace_back(
        "The price or rent of a changed chip follows its cost to make, at its vendor's markup. Its software "
        "stays as mature.");
  else if (!score.is_new)
    notes.emplace_back(
        "A changed chip keeps the maturity of its software here. In a sweep it would count as a new design, "
        "and start lower.");
}

}  // namespace

std::string times(double ratio) {
  const double gap = std::abs(ratio - 1);
  return fmt::format("{:.{}f}x", ratio,
                     ratio < 0.01 || (gap < 0.001 && gap > 5e-5) ? 4
                     : ratio < 0.1 || (gap < 0.05 && gap > 5e-5) ? 3
                                                                 : 2);
}

std::string why_sentence(const study::Comparison& comparison) {
  std::vector<std::string> gains;
  std::vector<std::string> losses;
  for (const study::Reason& cause : in_brief(comparison)) {
    std::vector<std::string>& side = cause.factor > 1 ? gains : losses;
    if (cause.factor != 1 && side.size() < causes_told) side.push_back(cause_in_words(cause));
  }
  std::vector<std::string> parts;
  if (!gains.empty()) parts.push_back(fmt::format("it gains {}", fmt::join(gains, ", ")));
  if (!losses.empty()) parts.push_back(fmt::format("it loses {}", fmt::join(losses, ", ")));
  if (comparison.worth < 1) std::ranges::reverse(parts);
  return parts.empty() ? "" : fmt::format("{}.", fmt::join(parts, "; "));
}

std::string certainty_sentence(const study::RankedDesign& before, const study::RankedDesign& after,
                               const study::Comparison& comparison, const study::SampledRatio& lead) {
  if (comparison.causes.empty()) return "How sure: they differ in neither speed nor cost.";
  const bool is_uncertain =
      study::is_within_uncertainty(before.result.score, after.result.score, comparison.worth, lead.chance);
  const double lives = comparison.worth / comparison.ratio;
  return fmt::format(
      "How sure: the difference is {} the model's uncertainty. In {} draws of the uncertain inputs it is the "
      "cheaper in {}, and in 80% of them a dollar buys {} to {} the work.{}",
      is_uncertain ? "within" : "beyond", with_commas(study::usual_samples), percent(lead.chance),
      times(lead.p10 * lives), times(lead.p90 * lives),
      is_uncertain && std::abs(lead.chance - 0.5) >= 0.4
          ? " But searches stop within about 1% of the best, and twice the chips must gain 3% to be chosen."
          : "");
}

std::string describe(const study::PerformanceLimits& binding) {
  return fmt::format(
      "{} of the time is bound by {}{}, and {}", percent(binding.share), bottlenecks[binding.bottleneck],
      binding.is_at_power_cap ? ", the power cap holds the clock down" : "", batch_limits[binding.batch]);
}

Report::List causes_list(const study::Comparison& comparison) {
  Report::List list{"causes"};
  for (const auto& [kind, name, factor, before, after] : comparison.causes)
    list.rows.push_back({{"name", name},
                         {"factor", factor},
                         {"kind", std::string(name_of(kind))},
                         {"before", before},
                         {"after", after}});
  return list;
}

Report::List moves_list(const study::Moves& moves) {
  Report::List list{"moves"};
  for (const study::Move& move : moves.all())
    if (move.result->reason.empty())
      list.rows.push_back({{"key", move.key},
                           {"from", move.from},
                           {"to", move.to},
                           {"ratio", move.worth},
                           {"perf_ratio", move.perf},
                           {"added_area_mm2", move.area.value},
                           {"added_tdp_w", move.tdp.value},
                           {"added_tco_usd", move.tco.value},
                           {"bound", std::string(name_of(move.result->score.bottleneck))},
                           {"within_uncertainty", move.is_uncertain}});
  return list;
}

std::vector<std::string> verdict_of(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  std::vector<std::string> sentences{answer_sentence(what_if)};
  if (const std::string why = why_sentence(comparison); !why.empty()) sentences.push_back("Why: " + why);
  const std::string was = describe(comparison.was);
  const std::string is = describe(comparison.is);
  sentences.push_back(was == is ? fmt::format("Bounds: before and after, {}.", is)
                                : fmt::format("Bounds: before, {}. Now {}.", was, is));
  sentences.push_back(certainty_sentence(what_if.old_run, what_if.new_run, comparison, what_if.lead));
  std::ranges::move(grounds_sentences(what_if.grounds), std::back_inserter(sentences));
  return sentences;
}

std::vector<std::string> verdict_of(const study::Moves& moves) {
  const auto best = std::ranges::find_if(
      moves.all(), [](const study::Move& move) { return move.worth > 1 && !move.is_uncertain; });
  std::vector<std::string> sentences{
      best == moves.all().end()
          ? "Best move: none raises perf/TCO by more than the model's uncertainty."
          : fmt::format("Best move: {}, for {} the perf/TCO.", move_in_words(*best), times(best->worth)),
      fmt::format("Bounds: as it is, {}.", describe(moves.binding())),
      spending_sentence(moves, "square millimetre", "{} mm2",
                        [](const study::Move& move) { return move.area.value; }),
      spending_sentence(moves, "watt", "{} W", [](const study::Move& move) { return move.tdp.value; }),
      spending_sentence(moves, "dollar", "${} of TCO",
                        [](const study::Move& move) { return move.tco.value; })};
  if (std::erase(sentences, "") == 3)
    sentences.emplace_back("No feasible step that costs more makes it 1% faster.");
  return sentences;
}

std::vector<std::string> notes_of(const study::WhatIf& what_if) {
  std::vector<std::string> notes = study_notes(what_if.before.study());
  for (std::string& note : study_notes(what_if.after.study()))
    if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  const std::string old_trust = trust_of(what_if.before);
  const std::string trust = trust_of(what_if.after);
  if (trust != old_trust) notes.push_back("Before. " + old_trust);
  notes.push_back(trust == old_trust ? trust : "After. " + trust);
  const study::Score& old = what_if.old_run.result.score;
  const study::Score& now = what_if.new_run.result.score;
  const hardware::ChipDescription& was = what_if.before.study().families[0].chip;
  const hardware::ChipDescription& is = what_if.after.study().families[0].chip;
  if (was.lineage == is.lineage && old.payment == now.payment &&
      !hardware::agree(was.chip, is.chip, hardware::affects_kernel_time))
    add_change_notes(now, notes);
  if (what_if.is_built_for_change) notes.push_back(built_note(is));
  if (what_if.before.study().jobs[0].workload.is_disaggregated() ||
      what_if.after.study().jobs[0].workload.is_disaggregated())
    notes.emplace_back(
        "With separate pools, a chip's costs are the mean over both, so they also move when the pools' sizes "
        "do.");
  notes.push_back(cost_note());
  return notes;
}

std::vector<std::string> notes_of(const study::Moves& moves) {
  std::vector<std::string> notes = study_notes(moves.ranked().study());
  notes.push_back(trust_of(moves.ranked()));
  if (moves.is_built_for_change()) notes.push_back(built_note(moves.ranked().study().families[0].chip));
  add_change_notes(moves.ranked().first().result.score, notes);
  notes.emplace_back(
      "Moves do not add up, and memory comes in whole devices, so one step may cost nothing and the next a "
      "whole stack. A sweep tries them together.");
  notes.push_back(cost_note());
  return notes;
}

}  // namespace tcosim::app
