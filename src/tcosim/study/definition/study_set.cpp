#include "tcosim/study/definition/study_set.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/support/base/packet.hpp"
#include "tcosim/workload/traces/trace.hpp"

namespace tcosim::study {
namespace {

constexpr std::size_t workload_limit = 64;
constexpr std::int64_t confirm_limit = 100;
/// The limit on Monte Carlo samples times designs; about ten minutes on one core.
constexpr double sample_limit = 1e9;

const std::vector<Node>& entries(const Node& root, std::string_view key) {
  const Node& list = root.at(key);
  if (list.list().empty()) throw InputError(list.where, fmt::format("'{}' is empty", key));
  return list.children;
}

/// The first component of a dotted path.
std::string_view group_of(std::string_view path) { return path.substr(0, path.find('.')); }

bool is_of_the_work(std::string_view path) {
  return group_of(path) == "workload" || group_of(path) == "workloads";
}

bool is_of_a_variant(std::string_view path) {
  constexpr auto groups =
      std::to_array<std::string_view>({"datacenter", "timeline", "demand", "power_budget"});
  return is_of_the_work(path) || std::ranges::count(groups, group_of(path)) > 0;
}

void read_constraints(const Node& owner, Constraints& constraints) {
  if (const Node* entry = owner.find("constraints")) constraint_keys(constraints).assign(flatten(*entry));
}

/// Whether the test holds for any design of a family that differs from its first in at most one key.
bool any_design(const DesignFamily& family, bool (*test)(const hardware::CommercialTerms&)) {
  const KeySpace& space = family.space;
  for (std::size_t axis = 0; axis < space.axes.size(); ++axis) {
    // A range's values all differ, so trying two of them is enough.
    const std::size_t values =
        std::min(space.axes[axis].size, std::max<std::size_t>(space.axes[axis].listed.size(), 2));
    for (std::size_t position = 0; position < values; ++position) {
      try {
        if (test(family.chip.with(space.values(position * space.stride(axis))).chip.commercial)) return true;
      } catch (const InputError&) {
        continue;  // The sweep lists this design as infeasible.
      }
    }
  }
  return false;
}

/// If any design of a family loses its base chip's shipped software or public rent, all do. Else the design
/// that happens to equal the base chip would win or lose by that alone.
void put_on_equal_terms(DesignFamily& family, const Location& where) {
  using Terms = hardware::CommercialTerms;
  if (family.chip.chip.commercial.maturity.shipped &&
      any_design(family, [](const Terms& terms) { return !terms.maturity.shipped; }))
    family.chip = family.chip.with({{"maturity.shipped", "0", where, where}});
  if (family.chip.chip.commercial.owner_volume &&
      any_design(family, [](const Terms& terms) { return terms.payment() == hardware::Payment::Built; }))
    family.chip = family.chip.as_built();
}

DesignFamily read_family(const Node& entry, const InputPath& folder, const Constraints& constraints) {
  // A bare name means the chip unchanged.
  if (entry.kind == Node::Kind::Scalar) {
    const hardware::ChipDescription chip = hardware::load_chip({entry.text, entry.where, folder});
    return {chip.chip.name, chip, {}, constraints};
  }
  entry.allow_only({"chip", "name", "set", "vary", "constraints"});
  const Node& chip = entry.at("chip");
  Settings changes = entry.find("set") != nullptr ? flatten(entry.at("set"), folder) : Settings{};
  DesignFamily family{.chip = hardware::load_chip({chip.scalar(), chip.where, folder}).with(changes),
                      .constraints = constraints};
  read_constraints(entry, family.constraints);
  family.name = family.chip.chip.name;
  for (const Setting& change : changes)
    if (change.path != "name") family.name += fmt::format(" {}={}", change.path, change.text);
  if (const Node* name = entry.find("name")) family.name = family.chip.chip.name = name->scalar();
  if (const Node* vary = entry.find("vary")) {
    hardware::Chip copy = family.chip.chip;
    const Keys keys = hardware::chip_keys(copy);
    family.space = read_space(*vary, folder, [&](const Setting& setting) {
      if (is_of_a_variant(setting.path))
        throw InputError(setting.key_where, fmt::format("'{}' is no key of a chip", setting.path),
                         "put it under a 'vary' at the study's top level; each value is then ranked apart");
      return &keys.find(setting);
    });
  }
  std::ranges::copy(family.space.values(0), std::back_inserter(changes));
  refuse_repeats(changes);
  // Throws on errors that only a combination of keys shows, such as both a price and a volume, or a key of
  // the other core style.
  family.chip.with(changes);
  put_on_equal_terms(family, entry.where);
  return family;
}

void read_families(const Node& root, const InputPath& folder, Study& study) {
  Constraints constraints;
  read_constraints(root, constraints);
  std::set<std::pair<std::string, std::vector<std::string>>> labels;
  double designs = 0;
  for (const Node& entry : entries(root, "designs")) {
    const DesignFamily& family = study.families.emplace_back(read_family(entry, folder, constraints));
    designs += family.space.size();
    if (designs > KeySpace::limit)
      throw InputError(entry.where, fmt::format("the study has over {:g} designs", KeySpace::limit));
    std::vector<std::string> varied;
    varied.reserve(family.space.axes.size());
    for (const KeyAxis& axis : family.space.axes) varied.push_back(axis.name());
    if (!labels.emplace(family.name, varied).second)
      throw InputError(entry.where, fmt::format("two designs are called '{}'", family.name),
                       "give each a 'name' of its own");
  }
}

/// The prefix `workloads.NAME.` that addresses each workload's keys.
std::vector<std::string> workload_prefixes(const Node& root) {
  std::vector<std::string> prefixes;
  for (const Node& entry : entries(root, "workloads")) {
    const Node* name = entry.find("name") != nullptr ? entry.find("name") : entry.find("model");
    prefixes.push_back(fmt::format("workloads.{}.", name == nullptr ? "" : lower_case(name->scalar())));
  }
  return prefixes;
}

KeySpace read_variants(const Node& root, const InputPath& folder) {
  const Node* vary = root.find("vary");
  if (vary == nullptr) return {};
  CostAssumptions costs;
  workload::Workload workload;
  const Keys of_datacenter = datacenter_keys(costs.datacenter);
  const Keys of_timeline = project_timeline_keys(costs.timeline);
  const Keys of_demand = demand_keys(costs.demand);
  const Keys of_workload = workload::workload_keys(workload);
  std::vector<std::pair<std::string, const Keys*>> groups{
      {"datacenter.", &of_datacenter}, {"timeline.", &of_timeline}, {"workload.", &of_workload}};
  const std::vector<std::string> prefixes = workload_prefixes(root);
  for (const std::string& prefix : prefixes) groups.emplace_back(prefix, &of_workload);
  // Longest prefix first, because one workload's name may start with another's.
  std::ranges::sort(groups, std::greater{}, [](const auto& group) { return group.first.size(); });
  groups.emplace_back("", &of_demand);

  KeySpace space = read_space(*vary, folder, [&](const Setting& setting) -> const Key* {
    const std::string& path = setting.path;
    const auto& [prefix, keys] =
        *std::ranges::find_if(groups, [&](const auto& group) { return path.starts_with(group.first); });
    if (!is_of_a_variant(path) || (prefix.empty() && is_of_the_work(path)))
      throw InputError(setting.key_where, fmt::format("'{}' cannot be varied here", path),
                       fmt::format("a chip's keys go under a design's 'vary'. Here, start with datacenter., "
                                   "timeline., demand., workload. or {}",
                                   fmt::join(prefixes, " or ")));
    // These keys are read in more forms, such as "3 years", than their `Key` can check.
    if (path.ends_with("years") || path == "demand.rate" || path == "demand.work") return nullptr;
    const auto key = std::ranges::find(keys->all(), path.substr(prefix.size()), &Key::path);
    return key == keys->all().end() ? nullptr : &*key;
  });
  if (space.size() > variant_limit)
    throw InputError(
        vary->where,
        fmt::format("this makes {} variants, over the limit of {}", with_commas(space.size()), variant_limit),
        "each is ranked apart, so vary fewer keys here");
  return space;
}

void read_jobs(const Node& root, const InputPath& folder, workload::TraceCache& traces, Study& study) {
  const auto recorder = std::make_shared<DependencyRecorder>(folder.recorder);
  const Node* shares = root.find("share_chips");
  study.shares_chips = shares != nullptr && parse_flag(setting_of(*shares));
  const std::vector<std::string> prefixes = workload_prefixes(root);
  Packet work;
  work.put(study.shares_chips);
  std::set<std::string> names;
  for (const Node& entry : entries(root, "workloads")) {
    if (study.jobs.size() == workload_limit)
      throw InputError(entry.where, fmt::format("a mix has at most {} workloads", workload_limit));
    Settings settings = flatten(entry, folder, {"formats"});
    change_settings(settings, study.variant, "workload.");
    change_settings(settings, study.variant, prefixes[study.jobs.size()]);
    for (Setting& setting : settings) setting.folder.recorder = recorder;
    const workload::Workload& workload =
        study.jobs.emplace_back(workload::load_job(settings, entry.where, &traces)).workload;
    std::ranges::sort(settings, {}, &Setting::path);
    work.put(settings.size());
    for (const Setting& setting : settings) work.put_all(setting.path, setting.text);
    if (!names.insert(workload.name).second)
      throw InputError(entry.where, fmt::format("two workloads are called '{}'", workload.name),
                       "give each a 'name' of its own");
    const std::int64_t chips = workload.pins.chips.value_or(workload.pins.min_chips());
    if (study.shares_chips && (workload.kind() != workload::TaskKind::Infer || workload.batch || chips > 1))
      throw InputError(entry.where,
                       "models that share a chip have the task 'infer', on one chip, and no 'batch'",
                       "their batches follow from their weights");
  }
  for (const std::filesystem::path& path : recorder->paths()) work.put(Digest::of_file(path));
  study.work = Digest::of(work.bytes());
}

/// A fleet has as many replicas as its demand needs, so each is fully loaded. A trace with no `rate` then
/// gives only the shape of the traffic, not its rate.
void load_replicas_fully(Study& study) {
  for (workload::Job& job : study.jobs) {
    if (job.trace.empty() || job.workload.serving().rate || job.workload.serving().concurrency) continue;
    const Demand& demand = study.costs.demand;
    const double share = study.jobs.size() > 1 ? job.workload.weight : 1;
    // A fleet sized for fixed work or for a power budget is assumed to be large.
    job.fleet_rate = demand.rate
                         ? *demand.rate * demand.peak * share / workload::mean_lengths(job).output_tokens
                         : HUGE_VAL;
    job.assumptions.emplace_back(
        job.trace.back().arrival.value > 0
            ? "In a fleet the trace gives the requests' lengths and bursts, not their rate: it is sped up "
              "and dealt to replicas that each take as much as their targets allow."
            : "In a fleet the trace's requests arrive at random instead, and each replica takes as many as "
              "its targets allow.");
    Packet work;
    work.put_all(study.work, *job.fleet_rate);
    study.work = Digest::of(work.bytes());
  }
}

void read_uncertainty(const Node& entry, std::size_t variants, Study& study) {
  Uncertainty uncertainty;
  const Keys keys = uncertainty_keys(uncertainty);
  if (entry.kind == Node::Kind::Scalar) {
    if (entry.text.find_first_of("0123456789") == 0) {
      keys.assign({{"samples", entry.text, entry.key_where, entry.where}});
    } else if (!parse_flag(setting_of(entry))) {
      return;
    }
  } else if (entry.kind != Node::Kind::Null) {
    keys.assign(flatten(entry));
  }
  if (static_cast<double>(uncertainty.samples) * study.effort() * variants > sample_limit)
    throw InputError(entry.where,
                     fmt::format("samples times designs come to over {}", with_commas(sample_limit)),
                     "take fewer samples");
  study.uncertainty = uncertainty;
}

void read_search(const Node& entry, Study& study) {
  const Keys keys = search_keys(study.search.emplace());
  const Settings settings = entry.kind == Node::Kind::Scalar
                                ? Settings{{"budget", entry.text, entry.key_where, entry.where}}
                            : entry.kind == Node::Kind::Null ? Settings{}
                                                             : flatten(entry);
  keys.assign(settings);
  keys.check_required(settings, entry.key_where);
}

/// Reads the parts of a study that all its variants share.
Study read_common(const Node& root, const SourceFile& file, std::size_t variants) {
  Study study{root.find("name") != nullptr ? root.at("name").scalar()
                                           : std::filesystem::path(file.name).stem().string()};
  read_families(root, file.folder, study);
  if (const Node* search = root.find("search")) read_search(*search, study);
  if (const double count = static_cast<double>(study.effort()) * variants; count > design_limit)
    throw InputError(
        root.at(study.searches() ? "search" : "designs").key_where,
        fmt::format("the study has {} designs to evaluate{}, over the limit of {}", with_commas(count),
                    variants > 1 ? " in all its variants" : "", with_commas(design_limit)),
        study.searches()
            ? "lower the budget of 'search:'"
            : "add 'search: {budget: 1000}' to look for the best among them, or take larger steps");
  if (const Node* uncertainty = root.find("uncertainty")) read_uncertainty(*uncertainty, variants, study);
  if (const Node* confirm = root.find("confirm"))
    study.confirm = parse_count(setting_of(*confirm), 0, confirm_limit);
  return study;
}

}  // namespace

StudySet parse_study_set(SourceFile file) {
  const auto recorder = file.folder.recorder = std::make_shared<DependencyRecorder>(file.folder.recorder);
  const Node root = parse_yaml(file);
  std::vector<std::string> known;
  std::ranges::transform(study_entries, std::back_inserter(known),
                         [](const auto& entry) { return std::string(entry.first); });
  root.allow_only(known);
  if (const Node* version = root.find("version")) parse_count(setting_of(*version), 1, 1);
  entries(root, "workloads");
  StudySet studies{.file = file, .space = read_variants(root, file.folder)};
  studies.variants.assign(studies.space.size(), read_common(root, file, studies.space.size()));

  // A model can be slow to load, so variants with the same workload settings copy the first one's jobs.
  std::map<std::string, const Study*> with_work;
  workload::TraceCache traces;
  for (std::size_t number = 0; number < studies.variants.size(); ++number) {
    Study& study = studies.variants[number];
    Settings work = study.variant = studies.space.values(number);
    std::erase_if(work, [](const Setting& setting) { return !is_of_the_work(setting.path); });
    const Study& like = *with_work.try_emplace(spell(work), &study).first->second;
    try {
      if (&like == &study) {
        read_jobs(root, file.folder, traces, study);
      } else {
        std::tie(study.jobs, study.shares_chips, study.work) =
            std::tie(like.jobs, like.shares_chips, like.work);
      }
      study.costs = read_cost_assumptions(root, file.folder, study.jobs, study.variant);
    } catch (const InputError& error) {
      throw error.with(study.variant.empty() ? ""
                                             : fmt::format(" (in the variant {})", spell(study.variant)));
    }
  }
  for (Study& study : studies.variants)
    if (study.costs.demand.sizes_a_fleet()) load_replicas_fully(study);
  studies.files = recorder->paths();
  return studies;
}

}  // namespace tcosim::study
