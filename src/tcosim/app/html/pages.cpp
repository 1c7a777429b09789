#include "tcosim/app/html/pages.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "tcosim/app/html/ranking_data.hpp"
#include "tcosim/app/html/speed_data.hpp"
#include "tcosim/app/text/comparison_words.hpp"
#include "tcosim/app/text/notes.hpp"

namespace tcosim::app {
namespace {

constexpr std::int64_t page_version = 2;
constexpr std::size_t most_text = 500'000;
constexpr std::size_t designs_with_sources = 8;

/// Rounding to eight digits halves the page's size, and no figure is that accurate anyway.
void shorten_numbers(Json& value) {
  if (value.is_structured()) {
    for (Json& inner : value) shorten_numbers(inner);
  } else if (value.is_number_float()) {
    auto& number = value.get_ref<double&>();
    const std::string text = fmt::format("{:.8g}", number);
    std::from_chars(text.data(), text.data() + text.size(), number);
  }
}

std::string shortened(std::string text) {
  if (text.size() > most_text)
    text.replace(text.rfind('\n', most_text) + 1, std::string::npos, "The rest is left out.\n");
  return text;
}

study::PageRecord page_with(std::string_view kind, const std::string& title, Json variants,
                            std::span<const study::RankedDesign> featured, const std::string& study,
                            const PageOptions& options) {
  std::string command = "tcosim";
  for (const std::string& word : options.command) command += " " + printable(shell_word(word));
  Json data{{"version", page_version},
            {"kind", kind},
            {"title", title},
            {"program", fmt::format("tcosim {}, model {}", TCOSIM_VERSION, study::model_version())},
            {"command", command},
            {"study", shortened(study)},
            {"legend", legend_data()},
            {"sources", sources_data(featured)},
            {"variants", std::move(variants)}};
  shorten_numbers(data);
  return {title, shortened(render(options.report, Format::Table)),
          data.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Row row_of(const Report& report, std::string_view field) {
  return std::get<Row>(std::ranges::find(report.fields, field, &Field::name)->value);
}

}  // namespace

study::PageRecord page_of(const study::StudySet& studies, const study::SweepResult& result,
                          const PageOptions& options) {
  Json variants = Json::array();
  std::vector<study::RankedDesign> featured;
  // The page opens on the first variant that has a feasible design, or else on the very first.
  const std::size_t opening = static_cast<std::size_t>(std::ranges::find_if(result.rankings,
                                                                            [](const study::Ranking& each) {
                                                                              return !each.feasible.empty();
                                                                            }) -
                                                       result.rankings.begin()) %
                              result.rankings.size();
  for (std::size_t i = 0; i < studies.variants.size(); ++i) {
    const RankingView view{studies.variants[i], result.rankings[i]};
    variants.push_back(ranking_data(view, allowance_of(studies, i, opening), options.jobs, options.store));
    for (const std::size_t place : featured_designs(view.ranking, i == opening ? designs_with_sources : 1))
      featured.push_back({view.study, view.ranking.feasible[place]});
  }
  return page_with("sweep", studies.variants[0].name, std::move(variants), featured, studies.file.text,
                   options);
}

study::PageRecord page_of(const study::WhatIf& what_if, const PageOptions& options) {
  const auto& [old, now] = std::tie(what_if.old_run, what_if.new_run);
  Json data = variant_data(old.study);
  const study::Datacenter& site = old.study.costs.datacenter;
  const study::Datacenter& new_site = now.study.costs.datacenter;
  // No sliders if the change is to the life or the electricity price, since they would undo it.
  const bool can_move = site.years == new_site.years && site.electricity == new_site.electricity;
  if (can_move) data["assumptions"] = assumptions_data(site);

  const std::size_t changed = what_if.comparison.worth > 1 ? 0 : 1;
  const std::array sides = changed == 0 ? std::array{&now, &old} : std::array{&old, &now};
  const std::array results{sides[0]->result, sides[1]->result};
  const std::vector<double> lives = can_move ? lives_around(site.years) : std::vector<double>{};
  std::vector<Row> rows;
  for (const Selection::Design& selected : select_designs(results, results.size(), {}).designs) {
    const study::DesignProfile& side = *sides[selected.place];
    data["designs"].push_back(design_data(side, selected, lives));
    rows.push_back(row_of(options.report, selected.place == changed ? "changed" : "baseline"));
    for (const Json& profile : profiles_data(side, selected.place)) data["profiles"].push_back(profile);
  }
  Json columns = add_cells(rows, data["designs"]);
  data.update({{"columns", columns},
               {"feasible", 2},
               {"curves", curves_data(std::array{CurveSubject{*sides[0], 0}, CurveSubject{*sides[1], 1}},
                                      lives, options.jobs, nullptr)},
               {"grounds", grounds_of(what_if)},
               {"odds", odds_data(old, now, what_if.comparison, what_if.lead)},
               {"notes", options.report.notes},
               {"baseline", 1 - changed},
               {"pair", {1 - changed, changed}},
               {"why", comparison_data(what_if.comparison, 1 - changed, changed)}});
  if (!what_if.lead.sensitivities.empty())
    data["inputs"] = inputs_data(changed, 1 - changed, what_if.comparison.ratio, what_if.lead.sensitivities);
  return page_with(
      "change",
      fmt::format("What if: {}{}", now.result.label,
                  now.result.label.starts_with(old.result.label) ? "" : " in place of " + old.result.label),
      Json::array({data}), std::array<study::RankedDesign, 2>{old, now}, "", options);
}

study::PageRecord page_of(const study::Moves& moves, const PageOptions& options) {
  const study::RankedStudy& ranked = moves.ranked();
  PageBudget allowance = allowance_of(ranked.studies, 0, 0);
  allowance.featured = 2;
  allowance.curves = 0;
  Json data = ranking_data({ranked.study(), ranked.ranking}, allowance, options.jobs, nullptr);
  // No sliders, since the best move could not follow them.
  data.update({{"answer", verdict_of(moves)},
               {"assumptions", nullptr},
               {"notes", options.report.notes},
               {"moves", json_of(moves_list(moves))}});
  return page_with("moves", "Where to spend on " + ranked.study().name, Json::array({data}),
                   std::array{ranked.first()}, "", options);
}

}  // namespace tcosim::app
