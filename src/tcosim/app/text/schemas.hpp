#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

/// The kinds of file that are YAML. Of models, those are the networks.
std::vector<CatalogueKind> kinds_with_schemas();

/// A JSON Schema, made from the declarations that also parse the keys. It serves editors: it knows keys and
/// choices in lower case, and leaves units and limits to tcosim.
Report schema_report(CatalogueKind catalogue_kind);

}  // namespace tcosim::app
