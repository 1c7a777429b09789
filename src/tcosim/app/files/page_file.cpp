#include "tcosim/app/files/page_file.hpp"

#include <sstream>

#include <fmt/format.h>

#include "tcosim/app/files/checksummed_format.hpp"
#include "tcosim/app/files/result_folder.hpp"
#include "tcosim/app/html/html.hpp"

namespace tcosim::app {

PageFile::PageFile(std::filesystem::path path, std::string_view command)
    : file_{std::move(path), "--out", ChecksummedFormat::markup(html_mark(command))}, command_(command) {}

void PageFile::check(const OverwriteGuard& guard, const std::filesystem::path& source) const {
  guard.check(file_);
  const ResultFolder folder(file_.path.parent_path());
  std::error_code ignored;
  if (!guard.is_forced() && file_.path.filename() == folder.page().filename() &&
      std::filesystem::exists(folder.store(), ignored) &&
      !std::filesystem::equivalent(folder.store(), source, ignored))
    throw InputError({file_.path.string()},
                     "this folder holds another sweep, whose report this would pass for",
                     "give --out another path, or add --force");
}

std::string PageFile::html(const study::PageRecord& page) const {
  std::ostringstream text;
  write_html(page, command_, text);
  return ChecksummedFormat::markup(html_mark(command_)).with_checksum(std::move(text).str());
}

void PageFile::announce(Report& report) const {
  report.closing += fmt::format("Wrote {}.\n", printable(file_.path.string()));
  if (chart_files().empty())
    report.notes.emplace_back(
        "The report has tables but no charts, since this tcosim was built without npm.");
}

void PageFile::write(const OverwriteGuard& guard, const study::PageRecord& page, Report& report) const {
  guard.write(file_, html(page));
  announce(report);
}

}  // namespace tcosim::app
