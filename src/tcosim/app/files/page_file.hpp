#pragma once

#include <filesystem>

#include "tcosim/app/files/overwrite_guard.hpp"
#include "tcosim/app/text/report.hpp"
#include "tcosim/study/store/records.hpp"

namespace tcosim::app {

/// The file that a command writes its HTML report to.
class PageFile {
 public:
  PageFile(std::filesystem::path path, std::string_view command);

  const OutputFile& file() const { return file_; }
  /// Throws if the guard objects, or if the page would pose as the report of a store other than `source`.
  void check(const OverwriteGuard& guard, const std::filesystem::path& source = {}) const;
  std::string html(const study::PageRecord& page) const;
  /// Adds to `report` where the page was written, and a note if it has no charts.
  void announce(Report& report) const;
  void write(const OverwriteGuard& guard, const study::PageRecord& page, Report& report) const;

 private:
  OutputFile file_;
  std::string_view command_;
};

}  // namespace tcosim::app
