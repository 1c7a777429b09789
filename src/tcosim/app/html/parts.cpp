#include "tcosim/app/html/parts.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/study/whatif/profile.hpp"
#include "tcosim/study/whatif/spending.hpp"

namespace tcosim::app {
namespace {

constexpr std::size_t most_operators = 40;
constexpr std::size_t most_pools = 6;

Json point_data(const study::Profile::Point& point) {
  return {{"ms", point.latency.value * 1e3}, {"perf", point.perf}, {"batch", point.batch}};
}

Json curve_data(const study::Profile::Curve& curve) {
  Json points = Json::array();
  for (const study::Profile::Point& point : curve.points) points.push_back(point_data(point));
  return {{"measure", curve.measure},
          {"target_ms", curve.target.value_or(Seconds{}).value * 1e3},
          {"chosen", point_data(curve.chosen)},
          {"points", points}};
}

/// A fleet's size can follow the life, since software matures and work without a deadline spreads over it.
Json fleets_data(study::TcoModel& tco_model, std::span<const double> lives) {
  double& years = tco_model.datacenter().years;
  const double stated = years;
  Json fleets = Json::array();
  for (const double life : lives) {
    years = life;
    const study::Score score = tco_model.evaluate();
    fleets.push_back(Json{score.fleet.replicas, score.fleet.chips, score.fleet.power.value / 1e6, score.chips,
                          score.system_tdp.value});
  }
  years = stated;
  return fleets;
}

}  // namespace

std::vector<double> lives_around(double years) {
  const std::set<double> lives{1, 2, 3, 4, 5, 6, 8, 10, years};
  return {lives.begin(), lives.end()};
}

Json legend_data() {
  Json lines = Json::array();
  const auto add = [&](auto line) {
    lines.push_back({{"name", name_of(line)}, {"group", name_of(study::group_of(line))}});
  };
  std::ranges::for_each(values_of<study::CapexLine>(), add);
  std::ranges::for_each(values_of<study::OpexLine>(), add);
  std::vector<std::string> blocks;
  for (const hardware::Block block : values_of<hardware::Block>()) blocks.emplace_back(describe(block));
  blocks.emplace_back("blank, to lengthen the edge");
  return {{"lines", lines},
          {"groups", all_names<study::CostGroup>()},
          {"blocks", blocks},
          {"drains", all_names<engine::PowerComponent>()},
          {"bounds", all_names<engine::Bottleneck>()}};
}

Json terms_data(study::TcoModel& tco_model, const study::Demand& demand, std::span<const double> lives) {
  Json terms = Json::array();
  for (const double years : lives) {
    const std::optional<study::CostTerms> own = study::cost_terms(tco_model, demand, years);
    terms.push_back(own ? Json{own->perf, own->millions, own->volume, own->least_volume, own->fixed, own->kwh,
                               own->nre, own->fixed_capex, own->nre_capex}
                        : Json());
  }
  return terms;
}

Json design_data(const study::RankedDesign& design, const Selection::Design& selected,
                 std::span<const double> lives) {
  const auto& [study, result, kernels] = design;
  const study::Datacenter& site = study.costs.datacenter;
  const hardware::ChipDescription chip = design.design();
  study::TcoModel tco_model(study.costs, chip, result.performances);

  const study::CostLines costs = tco_model.lines();
  Json lines = Json::array();
  for (const Dollars line : costs.capex.values) lines.push_back(line.value);
  for (const Dollars line : costs.yearly.values) lines.push_back(line.value * site.years);
  const study::BillOfMaterials& parts = tco_model.design().parts;
  const hardware::BlockModel blocks = hardware::model_blocks(chip.chip, parts.materials);
  const Area used = parts.area.resolve(chip.chip.physical.die_area);
  Json areas = Json::array();
  for (const Area area : blocks.areas.values) areas.push_back(used.value * (area / blocks.area));
  areas.push_back(std::max(0.0, (parts.least_area - used).value));
  return {{"family", study.families[result.id.family].name},
          {"ranks", {selected.place + 1, selected.rank_by_capex, selected.rank_by_power}},
          {"front", selected.is_on_front},
          {"millions", result.score.perf * site.life().value / 1e6},
          {"lines", lines},
          {"areas", areas},
          {"is_new", result.score.is_new},
          {"terms", terms_data(tco_model, study.costs.demand, lives)},
          {"fleets", study.costs.demand.sizes_a_fleet() ? fleets_data(tco_model, lives) : Json::array()}};
}

Json add_cells(std::span<const Row> rows, Json& designs) {
  std::vector<std::string> columns;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Json& cells = designs[i]["cells"];
    for (const Field& field : rows[i]) {
      const std::size_t column = std::ranges::find(columns, field.name) - columns.begin();
      if (column == columns.size()) columns.push_back(field.name);
      cells[column] = json_of(field);
    }
  }
  return columns;
}

Json profiles_data(const study::DesignProfile& design_profile, std::size_t index) {
  Json all = Json::array();
  for (const study::PoolRun& pool_run : design_profile.pool_runs) {
    if (!pool_run.is_own || all.size() == most_pools) continue;
    const study::Profile profile = study::profile_of(pool_run);
    Json operators = Json::array();
    for (const study::Profile::Share& each :
         std::span(profile.operators).first(std::min(most_operators, profile.operators.size())))
      operators.push_back({{"name", each.name},
                           {"bound", name_of(each.bottleneck)},
                           {"share", each.share},
                           {"ops_per_s", each.ops_per_second},
                           {"bytes_per_s", each.dram_bytes_per_second}});
    Json watts = Json::array();
    for (const Watts component : profile.power.values) watts.push_back(component.value);
    const std::string name = design_profile.study.jobs.size() > 1 ? pool_run.job->workload.name : "";
    const std::string pool =
        pool_run.pool.role == system::Role::Both ? "" : fmt::format("{} pool", name_of(pool_run.pool.role));
    all.push_back({{"design", index},
                   {"work", fmt::format("{}{}{}", name, name.empty() || pool.empty() ? "" : ", ", pool)},
                   {"unit", study::perf_unit(*pool_run.job)},
                   {"operators", operators},
                   {"peak_ops_per_s", profile.peak_ops_per_second},
                   {"peak_bytes_per_s", profile.peak_bandwidth.value},
                   {"watts", watts},
                   {"curve", profile.curve ? curve_data(*profile.curve) : Json()}});
  }
  return all;
}

Json effects_data(const std::string& family, const study::Effects& effects) {
  Json axes = Json::array();
  for (const auto& [name, levels] : effects.axes) {
    Json& own = axes.emplace_back(Json{{"name", name}})["levels"];
    for (const study::Effects::Level& level : levels)
      own.push_back({{"label", level.label},
                     {"feasible", level.feasible},
                     {"infeasible", level.infeasible},
                     {"best", level.best},
                     {"median", level.median}});
  }
  Json pairs = Json::array();
  for (const auto& [first, second, best] : effects.pairs) {
    Json& cells = pairs.emplace_back(Json{{"first", first}, {"second", second}})["best"];
    for (const std::optional<double> cell : best) cells.push_back(cell ? Json(*cell) : Json());
  }
  return {{"family", family}, {"axes", axes}, {"pairs", pairs}};
}

Json infeasible_data(const study::Ranking& ranking, std::size_t examples) {
  std::map<Obstacle, std::vector<const study::DesignResult*>> causes;
  for (const study::DesignResult& design : ranking.infeasible) causes[design.obstacle].push_back(&design);
  Json all = Json::array();
  for (const auto& [cause, designs] : causes) {
    Json& shown = all.emplace_back(Json{{"cause", name_of(cause)}, {"count", designs.size()}})["examples"];
    const std::size_t count = std::min(examples, designs.size());
    for (std::size_t i = 0; i < count; ++i) {
      const study::DesignResult& design = *designs[i * designs.size() / count];
      shown.push_back(Json::array({design.label, design.reason}));
    }
  }
  return all;
}

Json sources_data(std::span<const study::RankedDesign> designs) {
  std::map<std::string, std::set<std::array<std::string, 4>>> files;
  const auto add = [&](const Settings& settings) {
    for (const Setting& setting : settings) {
      if (&setting != find_setting(settings, setting.path) ||
          (setting.source.empty() && setting.range.empty()))
        continue;
      // Show only the name of a user's file, since its folder means nothing to the page's readers.
      const std::filesystem::path file = setting.where.file;
      const std::string range = setting.range.empty()
                                    ? ""
                                    : fmt::format("{}, {}", setting.is_fitted ? "fitted" : "estimate",
                                                  fmt::join(setting.range, " to "));
      files[(in_catalogue(setting.where) ? file : file.filename()).string()].insert(
          {setting.path, setting.text, range, setting.source});
    }
  };
  for (const study::RankedDesign& design : designs) {
    const hardware::ChipDescription chip = design.design();
    const auto [process, memory, far, technology] = hardware::Materials(chip.chip, *chip.material_files);
    for (const Settings* settings :
         {&chip.settings, &design.study.costs.datacenter.settings, &*process.settings, &*memory.settings,
          &*far.settings, &*technology.settings})
      add(*settings);
    for (const workload::Job& job : design.study.jobs)
      for (const auto* other : {&job.prefill_chip, &job.decode_chip})
        if (*other) add((*other)->settings);
  }
  Json all = Json::array();
  for (const auto& [file, figures] : files) all.push_back({{"file", file}, {"figures", figures}});
  return all;
}

}  // namespace tcosim::app
