#pragma once

#include "tcosim/support/config/catalogue.hpp"

namespace tcosim::app {

/// The scripts and style sheet under `web/`, embedded at build time.
std::span<const EmbeddedFile> page_files();

/// Vega's and Vega-Lite's bundles, and their licences; none in a build without npm.
std::span<const EmbeddedFile> chart_files();

}  // namespace tcosim::app
