#pragma once

#include <ostream>

#include "tcosim/app/html/files.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::app {

/// What the report of this command starts with.
std::string html_mark(std::string_view command);

/// One file that needs no other. With no `charts` it has tables in their place.
void write_html(const study::PageRecord& page, std::string_view command, std::ostream& out,
                std::span<const EmbeddedFile> charts = chart_files());

}  // namespace tcosim::app
