#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/lead_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/plan_words.hpp"
#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/sweep/idle_keys.hpp"

namespace tcosim::app {
namespace {

/// The order counts as confirmed only if this fraction of each design's time ran on the detailed engine.
constexpr double least_rerun = 0.5;

template <class Visit>
void for_each_part(const study::Ranking& ranking, std::size_t job, Visit visit) {
  for (const auto* designs : {&ranking.feasible, &ranking.infeasible}) {
    for (const study::DesignResult& design : *designs) {
      if (design.parts.empty()) continue;
      if (const std::optional<study::DesignResult::Part>& part = design.parts[job]) visit(design, *part);
    }
  }
}

/// Adds each design's result on each workload of a mix, and each workload's own winner.
void add_workloads(const RankingView& view, Report& report) {
  Report::List parts{"workloads"};
  Report::List winners{"winners"};
  TextTable table({"workload", "cheapest for it alone", "chips (plan)", "unit", ">$ per\nmillion",
                   ">on the mix's\nwinner"});
  const auto dollars = [&](const study::DesignResult::Part& part) {
    return readable(view.dollars_per_million(part.score.perf_per_tco()));
  };
  for (std::size_t i = 0; i < view.study.jobs.size(); ++i) {
    const workload::Job& job = view.study.jobs[i];
    const study::DesignResult::Part* best = nullptr;
    std::string label;
    std::string leaders = "-";
    parts.sources.emplace_back([view, i](const RowSink& take) {
      for_each_part(view.ranking, i,
                    [&](const study::DesignResult& design, const study::DesignResult::Part& part) {
                      take(part_row(view, view.study.jobs[i], design.label, part));
                    });
    });
    for_each_part(view.ranking, i,
                  [&](const study::DesignResult& design, const study::DesignResult::Part& part) {
                    if (best == nullptr && design.reason.empty()) leaders = dollars(part);
                    if (best != nullptr && part.score.perf_per_tco() <= best->score.perf_per_tco()) return;
                    best = &part;
                    label = design.label;
                  });
    if (best == nullptr) continue;
    winners.rows.push_back(
        {{"workload", job.workload.name}, {"design", label}, {"perf_per_tco", best->score.perf_per_tco()}});
    table.add({job.workload.name, label, short_plan(best->performance), priced_unit_of({&job, 1}),
               dollars(*best), leaders});
  }
  if (!winners.rows.empty()) report.text += "\n" + table.fitted();
  report.lists.insert(report.lists.end(), {std::move(winners), std::move(parts)});
}

/// Reranks the designs that were rerun, assuming that perf/TCO is inversely proportional to time.
void add_confirmations(const RankingView& view, Report& report) {
  const study::Ranking& ranking = view.ranking;
  std::vector<double> worths;
  worths.reserve(ranking.confirmations.size());
  for (const system::Confirmation& each : ranking.confirmations)
    worths.push_back(ranking.feasible[worths.size()].score.perf_per_tco() / each.ratio);
  std::vector<std::size_t> order(worths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t place) { return worths[place]; });
  Report::List list{"confirmed"};
  TextTable table({">#", "design", ">share of\ntime rerun", ">change\nin time",
                   ">$ per million\n" + priced_unit_of(view.study.jobs), ">new #"});
  for (std::size_t place = 0; place < worths.size(); ++place) {
    const auto [ratio, share] = ranking.confirmations[place];
    const std::string label = ranking.feasible[place].label;
    const std::int64_t rank = std::ranges::find(order, place) - order.begin() + 1;
    list.rows.push_back({{"design", label},
                         {"share_rerun", share},
                         {"time_ratio", ratio},
                         {"perf_per_tco", worths[place]},
                         {"rank", rank}});
    table.add({std::to_string(place + 1), view.study.families[ranking.feasible[place].id.family].name,
               percent(share), fmt::format("{:+.1f}%", 100 * (ratio - 1)),
               readable(view.dollars_per_million(worths[place])), std::to_string(rank)});
  }
  report.lists.push_back(std::move(list));
  const bool holds = std::ranges::is_sorted(order);
  const bool is_known =
      std::ranges::min(ranking.confirmations, {}, &system::Confirmation::share).share >= least_rerun;
  report.fields.push_back(is_known ? Field{"order_holds", holds} : Field{"order_holds"});
  const char* finding = holds                ? "the order of the best holds"
                        : order.front() == 0 ? "the winner stays, but the order changes"
                                             : "another design wins";
  report.text +=
      "\n" +
      paragraph(
          is_known
              ? fmt::format("With their main kernels on the detailed engine, {}:", finding)
              : fmt::format(
                    "The order is not confirmed: under {} of a design's time could be rerun. The rest is "
                    "outside kernels, in many small ones, or in kernels past the detailed engine's limits.",
                    percent(least_rerun))) +
      table.fitted();
}

/// The legends of the brief and the verbose text.
struct Legends {
  Legend brief;
  Legend verbose;
};

/// If there are `shared` legends, the columns go into those, and the text has none of its own.
Report ranking_report(const RankingView& view, Legends* shared = nullptr) {
  const auto& [study, ranking] = view;
  const double years = study.costs.datacenter.years;
  Report report{.kind = "sweep", .lists = {{"ranking"}, {"infeasible"}}, .csv_lists = 2};
  add_ranking_notes(view, report);
  report.fields = {{"name", study.name},
                   {"workload", describe(study)},
                   {"years", years},
                   {"baseline", ranking.baseline_label}};
  report.lists[0].sources.emplace_back([view](const RowSink& take) {
    for (const study::DesignResult& design : view.ranking.feasible) take(ranking_row(view, design));
  });
  report.lists[1].sources.emplace_back([view](const RowSink& take) {
    for (const study::DesignResult& design : view.ranking.infeasible) take(infeasible_row(view, design));
  });
  add_decision_fields(view, report);

  add_further_findings(view, report);

  const std::string opening =
      paragraph(fmt::format("{}{}, over {:g} years", study.name,
                            study.variant.empty() ? "" : " with " + study::spell(study.variant), years)) +
      paragraph(fmt::format("{}. {}", capitalised(describe(study)), fmt::join(premises_of(view), " "))) +
      "\n" + paragraphs(answer_of(view));
  const std::string rest = report.text + bullets("Also worth knowing:", findings_of(view));
  if (ranking.feasible.empty()) {
    report.text = opening + rest + infeasible_table(view);
    return report;
  }
  const auto text = [&](Detail detail, Legend& legend) {
    const std::string table = ranking_table(view, detail, legend);
    return opening + table + (shared == nullptr ? legend.str() : "") + rest +
           sensitivity_table(
               ranking.sensitivities,
               winners_lead(view) + (ranking.sensitivities_against > 0 ? " (below 1, it loses)" : ""),
               detail) +
           infeasible_table(view);
  };
  Legends own;
  Legends& legends = shared != nullptr ? *shared : own;
  report.text = text(Detail::Brief, legends.brief);
  report.verbose_text = text(Detail::Verbose, legends.verbose);
  return report;
}

/// Appends a variant's lists to those of `whole`, adding its label and values to each row.
void join_lists(Report part, const Settings& variant, Report& whole) {
  for (Report::List& list : part.lists) {
    auto same = std::ranges::find(whole.lists, list.name, &Report::List::name);
    if (same == whole.lists.end()) same = whole.lists.insert(same, {list.name});
    same->sources.emplace_back([list = std::move(list), label = study::spell(variant),
                                values = varied_fields(variant)](const RowSink& take) {
      list.for_each([&](Row row) {
        row.insert(row.begin(), {"variant", label});
        row.insert(row.end(), values.begin(), values.end());
        take(row);
      });
    });
  }
}

Report variants_report(const study::StudySet& studies, std::span<const study::Ranking> rankings) {
  const std::string& name = studies.variants[0].name;
  Report whole{
      .kind = "sweep", .fields = {{"name", name}, {"baseline", rankings[0].baseline_label}}, .csv_lists = 2};
  for (const std::string& key : study::idle_keys(studies, rankings))
    whole.notes.push_back(fmt::format("Varying '{}' changed nothing.", key));
  Report::List variants{"variants"};
  TextTable table({">#", "variant", "cheapest", ">$ per\nmillion", "unit", ">perf/TCO\nvs base"});
  Legends legends;
  std::vector<std::pair<std::string, std::vector<std::size_t>>> notes;
  for (std::size_t i = 0; i < rankings.size(); ++i) {
    const RankingView view{studies.variants[i], rankings[i]};
    const std::string label = study::spell(view.study.variant);
    Report part = ranking_report(view, &legends);
    Row& row = variants.rows.emplace_back(Row{{"variant", label}, {"winner"}, {"perf_per_tco"}});
    std::vector<std::string> cells{std::to_string(i + 1),           label, "none is feasible", "-",
                                   priced_unit_of(view.study.jobs), "-"};
    if (!view.ranking.feasible.empty()) {
      const study::Score& score = view.winner().score;
      row[1].value = cells[2] = view.winner().label;
      row[2].value = score.perf_per_tco();
      cells[3] = readable(view.dollars_per_million(score.perf_per_tco()));
      if (const std::optional<double> gain = view.gain(score)) cells[5] = fmt::format("{:.2f}x", *gain);
    }
    table.add(std::move(cells));
    std::ranges::copy_if(part.fields, std::back_inserter(row), [&](const Field& field) {
      return std::ranges::count(whole.fields, field.name, &Field::name) == 0;
    });
    const std::string number = fmt::format("\n=== Variant {} ===\n", i + 1);
    whole.text += number + part.text;
    whole.verbose_text += number + (part.verbose_text.empty() ? part.text : part.verbose_text);
    whole.general_notes.insert(part.general_notes.begin(), part.general_notes.end());
    for (const std::string& note : part.notes_for(Detail::Verbose)) {
      const auto same = std::ranges::find(notes, note, [](const auto& known) { return known.first; });
      (same == notes.end() ? notes.emplace_back(note, 0) : *same).second.push_back(i + 1);
    }
    join_lists(std::move(part), view.study.variant, whole);
  }
  for (const auto& [note, numbers] : notes)
    whole.notes.push_back(numbers.size() == rankings.size() || whole.general_notes.contains(note)
                              ? note
                              : fmt::format("In variant{} {}: {}", numbers.size() > 1 ? "s" : "",
                                            fmt::join(numbers, ", "), note));
  whole.lists.push_back(std::move(variants));
  const std::string summary = paragraph(fmt::format("{} has {}, each with a ranking of its own:", name,
                                                    counted(rankings.size(), "variant"))) +
                              "\n" + table.fitted();
  whole.text = summary + whole.text + legends.brief.str();
  whole.verbose_text = summary + whole.verbose_text + legends.verbose.str();
  return whole;
}

}  // namespace

void add_further_findings(const RankingView& view, Report& report) {
  if (view.is_mix()) add_workloads(view, report);
  if (!view.ranking.confirmations.empty()) add_confirmations(view, report);
}

Report sweep_report(const study::StudySet& studies, const study::SweepResult& result) {
  Report report = studies.space.axes.empty() ? ranking_report({studies.variants[0], result.rankings[0]})
                                             : variants_report(studies, result.rankings);
  report.fields.insert(report.fields.end(), {{"model_version", std::string(study::model_version())},
                                             count_field("space", studies.variants[0].size()),
                                             count_field("designs", result.effort.designs),
                                             count_field("evaluated", result.effort.simulated)});
  return report;
}

Report shard_report(const study::StudySet& studies, study::Shard shard, const study::SweepEffort& effort) {
  return {.kind = "shard",
          .fields = {{"name", studies.variants[0].name},
                     count_field("shard", shard.number),
                     count_field("shards", shard.count),
                     count_field("designs", effort.designs),
                     count_field("evaluated", effort.simulated)},
          .text = paragraph(fmt::format("Shard {} of {} is stored: {}, of which {} had to be simulated. When "
                                        "all have ended, run the same command with no --shard to rank them.",
                                        shard.number, shard.count, counted(effort.designs, "design"),
                                        with_commas(effort.simulated)))};
}

}  // namespace tcosim::app
