#include "tcosim/app/cli/subject.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "tcosim/hardware/chip/scalesim_config.hpp"
#include "tcosim/hardware/silicon/technology.hpp"
#include "tcosim/kernel/triton/import.hpp"
#include "tcosim/study/calibration/setup.hpp"
#include "tcosim/study/tco/datacenter.hpp"
#include "tcosim/workload/import/any_model.hpp"

namespace tcosim {
namespace {

template <class Object>
std::ptrdiff_t known_keys(const Node& root, Keys (*declare)(Object&)) {
  Object object;
  const Keys keys = declare(object);
  const auto group = [](const std::string& path) { return lower_case(path.substr(0, path.find('.'))); };
  return std::ranges::count_if(root.map(), [&](const Node& entry) {
    return std::ranges::any_of(keys.all(),
                               [&](const Key& key) { return group(key.path) == group(entry.key); });
  });
}

Shelf shelf_by_keys(const Node& root) {
  if (root.find("designs") != nullptr || root.find("workloads") != nullptr) return Shelf::Study;
  if (root.find("routines") != nullptr || root.find("collectives") != nullptr ||
      root.find("include") != nullptr || root.find("server") != nullptr)
    return Shelf::Software;
  if (root.find("model_type") != nullptr || root.find("operators") != nullptr) return Shelf::Model;
  if (const Node* base = root.find("base"); base != nullptr && in_catalogue(Shelf::Datacenter, base->text))
    return Shelf::Datacenter;
  if (root.find("constants_from") != nullptr) return Shelf::Chip;
  EnumArray<Shelf, std::ptrdiff_t> matches;
  matches[Shelf::Chip] = known_keys(root, chip_keys);
  matches[Shelf::Datacenter] = known_keys(root, datacenter_keys);
  if (root.find("base") != nullptr) return matches.largest();
  matches[Shelf::Process] = known_keys(root, process_keys);
  matches[Shelf::Memory] = known_keys(root, memory_keys);
  matches[Shelf::Technology] = known_keys(root, technology_keys);
  matches[Shelf::Setup] = known_keys(root, setup_keys);
  return matches.largest();
}

}  // namespace

Subject identify(const std::string& name) {
  std::vector<std::string> known;
  for (const Shelf shelf : values_of<Shelf>()) {
    if (in_catalogue(shelf, name)) return {shelf, open_source(shelf, {name})};
    std::ranges::copy(catalogue_names(shelf), std::back_inserter(known));
  }
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored))
    throw InputError({}, fmt::format("'{}' is neither in the catalogue nor a file", name),
                     suggest(name, known));
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  if (names_a_model(name)) return {Shelf::Model};
  const SourceFile file = read_file(name);
  if (is_triton_ir(file)) return {Shelf::Kernel, file};
  if (is_scalesim_config(file)) return {Shelf::Chip, file};
  return {extension == ".tile" || extension == ".lowered" ? Shelf::Kernel : shelf_by_keys(parse_yaml(file)),
          file};
}

}  // namespace tcosim
