#pragma once

#include <ostream>

#include "tcosim/app/html/files.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::app {

/// Text as the content of an HTML or SVG element.
std::string markup_text(std::string_view text);

/// The first lines of a command's HTML report, by which tcosim recognises its own output.
std::string html_mark(std::string_view command);

/// Writes a self-contained HTML file. If `charts` is empty, the page shows tables instead.
void write_html(const study::PageRecord& page, std::string_view command, std::ostream& out,
                std::span<const EmbeddedFile> charts = chart_files());

}  // namespace tcosim::app
