#include "tcosim/app/text/schemas.hpp"

#include <fmt/format.h>

#include "tcosim/app/text/json.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/study/definition/study_set.hpp"
#include "tcosim/workload/huggingface/families.hpp"

namespace tcosim::app {
namespace {

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }
Json any_of(std::initializer_list<Json> choices) { return {{"anyOf", std::vector(choices)}}; }
Json list_of(const Json& item) { return {{"type", "array"}, {"items", item}}; }
Json one_or_more(const Json& item) { return any_of({item, list_of(item)}); }
Json scalar() { return {{"type", {"string", "number", "boolean"}}}; }
Json free_map() { return {{"type", "object"}}; }
Json map_of(const Json& properties) {
  return {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
}

Json described(const std::string& meaning, Json schema) {
  // Editors ignore any keyword beside a `$ref`.
  if (schema.contains("$ref")) schema = any_of({schema});
  schema["description"] = meaning;
  return schema;
}

Json plain_value(const Key& key) {
  if (const auto* choice = std::get_if<Key::Choice>(&key.target))
    return {{"enum", std::vector(choice->names.begin(), choice->names.end())}};
  if (const auto* entry = std::get_if<Key::Entry>(&key.target))
    return {{"type", "string"}, {"examples", catalogue_names(entry->catalogue_kind)}};
  if (std::holds_alternative<bool*>(key.target)) return {{"type", "boolean"}};
  return {{"type", {"string", "number"}}};
}

class SchemaWriter {
 public:
  SchemaWriter() {
    Json range = list_of(scalar());
    range.update({{"minItems", 2}, {"maxItems", 2}});
    definitions_["figure"] = map_of({{"value", scalar()},
                                     {"estimate", scalar()},
                                     {"fitted", scalar()},
                                     {"range", range},
                                     {"source", scalar()}});
  }

  Json write(CatalogueKind catalogue_kind) {
    Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
                {"title", fmt::format("A {} for tcosim", name_of(catalogue_kind))}};
    schema["allOf"] = Json::array({root(catalogue_kind)});
    schema["definitions"] = definitions_;
    return schema;
  }

 private:
  Json root(CatalogueKind catalogue_kind) {
    switch (catalogue_kind) {
      case CatalogueKind::Chip: return chip();
      case CatalogueKind::Study: return study();
      case CatalogueKind::Model: return network();
      case CatalogueKind::Datacenter: return datacenter();
      case CatalogueKind::Process: return keyed("process", hardware::process_keys);
      case CatalogueKind::Memory: return keyed("memory", hardware::memory_keys);
      case CatalogueKind::Technology: return keyed("technology", hardware::technology_keys);
      case CatalogueKind::Setup: return keyed("setup", study::setup_keys);
      case CatalogueKind::Family: return family();
      default: return software();
    }
  }

  Json& properties_of(const std::string& group) {
    if (!definitions_.contains(group)) definitions_[group] = map_of({{"source", scalar()}});
    return definitions_[group]["properties"];
  }

  /// Any part of a key's path may be nested, or joined by dots. `further` adds keys that `declare` lacks.
  template <class Object>
  Json keyed(const std::string& name, Keys (*declare)(Object&), const Json& further = Json::object()) {
    Object object;
    for (const Keys keys = declare(object); const Key& key : keys.all()) {
      std::vector<std::string> steps{name};
      for (const std::string& word : split(key.path, '.')) steps.push_back(steps.back() + "." + word);
      definitions_[steps.back() + "-value"] =
          described(fmt::format("{} Takes {}.", key.meaning, key.accepts()),
                    any_of({plain_value(key), reference("figure")}));
      for (std::size_t outer = 0; outer < steps.size(); ++outer)
        for (std::size_t inner = outer + 1; inner < steps.size(); ++inner)
          properties_of(steps[outer])[steps[inner].substr(steps[outer].size() + 1)] =
              reference(steps[inner] + (inner + 1 == steps.size() ? "-value" : ""));
    }
    properties_of(name).update(further);
    return reference(name);
  }

  Json chip() {
    const Json other = any_of({{{"type", "string"}, {"examples", catalogue_names(CatalogueKind::Chip)}},
                               reference("figure"),
                               reference("chip")});
    return keyed("chip", hardware::chip_keys,
                 {{"base", described("The chip to start from.", other)},
                  {"constants_from", described("A relative whose measured constants it takes.", other)}});
  }

  Json datacenter() {
    return keyed("datacenter", study::datacenter_keys,
                 {{"base", described("The datacenter to start from.", scalar())}});
  }

  Json study() {
    const Json workload = keyed("workload", workload::workload_keys);
    definitions_["workload.formats-value"]["anyOf"].push_back(list_of(scalar()));
    // Any other key sets one of the model's named axes.
    definitions_["workload"]["additionalProperties"] = {{"type", "integer"}};
    const Json limits = keyed("constraints", study::constraint_keys);
    Json design = map_of({{"chip", scalar()},
                          {"name", scalar()},
                          {"set", chip()},
                          {"vary", free_map()},
                          {"constraints", limits}});
    design["required"] = {"chip"};
    keyed("fleet", study::demand_keys);
    const Json forms{{"workloads", list_of(workload)},
                     {"designs", list_of(any_of({scalar(), design}))},
                     {"constraints", limits},
                     {"search", any_of({scalar(), keyed("search", study::search_keys)})},
                     {"vary", free_map()},
                     {"datacenter", any_of({scalar(), datacenter()})},
                     {"timeline", keyed("timeline", study::project_timeline_keys)},
                     {"demand", any_of({scalar(), reference("figure"), reference("fleet.demand")})},
                     {"power_budget", reference("fleet.power_budget-value")},
                     {"uncertainty",
                      any_of({scalar(), {{"type", "null"}}, keyed("uncertainty", study::uncertainty_keys)})}};
    Json properties;
    for (const auto& [key, meaning] : study::study_entries)
      properties[std::string(key)] = described(std::string(meaning), forms.value(std::string(key), scalar()));
    Json schema = map_of(properties);
    schema["required"] = {"workloads", "designs"};
    return schema;
  }

  Json software() {
    const Json names = one_or_more(scalar());
    const Json helper =
        map_of({{"for", scalar()}, {"when", scalar()}, {"dtype", scalar()}, {"sizes", free_map()}});
    const Json routine = keyed("routine", engine::routine_keys,
                               {{"for", scalar()},
                                {"needs", chip()},
                                {"unless", chip()},
                                {"dtypes", names},
                                {"when", scalar()},
                                {"before", one_or_more(helper)},
                                {"kernel", scalar()},
                                {"types", free_map()},
                                {"sizes", free_map()},
                                {"schedule", free_map()},
                                {"menu", one_or_more(free_map())}});
    return map_of(
        {{"version", scalar()},
         {"source", scalar()},
         {"maturity", any_of({scalar(), reference("figure")})},
         {"include", names},
         {"routines", one_or_more(routine)},
         {"collectives",
          one_or_more(keyed("collective", engine::collective_keys,
                            {{"for", names}, {"dtypes", names}, {"needs", chip()}, {"unless", chip()}}))},
         {"trainer",
          one_or_more(keyed("trainer", engine::trainer_keys, {{"needs", chip()}, {"unless", chip()}}))},
         {"server",
          one_or_more(keyed("server", engine::server_keys, {{"needs", chip()}, {"unless", chip()}}))}});
  }

  static Json family() {
    const Json names = one_or_more(scalar());
    return map_of({{"version", scalar()},
                   {"source", scalar()},
                   {"like", scalar()},
                   {"types", names},
                   {"without", names},
                   {"blocks", one_or_more({{"enum", all_names<workload::BlockKind>()}})},
                   {"features", one_or_more({{"enum", workload::family_features()}})},
                   {"keys", free_map()},
                   {"spellings", free_map()},
                   {"ignores", names},
                   {"modules", free_map()},
                   {"text", scalar()},
                   {"tower", scalar()},
                   {"projector", names}});
  }

  static Json network() {
    const Json names = one_or_more(scalar());
    const Json entry = map_of({{"name", scalar()},
                               {"kernel", scalar()},
                               {"sizes", free_map()},
                               {"inputs", names},
                               {"count", scalar()},
                               {"steps", scalar()},
                               {"dtype", scalar()},
                               {"weights", names}});
    return map_of({{"version", scalar()},
                   {"name", scalar()},
                   {"dtype", {{"enum", all_names<ElementType>()}}},
                   {"axes", free_map()},
                   {"operators", list_of(entry)}});
  }

  Json definitions_ = Json::object();
};

}  // namespace

std::vector<CatalogueKind> kinds_with_schemas() {
  std::vector<CatalogueKind> catalogue_kinds;
  std::ranges::remove_copy(values_of<CatalogueKind>(), std::back_inserter(catalogue_kinds),
                           CatalogueKind::Kernel);
  return catalogue_kinds;
}

Report schema_report(CatalogueKind catalogue_kind) {
  return file_report("schema", SchemaWriter().write(catalogue_kind).dump(1) + "\n");
}

}  // namespace tcosim::app
