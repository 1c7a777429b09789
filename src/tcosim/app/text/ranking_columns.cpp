#include "tcosim/app/text/ranking_columns.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/plan_words.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/whatif/causes.hpp"
#include "tcosim/study/whatif/resource_gap.hpp"

namespace tcosim::app {
namespace {

/// Varied keys get their own columns, unless that leaves more than this many empty in every row.
constexpr std::size_t most_empty_columns = 4;

class ColumnMaker {
 public:
  using Design = const study::DesignResult&;

  ColumnMaker(const RankingView& view, std::span<const std::size_t> places)
      : view_(view), study_(view.study), job_(view.study.jobs[0]), places_(places), things_(view.things()) {}

  ColumnSet make(Detail detail) && {
    add_names();
    add_keys();
    set_.main.push_back(column("paid",
                               "Bought from a vendor, rented by the hour, or built to your own design by a "
                               "partner, who adds a margin.",
                               [](Design design) { return std::string(name_of(design.score.payment)); }));
    add_plans();
    add_speeds();
    add_costs();
    add_fleet();
    if (view_.seeks_front()) add_front();
    set_.further.push_back(
        column("limited by", "The resource that limits the largest share of its chips' time.",
               [](Design design) { return std::string(study::bottleneck_words(design.score.bottleneck)); }));
    if (detail == Detail::Verbose) add_details();
    return std::move(set_);
  }

 private:
  template <class Cell>
  Column column(std::string heading, std::string meaning, Cell cell) const {
    Column made{.heading = std::move(heading), .meaning = std::move(meaning)};
    for (const std::size_t place : places_) made.cells.push_back(cell(view_.ranking.feasible[place]));
    return made;
  }

  template <class Figure>
  Column numbers(const std::string& heading, std::string meaning, Figure figure) const {
    return column(">" + heading, std::move(meaning), [&](Design design) { return readable(figure(design)); });
  }

  template <class Test>
  bool any_shown(Test test) const {
    return std::ranges::any_of(
        places_, [&](std::size_t place) { return std::invoke(test, view_.ranking.feasible[place]); });
  }

  bool is_only(workload::TaskKind kind) const { return !view_.is_mix() && job_.workload.kind() == kind; }

  void add_names() {
    const bool has_formulas = any_shown([](Design design) { return !design.is_replayed(); });
    const bool marks_replays = has_formulas && any_shown(&study::DesignResult::is_replayed);
    std::string meaning;
    if (marks_replays)
      meaning =
          "Rank. '*' rows were checked by replaying requests through a simulated scheduler. The others use a "
          "queueing formula, whose throughput can be up to 20% too low.";
    if (any_shown(&study::DesignResult::is_sketched))
      meaning += fmt::format(
          "{} '~' rows were too far behind to reach the top ten, so they had a shorter search, "
          "whose throughput can be 20% lower than a full one's.",
          meaning.empty() ? "Rank." : "");
    set_.names.push_back(column(">#", meaning, [&](Design design) {
      const char* mark = marks_replays && design.is_replayed() ? "*" : design.is_sketched() ? "~" : "";
      return mark + with_commas(&design - view_.ranking.feasible.data() + 1);
    }));
    set_.names.push_back(column("design", designs_legend(),
                                [&](Design design) { return study_.families[design.id.family].name; }));
  }

  /// The keys that vary among the designs shown.
  std::vector<std::string> varied_keys() const {
    std::vector<std::string> keys;
    for (const std::size_t place : places_)
      for (const Setting& value : study_.varied(view_.ranking.feasible[place].id))
        if (std::ranges::count(keys, value.path) == 0) keys.push_back(value.path);
    return keys;
  }

  std::string designs_legend() const {
    std::vector<std::string> sentences;
    for (const std::size_t place : places_) {
      Design design = view_.ranking.feasible[place];
      if (!design.score.is_new) continue;
      std::string kind = fmt::format(
          "{} is a new {} chip.", study_.families[design.id.family].name,
          study_.design(design.id).chip.compute.core.is_simt() ? "GPU-like (SIMT)" : "TPU-like (systolic)");
      if (std::ranges::count(sentences, kind) == 0) sentences.push_back(std::move(kind));
    }
    if (const std::vector<std::string> keys = varied_keys(); !keys.empty())
      sentences.push_back(
          fmt::format("Rows with the same name differ in the keys that the study varies: {}.", listed(keys)));
    return fmt::format("{}", fmt::join(sentences, " "));
  }

  void add_keys() {
    const std::vector<std::string> keys = varied_keys();
    std::size_t most_of_one = 0;
    for (const std::size_t place : places_)
      most_of_one = std::max(most_of_one, study_.varied(view_.ranking.feasible[place].id).size());
    if (keys.size() > most_of_one + most_empty_columns) {
      set_.keys.push_back(
          column("varied keys", "", [&](Design design) { return study::spell(study_.varied(design.id)); }));
      return;
    }
    for (const std::string& key : keys)
      set_.keys.push_back(column(">" + replace_all(key, ".", ".\n"), "", [&](Design design) {
        const Settings varied = study_.varied(design.id);
        const Setting* value = find_setting(varied, key);
        return value == nullptr ? "" : value->text;
      }));
  }

  Column plans(std::string heading, std::size_t job) const {
    Column made =
        column(std::move(heading), "", [&](Design design) { return short_plan(design.performances[job]); });
    made.meaning = plan_legend(made.cells);
    return made;
  }

  void add_plans() {
    if (view_.is_mix()) return add_plans_of_mix();
    set_.main.push_back(plans("chips (plan)", 0));
    if (job_.formats.size() > 1)
      set_.main.push_back(
          column("format", "The number format, of those that the study allows, in which it is cheapest.",
                 [&](Design design) { return job_.formats[design.performances[0].format].name; }));
  }

  /// A mix has a plan for each workload, unless they take turns on one chip.
  void add_plans_of_mix() {
    if (study_.shares_chips) return;
    for (std::size_t job = 0; job < study_.jobs.size(); ++job) {
      Column made = plans("chips (plan) for\n" + printable(study_.jobs[job].workload.name), job);
      if (std::ranges::all_of(made.cells, [](const std::string& plan) { return plan == "1"; })) continue;
      set_.further.push_back(std::move(made));
    }
  }

  void add_speeds() {
    const bool is_ahead = study_.costs.timeline.bought_speedup() > 1;
    const bool matures =
        any_shown([](Design design) { return design.score.mean_share > design.score.first_share * 1.005; });
    std::vector<std::string> gains;
    if (is_ahead) gains.emplace_back("the successors' speed-up");
    if (matures) gains.emplace_back("the gain as a new chip's software matures");
    const std::string first_day = gains.empty() ? "" : "On the first day, without " + listed(gains) + ".";
    set_.main.push_back(
        numbers(things_ + "/s\nper chip",
                fmt::format("{}/s over all its chips while they work, on average over their life{}.",
                            capitalised(priced_unit_of(study_.jobs)),
                            gains.empty() ? "" : ". It includes " + listed(gains)),
                [](Design design) { return study::throughput_per_chip(design.score); }));
    if (is_only(workload::TaskKind::Serve))
      set_.main.push_back(column(">tokens/s\nper user",
                                 "The mean speed at which one user's output arrives: 1 / TPOT.",
                                 [](Design design) {
                                   const double tpot = design.performances[0].tpot.mean.value;
                                   return tpot > 0 ? readable(1 / tpot) : "-";
                                 }));
    if (is_only(workload::TaskKind::Infer))
      set_.main.push_back(numbers("mean\nlatency ms", first_day, [](Design design) {
        return design.performances[0].latency.mean.value * 1e3;
      }));
    if (is_only(workload::TaskKind::Train))
      set_.main.push_back(
          numbers("seconds\nper step", first_day, [](Design design) { return design.response().value; }));
    if (!view_.is_mix())
      set_.further.push_back(column(
          ">batch",
          is_only(workload::TaskKind::Serve)
              ? std::string(
                    trim("The mean number of requests being decoded at once, on the whole deployment. " +
                         first_day))
              : first_day,
          [](Design design) {
            const double batch = design.performances[0].batch;
            return batch == std::round(batch) ? with_commas(batch) : readable(batch);
          }));
  }

  void add_costs() {
    const auto dollars = [&](double perf_per_tco) {
      return readable(view_.dollars_per_million(perf_per_tco));
    };
    const std::string unit = priced_unit_of(study_.jobs);
    set_.main.push_back(column(
        ">$ per million\n" + unit,
        fmt::format("Total cost of ownership (TCO) over all the {} delivered{}. Designs are ranked by this.",
                    unit,
                    is_only(workload::TaskKind::Serve) ? ", so it also pays for the prompts' prefill" : ""),
        [&](Design design) { return dollars(design.score.perf_per_tco()); }));
    if (view_.ranking.baseline && view_.ranking.feasible.size() > 1)
      set_.main.push_back(column(
          ">perf/TCO\nvs base",
          fmt::format("Work per dollar, as a multiple of that of the baseline, {}.", view_.baseline_name()),
          [&](Design design) { return fmt::format("{:.2f}x", view_.gain(design.score).value_or(0)); }));
    set_.further.push_back(
        numbers("$ per\nchip-hour",
                "One chip's TCO per hour of work, with its share of host, network and datacenter.",
                [&](Design design) { return study::cost_per_chip_hour({study_, design}).value; }));
    if (!view_.has_odds()) return;
    set_.main.push_back(
        column(">wins", "The share of the Monte Carlo samples in which this design is the cheapest of all.",
               [](Design design) { return percent(design.odds.of_winning); }));
    set_.further.push_back(column(
        ">$ per million,\n80% range", "The cost falls in this range in 80% of the Monte Carlo samples.",
        [&](Design design) { return dollars(design.odds.p90) + "-" + dollars(design.odds.p10); }));
  }

  void add_fleet() {
    if (!view_.demand().sizes_a_fleet()) return;
    set_.further.push_back(column(">fleet\nchips",
                                  "The chips that the demand takes on the first day, with spares.",
                                  [](Design design) { return with_commas(design.score.fleet.chips); }));
    set_.further.push_back(numbers("fleet\nMW", "The TDP of its chips and hosts, before cooling.",
                                   [](Design design) { return design.score.fleet.power.value / 1e6; }));
    if (view_.demand().work > 0) {
      set_.main.push_back(numbers("days for\nthe work", "", [&](Design design) {
        return view_.duration_of_work(design.score) / one_day;
      }));
      set_.main.push_back(numbers("$ for\nthe work", "The fleet's TCO for those days alone.",
                                  [&](Design design) { return view_.price_of_work(design.score).value; }));
      return;
    }
    if (!view_.demand().rate)
      set_.further.push_back(numbers("fleet\n" + things_ + "/s", "",
                                     [](Design design) { return design.score.fleet.delivered; }));
    set_.further.push_back(numbers("fleet\nTCO $", "", [](Design design) {
      return design.score.tco.value * design.score.fleet.replicas;
    }));
  }

  void add_front() {
    // Inference and training have a column of this time already.
    if (view_.is_mix() || is_only(workload::TaskKind::Serve))
      set_.main.push_back(numbers("response\nms",
                                  "The mean time for a whole request, in its slowest workload.",
                                  [](Design design) { return design.response().value * 1e3; }));
    set_.main.push_back(numbers("kW", "The TDP of one deployment's chips and hosts.",
                                [](Design design) { return design.score.system_tdp.value / 1e3; }));
  }

  void add_details() {
    if (!view_.demand().sizes_a_fleet())
      set_.further.push_back(numbers("TCO $", "CapEx and OpEx of one deployment, over its life.",
                                     [](Design design) { return design.score.tco.value; }));
    set_.further.push_back(numbers("g CO2e per\nmillion", "Embodied and operating carbon.",
                                   [&](Design design) { return view_.grams_per_million(design.score); }));
    set_.further.push_back(
        column(">software\nmaturity",
               fmt::format("The speed of its kernels as a share of {}, on average over its life.",
                           view_.software_yardstick()),
               [](Design design) { return percent(design.score.mean_share); }));
    set_.further.push_back(column("timings\nfitted to",
                                  "The chip whose measurements set its timing constants.",
                                  [](Design design) { return timing_basis(design.trust()); }));
  }

  const RankingView& view_;
  const study::Study& study_;
  const workload::Job& job_;
  std::span<const std::size_t> places_;
  std::string things_;
  ColumnSet set_;
};

}  // namespace

ColumnSet ranking_columns(const RankingView& view, std::span<const std::size_t> places, Detail detail) {
  return ColumnMaker(view, places).make(detail);
}

}  // namespace tcosim::app
