#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tcosim/app/text/notes.hpp"
#include "tcosim/app/text/reports.hpp"
#include "tcosim/app/text/text_table.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::app {
namespace {

/// Each key of an object with its value, and where that came from.
Report keys_report(CatalogueKind catalogue_kind, const std::string& name, const Keys& keys,
                   const Settings& settings, std::string_view scope = {}) {
  Report report{.kind = "inspect",
                .fields = {{"kind", std::string(name_of(catalogue_kind))}, {"name", name}},
                .lists = {{"keys"}},
                .csv_lists = 1};
  TextTable table({"key", "value", "source"});
  for (const Key& key : keys.all()) {
    const Setting* setting = find_setting(settings, key.path);
    const bool is_unset =
        setting == nullptr && (key.value().empty() || key.value() == "0" || key.value().starts_with("0 "));
    if (is_unset || (!key.scope.empty() && key.scope != scope) || key.path == "version" ||
        key.path == "name" || key.path == "about")
      continue;
    std::string source = setting == nullptr        ? "default"
                         : setting->source.empty() ? "given in " + setting->where.file
                                                   : setting->source;
    if (setting != nullptr && !setting->range.empty())
      source += fmt::format(" ({} to {})", setting->range[0], setting->range[1]);
    report.lists[0].rows.push_back(
        {{"key", std::string(key.path)}, {"value", key.value()}, {"source", source}});
    table.add({std::string(key.path), key.value(), source});
  }
  report.text = paragraph(fmt::format("{} {}", name_of(catalogue_kind), name)) + "\n" + table.fitted();
  return report;
}

template <class Object>
Report declared_report(CatalogueKind catalogue_kind, const SourceFile& file, Keys (*declare)(Object&)) {
  Object object;
  const Settings settings = load_into(object, file, declare);
  return keys_report(catalogue_kind, std::filesystem::path(file.name).stem().string(), declare(object),
                     settings);
}

/// A family with all that it takes from the one that it is like.
Report family_report(const workload::Family& family) {
  Report report{.kind = "inspect",
                .fields = {{"kind", "family"}, {"name", family.name}},
                .lists = {{"keys"}},
                .csv_lists = 1};
  TextTable summary({"", ""});
  std::vector<std::string_view> blocks;
  blocks.reserve(family.blocks.size());
  for (const workload::BlockKind block : family.blocks) blocks.push_back(name_of(block));
  const auto words = [](const auto& all) { return fmt::format("{}", fmt::join(all, " ")); };
  for (const auto& [name, text] : {std::pair{"types", words(family.types)},
                                   {"blocks", words(blocks)},
                                   {"features", words(family.features)},
                                   {"ignores", words(family.ignores)},
                                   {"text", family.text},
                                   {"tower", family.tower},
                                   {"projector", words(family.projector)}}) {
    report.fields.push_back({name, text});
    if (!text.empty()) summary.add({name, text});
  }
  TextTable table({"key", "default", "spellings"});
  for (const auto& [key, usual] : family.keys) {
    const std::string spellings = words(family.spellings_of(key));
    report.lists[0].rows.push_back({{"key", key}, {"default", usual}, {"spellings", spellings}});
    table.add({key, usual, spellings == key ? "" : spellings});
  }
  report.text = paragraph("family " + family.name) + "\n" + summary.fitted() + "\n" + table.fitted();
  return report;
}

/// The first comment of a file.
std::string heading_of(const SourceFile& file) {
  return file.text.starts_with("# ") ? file.text.substr(2, file.text.find('\n') - 2) : "";
}

std::string about(CatalogueKind catalogue_kind, const std::string& name) {
  if (catalogue_kind == CatalogueKind::Chip) return hardware::load_chip({name}).chip.about;
  const SourceFile file = open_source(catalogue_kind, {name});
  if (catalogue_kind != CatalogueKind::Model || !heading_of(file).empty()) return heading_of(file);
  const workload::Job job = workload::load_job({{"model", name}}, {});
  const workload::Transformer& shape = *job.model.transformer;
  return fmt::format(
      "{} billion parameters in {} layers",
      readable(workload::build_graph(shape, workload::counting_pass(shape)).parameters() / 1e9),
      shape.layers());
}

}  // namespace

Report inspect_report(const hardware::ChipDescription& description) {
  hardware::Chip chip = description.chip;
  Report report = keys_report(CatalogueKind::Chip, chip.name, hardware::chip_keys(chip), description.settings,
                              name_of(chip.compute.core.style()));
  Row peaks;
  std::vector<std::string> shown;
  for (const ElementType type : values_of<ElementType>()) {
    if (!chip.compute.core.matrix.supports(type)) continue;
    peaks.push_back({std::string(name_of(type)), 2 * chip.compute.peak_macs(type)});
    shown.push_back(fmt::format("{} {}", name_of(type), readable(2 * chip.compute.peak_macs(type) / 1e12)));
  }
  report.fields.push_back({"peak_ops_per_s", peaks});
  if (!shown.empty())
    report.text += "\n" + paragraph(fmt::format("Peak TFLOP/s (TOP/s for integers) of the matrix units: {}",
                                                fmt::join(shown, ", ")));
  report.notes = description.assumptions;
  if (description.area_anchor || description.tdp_anchor || description.price_anchor)
    report.notes.emplace_back(
        "Area, TDP and price are as stated for the chip before any change; `tcosim cost` shows them after "
        "it.");
  return report;
}

Report inspect_report(const study::StudySet& studies) {
  const study::Study& study = studies.variants[0];
  Report report{.kind = "inspect", .lists = {{"designs"}}, .csv_lists = 1, .notes = study_notes(study)};
  report.fields = {{"kind", "study"}, {"name", study.name}, {"workload", describe(study)}};
  TextTable table({"design", ">count", "varies"});
  for (const study::DesignFamily& family : study.families) {
    const std::string varies = describe(family.space);
    report.lists[0].rows.push_back(
        {{"design", family.name}, count_field("count", family.space.size()), {"varies", varies}});
    table.add({family.name, with_commas(family.space.size()), varies});
  }
  report.text = paragraph(fmt::format("study {}: {}", study.name, describe(study))) + "\n" + table.fitted();
  report.fields.push_back(count_field("variants", studies.variants.size()));
  if (!studies.space.axes.empty())
    report.text += paragraph(fmt::format(
        "Each is ranked in {}: {}", counted(studies.variants.size(), "variant"), describe(studies.space)));
  if (study.searches())
    report.text += fmt::format("A search simulates {} of them.\n", with_commas(study.effort()));
  return report;
}

Report inspect_report(const engine::Software& software) {
  Report report{.kind = "inspect",
                .fields = {{"kind", "software"}, {"name", software.name}},
                .lists = {{"rules"}},
                .csv_lists = 1};
  TextTable table({"for", "name", "needs", "constants"});
  const auto spelt = [](const Settings& settings, std::string_view between = ",") {
    std::vector<std::string> parts;
    for (const Setting& setting : settings)
      if (setting.path != "name") parts.push_back(setting.path + "=" + setting.text);
    return fmt::format("{}", fmt::join(parts, between));
  };
  const auto add = [&](const engine::Rule& rule, const std::string& operation) {
    const std::string place = fmt::format("{}:{}", rule.where.file, rule.where.line);
    report.lists[0].rows.push_back({{"for", operation},
                                    {"name", rule.name},
                                    {"needs", spelt(rule.needs)},
                                    {"constants", spelt(rule.settings)},
                                    {"file", place}});
    table.add({operation, rule.name, spelt(rule.needs, ", "), spelt(rule.settings, ", ")});
  };
  for (const engine::Routine& routine : software.routines) add(routine, routine.operation);
  for (const engine::CollectiveMethod& method : software.collectives) add(method, "collectives");
  for (const engine::ServerRule& rule : software.servers) add(rule, "serving");
  report.text = paragraph("software " + software.name) + "\n" + table.fitted();
  return report;
}

Report inspect_report(const kernel::Signature& signature, const std::string& listing) {
  const auto names = [&](kernel::SymbolKind kind) {
    return fmt::format("{}", fmt::join(signature.symbol_names(kind), ","));
  };
  return {.kind = "inspect",
          .fields = {{"kind", "kernel"},
                     {"name", signature.name},
                     {"sizes", names(kernel::SymbolKind::Size)},
                     {"knobs", names(kernel::SymbolKind::Knob)},
                     {"text", listing}},
          .text = listing};
}

Report inspect_report(CatalogueKind catalogue_kind, const SourceFile& file) {
  if (catalogue_kind == CatalogueKind::Family) return family_report(workload::parse_family(file));
  if (catalogue_kind == CatalogueKind::Process)
    return declared_report(catalogue_kind, file, hardware::process_keys);
  if (catalogue_kind == CatalogueKind::Setup) return declared_report(catalogue_kind, file, study::setup_keys);
  if (catalogue_kind == CatalogueKind::Memory)
    return declared_report(catalogue_kind, file, hardware::memory_keys);
  if (catalogue_kind == CatalogueKind::Technology)
    return declared_report(catalogue_kind, file, hardware::technology_keys);
  study::Datacenter site = study::parse_datacenter(file);
  return keys_report(catalogue_kind, std::filesystem::path(file.name).stem().string(),
                     study::datacenter_keys(site), site.settings);
}

Report catalogue_report(std::optional<CatalogueKind> only) {
  Report report{.kind = "list", .lists = {{"entries"}}, .csv_lists = 1};
  TextTable table({"kind", "name", "about"});
  for (const CatalogueKind catalogue_kind : values_of<CatalogueKind>()) {
    if (only.value_or(catalogue_kind) != catalogue_kind) continue;
    for (const std::string& name : catalogue_names(catalogue_kind)) {
      const std::string kind(name_of(catalogue_kind));
      const std::string line = about(catalogue_kind, name);
      report.lists[0].rows.push_back({{"kind", kind}, {"name", name}, {"about", line}});
      table.add({kind, name, line});
    }
  }
  report.text = table.fitted();
  return report;
}

}  // namespace tcosim::app
