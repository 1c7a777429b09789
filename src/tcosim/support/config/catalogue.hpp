#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/enum_names.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::inline support {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// Everything under `models/`, `configs/` and `kernels/`, compiled in.
std::span<const EmbeddedFile> embedded_files();

enum class CatalogueKind : std::uint8_t {
  Chip,
  Model,
  Kernel,
  Study,
  Datacenter,
  Process,
  Memory,
  Technology,
  Setup,
  Software,
  Family
};

constexpr auto names_of(CatalogueKind /*unused*/) {
  return name_list("chip", "model", "kernel", "study", "datacenter", "process", "memory", "technology",
                   "setup", "software", "family");
}

/// A catalogue name or a file path, as the user wrote it.
struct Reference {
  std::string name;
  Location where;
  /// The folder against which a relative path resolves.
  InputPath folder;
};

std::vector<std::string> catalogue_names(CatalogueKind catalogue_kind);

/// Names ignore letter case and spaces: `TPU-v5e` is `tpu-v5e`, and `5 nm` is `5nm`.
bool in_catalogue(CatalogueKind catalogue_kind, std::string_view name);

/// Whether this location is in a catalogue file, and so not in one of the user's.
bool in_catalogue(const Location& where);

/// The catalogue's entry of that name, or else the file at that path.
SourceFile open_source(CatalogueKind catalogue_kind, const Reference& reference);

}  // namespace tcosim::inline support
