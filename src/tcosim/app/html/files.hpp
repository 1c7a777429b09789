#pragma once

#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

/// The script and the style under `web/`, compiled in.
std::span<const EmbeddedFile> page_files();

/// Vega's and Vega-Lite's bundles, and their licences; none in a build without npm.
std::span<const EmbeddedFile> chart_files();

}  // namespace tcosim::app
