#pragma once

#include "tcosim/app/text/report.hpp"
#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

/// The kinds of file that are written in YAML. For models, that means networks of operators.
std::vector<CatalogueKind> kinds_with_schemas();

/// A JSON Schema for editors, generated from the declarations that also parse the keys. It knows keys and
/// choices only in lower case, and does not check units or limits.
Report schema_report(CatalogueKind catalogue_kind);

}  // namespace tcosim::app
