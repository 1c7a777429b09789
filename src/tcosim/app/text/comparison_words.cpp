#include "tcosim/app/text/comparison_words.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/lead_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"

namespace tcosim::app {
namespace {

constexpr EnumArray<study::BatchLimit, std::string_view> batch_limits{
    {"the batch is as given", "the load is given, so more speed pays only where it saves chips",
     "the TTFT target limits the batch", "the TPOT target limits the batch",
     "the latency target limits the batch", "memory capacity limits the batch",
     "a larger batch would gain little"}};

constexpr double least_told_slowdown = 1.2;

double dollars_per_million(const study::RankedStudy& side) {
  return RankingView{side.study(), side.ranking}.dollars_per_million(
      side.first().result.score.perf_per_tco());
}

std::string answer_sentence(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  const std::string text =
      fmt::format("{} costs ${} per million {}, against ${} for {}, so it does {} the work per dollar",
                  what_if.new_run.result.label, readable(dollars_per_million(what_if.after)),
                  priced_unit_of(what_if.before.study().jobs), readable(dollars_per_million(what_if.before)),
                  what_if.old_run.result.label, times(comparison.worth));
  if (std::abs(comparison.worth / comparison.ratio - 1) < 1e-9) return text + " (perf/TCO).";
  return fmt::format("{} (perf/TCO, at {}, misleads when the lives differ).", text, times(comparison.ratio));
}

std::string move_in_words(const study::Move& move) {
  return fmt::format("{} from {} to {}", move.key, move.from, move.to);
}

/// Where the next square millimetre, watt and dollar gain most; one sentence for each change that is named.
std::vector<std::string> spending_sentences(const study::Moves& moves) {
  struct Budget {
    std::string name;
    std::string_view pattern;
    double (*spent)(const study::Move&);
  };
  const std::array budgets{
      Budget{"mm2", "{} mm2", [](const study::Move& move) { return move.area.value; }},
      Budget{"watt", "{} W", [](const study::Move& move) { return move.tdp.value; }},
      Budget{"dollar", "${} of TCO", [](const study::Move& move) { return move.tco.value; }}};
  std::vector<std::string> sentences;
  for (const study::Move& move : moves.all()) {
    std::vector<std::string> names;
    std::vector<std::string> amounts;
    for (const Budget& budget : budgets) {
      if (moves.best_for(budget.spent) != &move) continue;
      names.push_back(budget.name);
      amounts.push_back(fmt::format(fmt::runtime(budget.pattern), readable(budget.spent(move))));
    }
    if (!names.empty())
      sentences.push_back(
          fmt::format("Most speed per added {}: {}, which gives {:.1f}% more throughput for {}.",
                      listed(names), move_in_words(move), 100 * (move.perf - 1), listed(amounts)));
  }
  if (sentences.empty())
    sentences.emplace_back("No feasible change that costs more makes it even 1% faster.");
  return sentences;
}

std::string built_note(const hardware::ChipDescription& chip) {
  return fmt::format(
      "{} can be rented only as it is, so every chip here is priced at its cost to build, at its owner's "
      "volume of {}. "
      "That is not a price at which you can get one.",
      chip.chip.name, with_commas(chip.chip.commercial.volume.value_or(0)));
}

void add_change_notes(const study::Score& score, Report& report) {
  if (score.payment != hardware::Payment::Built)
    report.notes.emplace_back(
        "A changed chip is assumed to keep its vendor's markup over the cost to make it, and its mature "
        "software.");
  else if (!score.is_new)
    report.notes.emplace_back(
        "A changed chip keeps its mature software here. In a sweep it would count as a new design, whose "
        "software "
        "starts slower.");
}

}  // namespace

study::Contrast per_dollar(const study::Comparison& comparison) {
  study::Contrast contrast = comparison;
  for (study::Reason& cause : contrast.causes)
    if (cause.name == "life") cause.factor *= comparison.worth / comparison.ratio;
  return contrast;
}

std::string why_sentence(const study::Comparison& comparison) {
  return comparison.causes.empty() ? "" : why_text(per_dollar(comparison));
}

std::string certainty_sentence(const study::RankedDesign& before, const study::RankedDesign& after,
                               const study::Comparison& comparison, const study::SampledRatio& lead) {
  if (comparison.causes.empty()) return "How sure: they differ in neither speed nor cost.";
  const bool is_uncertain =
      study::is_within_uncertainty(before.result.score, after.result.score, comparison.worth, lead.chance);
  const double lives = comparison.worth / comparison.ratio;
  const bool is_search_noise = is_uncertain && std::abs(lead.chance - 0.5) >= 0.4;
  return fmt::format(
      "How sure: the difference is {}; it is cheaper than {} in {} of {} Monte Carlo samples of the "
      "uncertain prices "
      "and timings, and 80% of them give {} to {} the work per dollar.",
      is_search_noise ? "too small to trust, since the search for plans is only good to a few percent"
      : is_uncertain  ? "within the model's uncertainty"
                      : "beyond the model's uncertainty",
      before.result.label, percent(lead.chance), with_commas(study::usual_samples), times(lead.p10 * lives),
      times(lead.p90 * lives));
}

std::string describe(const study::PerformanceLimits& binding) {
  return fmt::format("{} of the time is bound by {}{}, and {}", percent(binding.share),
                     study::bottleneck_words(binding.bottleneck),
                     binding.is_at_power_cap ? ", the power cap holds the clock down" : "",
                     batch_limits[binding.batch]);
}

Report::List causes_list(const study::Comparison& comparison) {
  Report::List list{"causes"};
  for (const auto& [kind, name, factor, before, after, explanation] : comparison.causes)
    list.rows.push_back({{"name", name},
                         {"factor", factor},
                         {"kind", std::string(name_of(kind))},
                         {"before", before},
                         {"after", after},
                         {"explanation", explanation}});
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

std::vector<std::string> answer_of(const study::WhatIf& what_if) {
  const study::Comparison& comparison = what_if.comparison;
  std::vector<std::string> sentences{
      answer_sentence(what_if),
      certainty_sentence(what_if.old_run, what_if.new_run, comparison, what_if.lead)};
  if (const std::string why = why_sentence(comparison); !why.empty()) sentences.push_back("Why: " + why);
  return sentences;
}

std::vector<std::string> grounds_of(const study::WhatIf& what_if) {
  std::vector<std::string> sentences = grounds_sentences(what_if.grounds);
  const std::vector<workload::Job>& jobs = what_if.after.study().jobs;
  if (jobs.size() > 1 || jobs[0].workload.kind() != workload::TaskKind::Serve || jobs[0].workload.slo.tpot ||
      jobs[0].workload.pinned_load())
    return sentences;
  const Seconds was = what_if.old_run.result.performances[0].tpot.mean;
  const Seconds is = what_if.new_run.result.performances[0].tpot.mean;
  if (was.value > 0 && is > was * least_told_slowdown)
    sentences.push_back(
        fmt::format("Slower for users: each gets {} tokens/s, down from {}, because with no 'slo.tpot' each "
                    "side takes the "
                    "batch that costs least. Set it to compare them at one speed.",
                    readable(1 / is.value), readable(1 / was.value)));
  return sentences;
}

std::vector<std::string> findings_of(const study::WhatIf& what_if) {
  const std::string was = describe(what_if.comparison.was);
  const std::string is = describe(what_if.comparison.is);
  std::vector<std::string> sentences{was == is ? fmt::format("Bottleneck: before and after, {}.", is)
                                               : fmt::format("Bottleneck: before, {}. After, {}.", was, is)};
  std::ranges::move(grounds_of(what_if), std::back_inserter(sentences));
  return sentences;
}

std::vector<std::string> verdict_of(const study::WhatIf& what_if) {
  std::vector<std::string> sentences = answer_of(what_if);
  std::ranges::move(findings_of(what_if), std::back_inserter(sentences));
  return sentences;
}

std::vector<std::string> verdict_of(const study::Moves& moves) {
  const auto best = std::ranges::find_if(
      moves.all(), [](const study::Move& move) { return move.worth > 1 && !move.is_uncertain; });
  std::vector<std::string> sentences{
      best == moves.all().end() ? "Best change: none raises perf/TCO by more than the model's uncertainty."
                                : fmt::format("Best change: {}, for {} the work per dollar (perf/TCO).",
                                              move_in_words(*best), times(best->worth)),
      fmt::format("Bottleneck: before any change, {}.", describe(moves.binding()))};
  std::ranges::move(spending_sentences(moves), std::back_inserter(sentences));
  return sentences;
}

void add_notes(const study::WhatIf& what_if, Report& report) {
  std::vector<std::string>& notes = report.notes;
  notes.push_back(evidence_note(what_if.old_run.result.trust(), what_if.old_run.result.label,
                                what_if.new_run.result.trust(), what_if.new_run.result.label));
  for (const study::RankedStudy* side : {&what_if.before, &what_if.after})
    for (std::string& note : study_notes(side->study()))
      if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  const study::Score& old = what_if.old_run.result.score;
  const study::Score& now = what_if.new_run.result.score;
  const hardware::ChipDescription& was = what_if.before.study().families[0].chip;
  const hardware::ChipDescription& is = what_if.after.study().families[0].chip;
  if (was.lineage == is.lineage && old.payment == now.payment &&
      !hardware::agree(was.chip, is.chip, hardware::affects_kernel_time))
    add_change_notes(now, report);
  if (what_if.is_built_for_change) notes.push_back(built_note(is));
  if (what_if.before.study().jobs[0].workload.is_disaggregated() ||
      what_if.after.study().jobs[0].workload.is_disaggregated())
    report.add_general_note(
        "With separate prefill and decode pools, a chip's costs are the mean over both, so they also move "
        "when the "
        "pools' sizes do.");
  report.add_general_note(cost_note());
}

void add_notes(const study::Moves& moves, Report& report) {
  const study::DesignResult& unchanged = moves.ranked().first().result;
  report.notes = {evidence_note(unchanged.trust(), unchanged.label, unchanged.trust(), unchanged.label)};
  std::ranges::move(study_notes(moves.ranked().study()), std::back_inserter(report.notes));
  if (moves.is_built_for_change())
    report.notes.push_back(built_note(moves.ranked().study().families[0].chip));
  add_change_notes(unchanged.score, report);
  report.add_general_note(
      "The gains of several changes do not add up; a sweep tries them together. Memory comes in whole "
      "devices, so "
      "one step may cost nothing and the next a whole stack.");
  report.add_general_note(cost_note());
}

}  // namespace tcosim::app
