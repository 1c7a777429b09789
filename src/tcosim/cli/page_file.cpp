#include "tcosim/cli/page_file.hpp"

#include <fmt/format.h>

#include "tcosim/cli/output_file.hpp"
#include "tcosim/page/html.hpp"

namespace tcosim {

PageFile::PageFile(std::filesystem::path path, std::string_view command)
    : path_(std::move(path)), command_(command) {
  check_replaceable(path_, html_mark(command), "--out");
}

void PageFile::write(const PageRecord& page, Report& report) const {
  replace_file(path_, [&](std::ostream& file) { write_html(page, command_, file); });
  report.text += fmt::format("{}Wrote {}.\n", report.text.empty() ? "" : "\n", printable(path_.string()));
  if (chart_files().empty())
    report.notes.emplace_back(
        "The report has tables but no charts, since this tcosim was built without npm.");
}

}  // namespace tcosim
