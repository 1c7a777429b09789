#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "tcosim/app/text/ranking_view.hpp"
#include "tcosim/app/text/text_table.hpp"

namespace tcosim::app {
namespace {

/// Varied keys get their own columns, unless that leaves more than this many empty in every row.
constexpr std::size_t most_empty_columns = 4;
constexpr std::size_t most_rows = 40;

/// Each heading with its cell.
using Cells = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string> key_columns(const study::Study& study) {
  std::vector<std::string> keys;
  std::size_t most_of_one = 0;
  for (const study::DesignFamily& family : study.families) {
    most_of_one = std::max(most_of_one, family.space.values(0).size());
    for (const Setting& value : family.space.values(0))
      if (std::ranges::count(keys, value.path) == 0) keys.push_back(value.path);
  }
  if (keys.size() > most_of_one + most_empty_columns) keys.clear();
  return keys;
}

void add_name(const study::Study& study, const std::vector<std::string>& keys,
              const study::DesignResult& design, Cells& cells) {
  cells.emplace_back("design", keys.empty() ? design.label : study.families[design.id.family].name);
  const Settings varied = study.varied(design.id);
  for (const std::string& key : keys) {
    const Setting* value = find_setting(varied, key);
    cells.emplace_back(">" + key.substr(key.starts_with("core.") ? 5 : 0),
                       value == nullptr ? "" : value->text);
  }
}

void add_size(const RankingView& view, const study::Score& score, Cells& cells) {
  const study::Fleet& fleet = score.fleet;
  const bool is_fleet = view.demand().sizes_a_fleet();
  cells.emplace_back(">chips", is_fleet ? with_commas(fleet.chips)
                                        : fmt::format("{:.6g}", std::round(score.chips * 100) / 100));
  if (is_fleet) cells.emplace_back(">MW", readable(fleet.power.value / 1e6));
  if (view.demand().work > 0) {
    cells.emplace_back(">days", readable(view.duration_of_work(score) / one_day));
    cells.emplace_back(">price $", readable(view.price_of_work(score).value));
    return;
  }
  if (!view.demand().rate) cells.emplace_back(">" + view.things() + "/s", readable(fleet.delivered));
  cells.emplace_back(">TCO $", with_commas(score.tco.value * fleet.replicas));
}

void add_worth(const RankingView& view, const study::DesignResult& design, Cells& cells) {
  const study::Score& score = design.score;
  const auto dollars = [&](double perf_per_tco) { return readable(view.dollars_per_million(perf_per_tco)); };
  const std::optional<double> gain = view.gain(score);
  cells.emplace_back(">$/M " + view.things(), dollars(score.perf_per_tco()));
  if (view.has_odds()) {
    cells.emplace_back(">80% within", dollars(design.odds.p90) + "-" + dollars(design.odds.p10));
    cells.emplace_back(">wins", percent(design.odds.of_winning));
  }
  if (view.seeks_front()) {
    cells.emplace_back(">response ms", readable(design.response().value * 1e3));
    cells.emplace_back(">kW", readable(score.system_tdp.value / 1e3));
  }
  cells.emplace_back(">vs base", gain ? fmt::format("{:.2f}x", *gain) : "-");
  cells.emplace_back(">g CO2e/M", readable(view.grams_per_million(score)));
  cells.emplace_back("paid", name_of(score.payment));
  if (const workload::Job& job = view.study.jobs[0]; !view.is_mix() && job.formats.size() > 1)
    cells.emplace_back("format", job.formats[design.performances[0].format].name);
  cells.emplace_back(">software", percent(score.mean_share));
  cells.emplace_back(
      "bound", fmt::format("{}{}", name_of(score.bottleneck), design.peak_power() > score.tdp ? " !" : ""));
  const hardware::Trust trust = design.trust();
  cells.emplace_back("trust", trust.level == hardware::Trust::Level::Derived
                                  ? fmt::format("derived {:.1f}x", trust.distance)
                                  : std::string(name_of(trust.level)));
}

}  // namespace

std::string ranking_table(const RankingView& view) {
  const std::vector<study::DesignResult>& designs = view.ranking.feasible;
  const std::vector<std::string> keys = key_columns(view.study);
  // A long Pareto front is thinned evenly, so that both of its ends show.
  const std::size_t front = std::ranges::count_if(designs, &study::DesignResult::is_on_front);
  const std::size_t every = std::max<std::size_t>(1, (front + most_rows - 1) / most_rows);
  std::optional<TextTable> table;
  std::size_t shown = 0;
  for (std::size_t place = 0, on_front = 0; place < designs.size(); ++place) {
    const study::DesignResult& design = designs[place];
    on_front += design.is_on_front ? 1 : 0;
    const bool is_wanted = view.seeks_front()
                               ? design.is_on_front && ((on_front - 1) % every == 0 || on_front == front)
                               : place < most_rows;
    if (!is_wanted && place != view.ranking.baseline) continue;
    Cells cells{{">#", (design.is_replayed()   ? "*"
                        : design.is_sketched() ? "~"
                                               : "") +
                           with_commas(place + 1)}};
    add_name(view.study, keys, design, cells);
    add_size(view, design.score, cells);
    add_worth(view, design, cells);
    std::vector<std::string> headings;
    std::vector<std::string> texts;
    for (auto& [heading, text] : cells) {
      headings.push_back(std::move(heading));
      texts.push_back(std::move(text));
    }
    if (!table) table.emplace(std::move(headings));
    table->add(std::move(texts));
    ++shown;
  }
  if (!table) return "";
  if (shown == designs.size()) return table->str();
  return table->str() +
         fmt::format("CSV and JSON have all {} ranked designs.\n", with_commas(designs.size()));
}

std::string infeasible_table(const RankingView& view) {
  const std::vector<study::DesignResult>& designs = view.ranking.infeasible;
  if (designs.empty()) return "";
  EnumArray<Obstacle, std::size_t> counts;
  for (const study::DesignResult& design : designs) ++counts[design.obstacle];
  auto causes = values_of<Obstacle>();
  std::ranges::stable_sort(causes, std::greater{}, [&](Obstacle cause) { return counts[cause]; });
  std::string text;
  bool has_more = false;
  for (const Obstacle cause : causes) {
    if (counts[cause] == 0) break;
    has_more |= counts[cause] > 1;
    const study::DesignResult& first = *std::ranges::find(designs, cause, &study::DesignResult::obstacle);
    text += paragraph(fmt::format("- {}: {}{} {}: {}", name_of(cause), counted(counts[cause], "design"),
                                  counts[cause] > 1 ? ", such as" : ",", first.label, first.reason),
                      2);
  }
  return fmt::format("\nInfeasible{}:\n{}", has_more ? ", by cause (CSV and JSON list them all)" : "", text);
}

}  // namespace tcosim::app
