#pragma once

#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

struct Subject {
  CatalogueKind catalogue_kind;
  SourceFile file;
};

/// Opens a catalogue name or a path, and tells what kind of thing it is: by its extension, or else by its
/// keys.
Subject identify(const std::string& name);

}  // namespace tcosim::app
