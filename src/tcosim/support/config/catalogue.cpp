#include "tcosim/support/config/catalogue.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tcosim::inline support {
namespace {

constexpr EnumArray<CatalogueKind, std::string_view> folders{
    {"models/chips/", "configs/models/", "kernels/", "configs/studies/", "configs/datacenters/",
     "models/processes/", "models/memories/", "models/technology/", "models/setups/", "models/software/",
     "models/families/"}};

std::string_view stem_of(const EmbeddedFile& file) {
  const std::string_view name = file.path.substr(file.path.rfind('/') + 1);
  return name.substr(0, name.rfind('.'));
}

const EmbeddedFile* find_entry(CatalogueKind catalogue_kind, std::string_view name) {
  static const auto by_name = [] {
    EnumArray<CatalogueKind, std::map<std::string_view, const EmbeddedFile*>> all;
    for (const EmbeddedFile& file : embedded_files())
      for (const CatalogueKind kind : values_of<CatalogueKind>())
        if (file.path.starts_with(folders[kind])) all[kind].emplace(stem_of(file), &file);
    return all;
  }();
  std::string plain = lower_case(name);
  std::erase(plain, ' ');
  const auto found = by_name[catalogue_kind].find(plain);
  return found == by_name[catalogue_kind].end() ? nullptr : found->second;
}

}  // namespace

std::vector<std::string> catalogue_names(CatalogueKind catalogue_kind) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files())
    if (file.path.starts_with(folders[catalogue_kind])) names.emplace_back(stem_of(file));
  return names;
}

bool in_catalogue(CatalogueKind catalogue_kind, std::string_view name) {
  return find_entry(catalogue_kind, name) != nullptr;
}

bool in_catalogue(const Location& where) {
  return std::ranges::count(embedded_files(), where.file, &EmbeddedFile::path) > 0;
}

SourceFile open_source(CatalogueKind catalogue_kind, const Reference& reference) {
  if (const EmbeddedFile* entry = find_entry(catalogue_kind, reference.name))
    return {.name = std::string(entry->path), .text = std::string(entry->text), .embedded = true};
  const InputPath input = reference.folder / reference.name;
  const std::filesystem::path& path = input.path;
  std::error_code ignored;
  if (catalogue_kind == CatalogueKind::Model && !reference.name.empty() &&
      std::filesystem::exists(path / "config.json", ignored))
    return read_file(input / "config.json");
  if (!reference.name.empty() && std::filesystem::exists(path, ignored)) return read_file(input);
  if (reference.name.find('/') != std::string::npos && catalogue_kind != CatalogueKind::Model)
    throw InputError(reference.where, fmt::format("there is no file '{}'", path.string()));
  // The nearest in spelling is seldom the nearest node.
  const std::string help = catalogue_kind == CatalogueKind::Process
                               ? fmt::format("choose from {}; 4, 6, 8 and 12 nm count as 5, 7, 10 and 16",
                                             fmt::join(catalogue_names(catalogue_kind), ", "))
                               : suggest(reference.name, catalogue_names(catalogue_kind));
  throw InputError(reference.where,
                   fmt::format("'{}' is neither a {} of the catalogue nor a file", reference.name,
                               name_of(catalogue_kind)),
                   help);
}

}  // namespace tcosim::inline support
