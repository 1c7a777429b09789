#include "tcosim/study/study.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::size_t workload_limit = 64;
constexpr std::int64_t confirm_limit = 100;
/// Draws times designs; about ten minutes on one core.
constexpr double appraisal_limit = 1e9;

[[noreturn]] void refuse_size(const Location& where) {
  throw InputError(where, fmt::format("the study has over {} designs", with_commas(design_limit)),
                   "take larger steps, or vary fewer keys");
}

Settings expand_range(const Node& range, const Key& key, Setting setting) {
  range.allow_only({"from", "to", "step"});
  if (!key.is_numeric())
    throw InputError(range.where, fmt::format("'{}' is not a number, so it has no range", key.path),
                     "list its values in [ ]");
  const auto number = [&](std::string_view name) { return key.number(setting_of(range.at(name))); };
  const double from = number("from");
  const double to = number("to");
  const double step = number("step");
  if (step <= 0) throw InputError(range.at("step").where, "'step' must be positive");
  if (to < from) throw InputError(range.at("to").where, "'to' is below 'from'", "exchange them");
  // The end counts even if rounding puts it a hair past the last step.
  const double steps = std::floor((to - from) / step + 1e-9);
  if (steps >= design_limit) refuse_size(range.where);
  Settings values;
  for (int i = 0; i <= steps; ++i) {
    setting.text = key.spell(from + i * step);
    values.push_back(setting);
  }
  return values;
}

/// Reads the keys under `vary`, which may be dotted or nested.
void read_axes(const Node& map, const std::string& prefix, const std::filesystem::path& folder,
               DesignFamily& family) {
  Chip trial = family.chip.chip;
  const Keys keys = chip_keys(trial);
  for (const Node& entry : map.map()) {
    Setting setting{.path = prefix + lower_case(trim(entry.key)),
                    .key_where = entry.key_where,
                    .where = entry.where,
                    .folder = folder};
    const bool is_range = entry.is_map() && (entry.find("from") != nullptr || entry.find("to") != nullptr ||
                                             entry.find("step") != nullptr);
    if (entry.is_map() && !is_range) {
      read_axes(entry, setting.path + ".", folder, family);
      continue;
    }
    const Key& key = keys.find(setting);
    if (!is_range && entry.children.empty())
      throw InputError(entry.where, fmt::format("'{}' needs values to take", setting.path),
                       "write [A, B] or {from: A, to: B, step: C}; one value goes under 'set'");
    Settings values = is_range ? expand_range(entry, key, setting) : Settings{};
    for (std::size_t i = 0; !is_range && i < entry.children.size(); ++i) {
      setting.text = entry.children[i].scalar();
      setting.where = entry.children[i].where;
      values.push_back(setting);
    }
    std::set<std::string> seen;
    for (const Setting& value : values) {
      key.assign(value);
      if (!seen.insert(key.value()).second)
        throw InputError(value.where, fmt::format("'{}' takes the value {} twice", value.path, value.text),
                         "keep one");
    }
    family.axes.push_back(std::move(values));
    if (family.size() > design_limit) refuse_size(entry.where);
  }
}

DesignFamily read_family(const Node& entry, const std::filesystem::path& folder) {
  // A bare name is a chip as it comes.
  if (entry.kind == Node::Kind::Scalar) {
    ChipDescription chip = load_chip({entry.text, entry.where, folder});
    return {chip.chip.name, chip};
  }
  entry.allow_only({"chip", "name", "set", "vary"});
  const Node& chip = entry.at("chip");
  Settings changes = entry.find("set") != nullptr ? flatten(entry.at("set"), folder) : Settings{};
  DesignFamily family{.chip = load_chip({chip.scalar(), chip.where, folder}).with(changes)};
  family.name = family.chip.chip.name;
  for (const Setting& change : changes)
    if (change.path != "name") family.name += fmt::format(" {}={}", change.path, change.text);
  if (const Node* name = entry.find("name")) family.name = family.chip.chip.name = name->scalar();
  if (const Node* vary = entry.find("vary")) read_axes(*vary, "", folder, family);
  for (const Settings& axis : family.axes) changes.push_back(axis.front());
  refuse_repeats(changes);
  // Faults that show only together, such as a price beside a volume, or a key of the other style.
  family.chip.with(changes);
  return family;
}

const std::vector<Node>& entries(const Node& root, std::string_view key) {
  const Node& list = root.at(key);
  if (list.list().empty()) throw InputError(list.where, fmt::format("'{}' is empty", key));
  return list.children;
}

void read_jobs(const Node& root, const std::filesystem::path& folder, Study& study) {
  const Node* shares = root.find("share_chips");
  study.shares_chips = shares != nullptr && parse_flag(setting_of(*shares));
  std::set<std::string> names;
  for (const Node& entry : entries(root, "workloads")) {
    if (study.jobs.size() == workload_limit)
      throw InputError(entry.where, fmt::format("a mix has at most {} workloads", workload_limit));
    const Workload& workload =
        study.jobs.emplace_back(load_job(flatten(entry, folder), entry.where)).workload;
    if (!names.insert(workload.name).second)
      throw InputError(entry.where, fmt::format("two workloads are called '{}'", workload.name),
                       "give each a 'name' of its own");
    const std::int64_t chips = std::max(
        {workload.chips, workload.tensor_parallel, workload.pipeline_parallel, workload.expert_parallel});
    if (study.shares_chips && (workload.task != Task::Infer || workload.batch > 0 || chips > 1))
      throw InputError(entry.where,
                       "models that share a chip have the task 'infer', on one chip, and no 'batch'",
                       "their batches follow from their weights");
  }
}

void read_families(const Node& root, const std::filesystem::path& folder, Study& study) {
  std::size_t designs = 0;
  std::set<std::pair<std::string, std::vector<std::string>>> labels;
  for (const Node& entry : entries(root, "designs")) {
    const DesignFamily& family = study.families.emplace_back(read_family(entry, folder));
    designs += family.size();
    if (designs > design_limit) refuse_size(entry.where);
    std::vector<std::string> varied;
    varied.reserve(family.axes.size());
    for (const Settings& axis : family.axes) varied.push_back(axis.front().path);
    if (!labels.emplace(family.name, varied).second)
      throw InputError(entry.where, fmt::format("two designs are called '{}'", family.name),
                       "give each a 'name' of its own");
  }
}

void read_uncertainty(const Node& entry, Study& study) {
  study.uncertainty.samples = usual_samples;
  const Keys keys = uncertainty_keys(study.uncertainty);
  if (entry.kind == Node::Kind::Scalar) {
    if (entry.text.find_first_of("0123456789") == 0) {
      keys.assign({{"samples", entry.text, entry.key_where, entry.where}});
    } else if (!parse_flag(setting_of(entry))) {
      study.uncertainty.samples = 0;
    }
  } else if (entry.kind != Node::Kind::Null) {
    keys.assign(flatten(entry));
  }
  if (static_cast<double>(study.uncertainty.samples) * study.size() > appraisal_limit)
    throw InputError(entry.where,
                     fmt::format("samples times designs come to over {}", with_commas(appraisal_limit)),
                     "take fewer samples");
}

}  // namespace

Keys uncertainty_keys(Uncertainty& uncertainty) {
  Keys keys;
  keys.add("samples", uncertainty.samples, "Draws of the uncertain inputs.").between(10, 100'000);
  keys.add("seed", uncertainty.seed, "The same seed gives the same draws.");
  return keys;
}

std::size_t Study::size() const {
  std::size_t count = 0;
  for (const DesignFamily& family : families) count += family.size();
  return count;
}

DesignId Study::id_of(std::size_t nth) const {
  DesignId id{0, nth};
  for (; id.variation >= families[id.family].size(); ++id.family) id.variation -= families[id.family].size();
  return id;
}

ChipDescription Study::design(DesignId id) const {
  const DesignFamily& family = families[id.family];
  return family.chip.with(family.variation(id.variation));
}

std::size_t DesignFamily::size() const {
  std::size_t count = 1;
  for (const Settings& axis : axes) count *= axis.size();
  return count;
}

Settings DesignFamily::variation(std::size_t n) const {
  Settings values(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0; n /= axes[axis].size())
    values[axis] = axes[axis][n % axes[axis].size()];
  return values;
}

Study parse_study(const SourceFile& file) {
  const Node root = parse_yaml(file);
  root.allow_only({"version", "name", "workloads", "share_chips", "designs", "datacenter", "timeline",
                   "demand", "power_budget", "uncertainty", "confirm"});
  if (const Node* version = root.find("version")) parse_count(setting_of(*version), 1, 1);
  Study study{root.find("name") != nullptr ? root.at("name").scalar()
                                           : std::filesystem::path(file.name).stem().string()};

  read_jobs(root, file.folder, study);
  read_families(root, file.folder, study);
  study.economy = read_economy(root, file.folder, study.jobs);
  if (const Node* uncertainty = root.find("uncertainty")) read_uncertainty(*uncertainty, study);
  if (const Node* confirm = root.find("confirm"))
    study.confirm = parse_count(setting_of(*confirm), 0, confirm_limit);
  return study;
}

}  // namespace tcosim
