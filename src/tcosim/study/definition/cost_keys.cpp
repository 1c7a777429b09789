#include "tcosim/study/definition/cost_keys.hpp"

#include <fmt/format.h>

#include "tcosim/study/definition/space.hpp"
#include "tcosim/support/base/thousands.hpp"

namespace tcosim::study {
namespace {

/// An amount of work or a rate, as in "2e12 tokens" and "40 requests/s".
struct Amount {
  double count;
  bool names_things = false;
  bool is_rate = false;
};

Amount read_amount(const std::string& text, const Location& where, std::span<const workload::Job> jobs) {
  const std::string plain = lower_case(text);
  const std::string things = work_unit_of(jobs);
  std::vector<std::pair<std::string, double>> units{{things, 1}};
  if (jobs.size() == 1 && jobs[0].workload.kind() == workload::TaskKind::Serve)
    units.emplace_back("requests", workload::mean_lengths(jobs[0]).output_tokens);
  for (std::size_t plurals = units.size(), i = 0; i < plurals; ++i)
    units.emplace_back(
        units[i].first == "mixes" ? "mix" : units[i].first.substr(0, units[i].first.size() - 1),
        units[i].second);
  const std::string help = fmt::format("write it like '1e6 {0}/s', '5e9 {0}/day' or '2e12 {0}'", things);
  for (const auto& [name, size] : units) {
    const std::size_t start = plain.find(name);
    if (start == std::string::npos) continue;
    refuse_ambiguous_point(plain.substr(0, start), where);
    const double count = parse_number(trim(plain.substr(0, start)), where) * size;
    const std::string rest(trim(std::string_view(plain).substr(start + name.size())));
    if (rest.empty()) return {count, true};
    if (!rest.starts_with('/')) throw InputError(where, fmt::format("cannot read '{}'", text), help);
    return {count / parse_quantity("1 " + rest.substr(1), "s", where), true, true};
  }
  if (plain.find_first_not_of("0123456789.,_e+- ") != std::string::npos)
    throw InputError(where, fmt::format("this study counts {}, so '{}' has no meaning here", things, text),
                     help);
  refuse_ambiguous_point(plain, where);
  return {parse_number(plain, where)};
}

/// Rewrites a demand such as "40 requests/s", and its range, as plain numbers in the study's unit of work.
void make_plain(Setting& setting, std::span<const workload::Job> jobs) {
  const auto convert = [&](std::string& text) {
    const Amount amount = read_amount(text, setting.where, jobs);
    if (setting.path == "demand") {
      if (!amount.names_things)
        throw InputError(setting.where, fmt::format("'{}' could be a rate or a fixed amount of work", text),
                         fmt::format("write '{0} {1}/s' or '{0} {1}'", text, work_unit_of(jobs)));
      setting.path = amount.is_rate ? "demand.rate" : "demand.work";
    }
    if (amount.names_things && amount.is_rate != (setting.path == "demand.rate"))
      throw InputError(setting.where, fmt::format("'{}' is {}a rate", text, amount.is_rate ? "" : "not "),
                       fmt::format("give it as '{}'", amount.is_rate ? "rate" : "work"));
    if (amount.names_things) text = fmt::format("{}", amount.count);
  };
  convert(setting.text);
  for (std::string& end : setting.range) convert(end);
}

void refuse_if(bool is_wrong, const Settings& settings, std::string_view path, std::string_view cause,
               std::string_view help) {
  if (const Setting* setting = find_setting(settings, path); setting != nullptr && is_wrong)
    throw InputError(setting->key_where, cause, help);
}

void check_demand(const Demand& demand, const Datacenter& datacenter) {
  const Settings& given = demand.settings;
  refuse_if(demand.rate.has_value(), given, "demand.work",
            "a demand is a 'rate' or a fixed amount of 'work', not both", "keep one");
  refuse_if(!demand.rate, given, "demand.peak", "only a 'rate' has a peak", "add one, or remove 'peak'");
  refuse_if(!demand.work, given, "demand.deadline", "only 'work' has a deadline",
            "add it, or remove 'deadline'");
  refuse_if(demand.deadline > datacenter.life(), given, "demand.deadline",
            fmt::format("the deadline lies past the chips' life of {:g} years", datacenter.years),
            "shorten it, or raise the datacenter's 'years'");
}

void check_timeline(const ProjectTimeline& timeline) {
  const Settings& given = timeline.settings;
  const auto lacks = [&](std::string_view path) { return find_setting(given, path) == nullptr; };
  for (const char* path : {"respin.delay", "respin.price"})
    refuse_if(lacks("respin.chance"), given, path, "a respin needs a chance", "add 'respin.chance: 0.3'");
  refuse_if(lacks("lead_time") && lacks("respin.chance"), given, "bought_gain",
            "bought chips gain only while new designs are awaited", "add 'lead_time: 2 years'");
}

}  // namespace

CostAssumptions read_cost_assumptions(const Node& root, const InputPath& folder,
                                      std::span<const workload::Job> jobs, const Settings& variant) {
  CostAssumptions costs;
  Settings datacenter;
  if (const Node* entry = root.find("datacenter"))
    datacenter = entry->is_map()
                     ? flatten(*entry, folder)
                     : Settings{{"base", entry->scalar(), entry->key_where, entry->where, folder}};
  Settings changes = variant;
  for (Setting& change : changes)
    if (change.path == "datacenter") change.path = "datacenter.base";
  change_settings(datacenter, changes, "datacenter.");
  costs.datacenter = make_datacenter(datacenter);

  if (const Node* timeline = root.find("timeline")) costs.timeline.settings = flatten(*timeline);
  change_settings(costs.timeline.settings, variant, "timeline.");
  project_timeline_keys(costs.timeline).assign(costs.timeline.settings);
  check_timeline(costs.timeline);

  Node stated{Node::Kind::Map};
  for (const char* key : {"demand", "power_budget"})
    if (const Node* entry = root.find(key)) stated.children.push_back(*entry);
  Demand& demand = costs.demand;
  if (const Node* entry = root.find("demand"); entry != nullptr && entry->is_map() && entry->children.empty())
    throw InputError(entry->where, "'demand' is empty", "give a 'rate', or an amount of 'work'");
  demand.settings = flatten(stated);
  std::erase_if(changes, [](const Setting& change) {
    return !change.path.starts_with("demand") && change.path != "power_budget";
  });
  change_settings(demand.settings, changes, "");
  for (Setting& setting : demand.settings)
    if (setting.path == "demand" || setting.path == "demand.rate" || setting.path == "demand.work")
      make_plain(setting, jobs);
  demand_keys(demand).assign(demand.settings);
  check_demand(demand, costs.datacenter);
  return costs;
}

std::string work_unit_of(std::span<const workload::Job> jobs) {
  if (jobs.size() > 1) return "mixes";
  const workload::Transformer* shape = jobs[0].model.transformer.get();
  if (shape != nullptr && shape->denoiser) return shape->denoiser->makes_clips ? "clips" : "images";
  const bool has_tokens =
      jobs[0].workload.kind() != workload::TaskKind::Infer && shape != nullptr && !shape->image;
  return has_tokens ? "tokens" : "samples";
}

}  // namespace tcosim::study
