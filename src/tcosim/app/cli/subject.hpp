#pragma once

#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

struct Subject {
  CatalogueKind catalogue_kind;
  SourceFile file;
};

/// Opens a catalogue name or a path, and infers its kind from its extension, or else from its keys.
Subject identify(const std::string& name);

}  // namespace tcosim::app
