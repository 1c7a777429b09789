#include "tcosim/app/html/ranking_data.hpp"

#include <algorithm>
#include <set>

#include "tcosim/app/html/speed_data.hpp"
#include "tcosim/app/text/comparison_words.hpp"
#include "tcosim/app/text/notes.hpp"
#include "tcosim/support/threads/loop.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t most_designs = 2000;
constexpr std::size_t bytes_for_designs = 4'000'000;
/// The approximate size of a design's JSON, without its label and keys.
constexpr std::size_t bytes_of_a_design = 1400;
/// Only this many variants get profiles; explaining more would take longer than ranking them did.
constexpr std::size_t variants_explained = 12;

/// The index of each family's best design, best first.
std::vector<std::size_t> best_of_families(const study::Ranking& ranking, std::size_t most) {
  std::vector<std::size_t> places;
  std::set<std::size_t> families;
  for (std::size_t place = 0; place < ranking.feasible.size() && places.size() < most; ++place)
    if (families.insert(ranking.feasible[place].id.family).second) places.push_back(place);
  return places;
}

class RankingWriter {
 public:
  RankingWriter(const RankingView& view, const PageBudget& allowance, int jobs, study::ResultStore* store)
      : view_(view),
        ranking_(view.ranking),
        allowance_(allowance),
        jobs_(jobs),
        store_(store),
        confidence_(confidence_of(view)),
        featured_(featured_designs(ranking_, allowance.featured)),
        selection_(select_designs(ranking_.feasible, allowance.designs, wanted())) {}

  void write(Json& data) const {
    add_designs(data);
    add_explanations(data);
    add_curves(data);
    add_findings(data);
    for (const std::size_t place : best_of_families(ranking_, SIZE_MAX)) {
      const std::size_t family = ranking_.feasible[place].id.family;
      if (view_.study.families[family].space.size() > 1 && data["effects"].size() < allowance_.families)
        data["effects"].push_back(
            effects_data(view_.study.families[family].name,
                         study::effects_of(view_.study, ranking_, family, allowance_.paired_keys)));
    }
  }

 private:
  study::RankedDesign ranked_design(std::size_t place) const {
    return {view_.study, ranking_.feasible[place], ranking_.kernels};
  }

  std::vector<std::size_t> wanted() const {
    std::vector<std::size_t> places =
        best_of_families(ranking_, std::max<std::size_t>(1, allowance_.designs / 8));
    places.insert(places.end(), featured_.begin(), featured_.end());
    places.insert(places.end(), {ranking_.runner_up(), ranking_.sensitivities_against});
    for (const Confidence::Contest& contest : confidence_.contests) places.push_back(contest.rival);
    for (const study::BreakEvenSoftwareShare& each : ranking_.losing_shares) places.push_back(each.rival);
    for (const study::BuildOrBuy& choice : ranking_.build_or_buy)
      places.insert(places.end(), {choice.built, choice.bought});
    return places;
  }

  void add_designs(Json& data) const {
    const std::vector<double> lives = lives_around(view_.study.costs.datacenter.years);
    std::vector<Json> designs(selection_.designs.size());
    std::vector<Row> rows(designs.size());
    parallel_for(jobs_, designs.size(), [&](std::size_t i) {
      const study::RankedDesign design = ranked_design(selection_.designs[i].place);
      designs[i] = design_data(design, selection_.designs[i], lives);
      rows[i] = ranking_row(view_, design.result);
    });
    data["designs"] = std::move(designs);
    Json columns = add_cells(rows, data["designs"]);
    data["columns"] = std::move(columns);
    data["thinning"] = selection_.thinning;
    data["pair"] = {selection_.index_of(ranking_.runner_up()), 0};
    if (ranking_.baseline) data["baseline"] = selection_.index_of(*ranking_.baseline);
    data["assumptions"] = assumptions_data(view_.study.costs.datacenter);
  }

  void add_explanations(Json& data) const {
    std::vector<std::optional<study::DesignProfile>> design_profiles(featured_.size());
    std::vector<Json> profiles(featured_.size());
    parallel_for(jobs_, featured_.size(), [&](std::size_t i) {
      profiles[i] = profiles_data(design_profiles[i].emplace(ranked_design(featured_[i])),
                                  selection_.index_of(featured_[i]));
    });
    for (const Json& own : profiles) data["profiles"].insert(data["profiles"].end(), own.begin(), own.end());
    if (design_profiles.size() < 2) return;
    const auto& [winner, other] = std::tie(design_profiles[0], design_profiles[1]);
    if (!winner || !other) return;
    const study::Comparison comparison(*other, *winner);
    data["why"] = comparison_data(comparison, selection_.index_of(featured_[1]), 0);
    if (view_.has_odds()) return;
    const study::SampledRatio lead = study::lead_of(*winner, *other);
    if (!lead.sensitivities.empty())
      data["inputs"] =
          inputs_data(0, selection_.index_of(featured_[1]), comparison.ratio, lead.sensitivities);
  }

  void add_curves(Json& data) const {
    std::vector<CurveSubject> subjects;
    for (const std::size_t place : std::span(featured_).first(std::min(allowance_.curves, featured_.size())))
      subjects.push_back({ranked_design(place), selection_.index_of(place)});
    data["curves"] = curves_data(subjects, lives_around(view_.study.costs.datacenter.years), jobs_, store_);
  }

  void add_findings(Json& data) const {
    if (const std::size_t against = ranking_.sensitivities_against; !ranking_.sensitivities.empty())
      data["inputs"] =
          inputs_data(0, selection_.index_of(against),
                      view_.winner().score.perf_per_tco() / ranking_.feasible[against].score.perf_per_tco(),
                      ranking_.sensitivities);
    for (const study::BuildOrBuy& choice : ranking_.build_or_buy)
      data["prices"].push_back(
          {{"built", selection_.index_of(choice.built)},
           {"rival", selection_.index_of(choice.bought)},
           {"price", choice.price.value},
           {"winning_price", choice.winning_price ? Json(choice.winning_price->value) : Json()}});
    for (const auto& [rival, share] : ranking_.losing_shares)
      data["losing_shares"].push_back({{"rival", selection_.index_of(rival)}, {"share", share}});
    for (const auto& [key, value, is_top] : ranking_.range_ends)
      data["range_ends"].push_back({{"key", key}, {"value", value}, {"is_top", is_top}});
    data["confidence"] = confidence_.words;
    for (const auto& [rival, chance] : confidence_.contests)
      data["contests"].push_back({{"rival", selection_.index_of(rival)}, {"chance", chance}});
    data["grounds"] = grounds_sentences(ranking_.grounds);
  }

  const RankingView& view_;
  const study::Ranking& ranking_;
  const PageBudget& allowance_;
  int jobs_;
  study::ResultStore* store_;
  Confidence confidence_;
  std::vector<std::size_t> featured_;
  Selection selection_;
};

}  // namespace

PageBudget allowance_of(const study::StudySet& studies, std::size_t variant, std::size_t opening) {
  const std::size_t variants = studies.variants.size();
  const study::Study& study = studies.variants[variant];
  std::size_t label = 0;
  for (std::size_t family = 0; family < study.families.size(); ++family)
    label = std::max(label, study.label({family}).size());
  const std::size_t designs =
      std::min(most_designs, bytes_for_designs / (bytes_of_a_design + 3 * label)) / variants;
  if (variants == 1) return {designs, 5, 12, 6, 20, 4};
  if (variant >= variants_explained && variant != opening) return {designs, 0, 1, 0, 1};
  // Variants with the same workload share the simulations of their curves.
  return {designs, 2, 3, 4, 5, study.work == studies.variants[opening].work ? 2U : 0U};
}

Json variant_data(const study::Study& study) {
  const study::ProjectTimeline& timeline = study.costs.timeline;
  Json data{{"label", study::spell(study.variant)},
            {"work", describe(study)},
            {"years", study.costs.datacenter.years},
            {"things", study::work_unit_of(study.jobs)},
            {"is_searched", study.searches()},
            {"size", study.size()},
            {"samples", study.uncertainty.value_or(study::Uncertainty{}).samples},
            {"baseline_label", study.label({})},
            {"timeline",
             {{"months", 12 * timeline.years_of_waiting()},
              {"speedup", timeline.bought_speedup()},
              {"growth", timeline.workload_growth}}},
            {"confidence", ""},
            {"thinning", ""},
            {"further", ""}};
  for (const char* list :
       {"columns", "designs", "pair", "profiles", "effects", "curves", "prices", "losing_shares",
        "range_ends", "contests", "grounds", "answer", "moves", "infeasible"})
    data[list] = Json::array();
  for (const char* part : {"baseline", "assumptions", "why", "odds", "inputs"}) data[part] = nullptr;
  return data;
}

Json ranking_data(const RankingView& view, const PageBudget& allowance, int jobs, study::ResultStore* store) {
  Json data = variant_data(view.study);
  data["feasible"] = view.ranking.feasible.size();
  data["notes"] = ranking_notes(view);
  data["infeasible"] = infeasible_data(view.ranking, allowance.examples);
  Report further;
  add_further_findings(view, further);
  data["further"] = trim(further.text);
  if (!view.ranking.feasible.empty()) RankingWriter(view, allowance, jobs, store).write(data);
  return data;
}

Json comparison_data(const study::Comparison& comparison, std::size_t before, std::size_t after) {
  return {{"before", before},
          {"after", after},
          {"ratio", comparison.ratio},
          {"worth", comparison.worth},
          {"sentence", why_sentence(comparison)},
          {"limits", {describe(comparison.was), describe(comparison.is)}},
          {"causes", json_of(causes_list(comparison))}};
}

Json odds_data(const study::RankedDesign& before, const study::RankedDesign& after,
               const study::Comparison& comparison, const study::SampledRatio& lead) {
  return {{"chance", lead.chance},
          {"is_uncertain", study::is_within_uncertainty(before.result.score, after.result.score,
                                                        comparison.worth, lead.chance)}};
}

Json inputs_data(std::size_t of, std::size_t against, double estimate,
                 std::span<const study::Sensitivity> sensitivities) {
  return {{"design", of},
          {"against", against},
          {"estimate", estimate},
          {"rows", json_of(sensitivity_list(in_words(sensitivities), ""))}};
}

Json assumptions_data(const study::Datacenter& site) {
  return {{"electricity", (site.electricity * (Watts{1000} * one_hour)).value},
          {"lives", lives_around(site.years)}};
}

}  // namespace tcosim::app
