#include "tcosim/app/cli/subject.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/hardware/chip/scalesim_config.hpp"
#include "tcosim/hardware/chip/technology.hpp"
#include "tcosim/kernel/triton/import.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/study/tco/datacenter.hpp"
#include "tcosim/workload/import/any_model.hpp"

namespace tcosim::app {
namespace {

template <class Object>
std::ptrdiff_t known_keys(const Node& root, Keys (*declare)(Object&)) {
  Object object;
  const Keys keys = declare(object);
  const auto group = [](std::string_view path) { return lower_case(path.substr(0, path.find('.'))); };
  return std::ranges::count_if(root.map(), [&](const Node& entry) {
    return std::ranges::any_of(keys.all(),
                               [&](const Key& key) { return group(key.path) == group(entry.key); });
  });
}

CatalogueKind kind_by_keys(const Node& root) {
  if (root.find("designs") != nullptr || root.find("workloads") != nullptr) return CatalogueKind::Study;
  if (root.find("routines") != nullptr || root.find("collectives") != nullptr ||
      root.find("include") != nullptr || root.find("server") != nullptr)
    return CatalogueKind::Software;
  if (root.find("like") != nullptr || root.find("blocks") != nullptr || root.find("text") != nullptr)
    return CatalogueKind::Family;
  if (root.find("model_type") != nullptr || root.find("operators") != nullptr) return CatalogueKind::Model;
  if (const Node* base = root.find("base");
      base != nullptr && in_catalogue(CatalogueKind::Datacenter, base->text))
    return CatalogueKind::Datacenter;
  if (root.find("constants_from") != nullptr) return CatalogueKind::Chip;

  EnumArray<CatalogueKind, std::ptrdiff_t> matches;
  matches[CatalogueKind::Chip] = known_keys(root, hardware::chip_keys);
  matches[CatalogueKind::Datacenter] = known_keys(root, study::datacenter_keys);
  if (root.find("base") != nullptr) return matches.largest();
  matches[CatalogueKind::Process] = known_keys(root, hardware::process_keys);
  matches[CatalogueKind::Memory] = known_keys(root, hardware::memory_keys);
  matches[CatalogueKind::Technology] = known_keys(root, hardware::technology_keys);
  matches[CatalogueKind::Setup] = known_keys(root, study::setup_keys);
  // A process has the key `software` too, but many others beside it.
  if (root.find("software") != nullptr && matches[CatalogueKind::Process] == 1) return CatalogueKind::Setup;
  return matches.largest();
}

}  // namespace

Subject identify(const std::string& name) {
  std::vector<std::string> known;
  for (const CatalogueKind catalogue_kind : values_of<CatalogueKind>()) {
    if (in_catalogue(catalogue_kind, name)) return {catalogue_kind, open_source(catalogue_kind, {name})};
    std::ranges::copy(catalogue_names(catalogue_kind), std::back_inserter(known));
  }
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored))
    throw InputError({}, fmt::format("'{}' is neither in the catalogue nor a file", name),
                     suggest(name, known));
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  if (workload::names_a_model(name)) return {CatalogueKind::Model};
  const SourceFile file = read_file(name);
  if (kernel::is_triton_ir(file)) return {CatalogueKind::Kernel, file};
  if (hardware::is_scalesim_config(file)) return {CatalogueKind::Chip, file};
  return {extension == ".tile" || extension == ".lowered" ? CatalogueKind::Kernel
                                                          : kind_by_keys(parse_yaml(file)),
          file};
}

}  // namespace tcosim::app
