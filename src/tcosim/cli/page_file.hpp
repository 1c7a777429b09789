#pragma once

#include <filesystem>

#include "tcosim/report/report.hpp"
#include "tcosim/store/records.hpp"

namespace tcosim {

/// Where a command's `report.html` goes.
class PageFile {
 public:
  /// Throws unless one can go there, over nothing but an earlier one of the same command.
  PageFile(std::filesystem::path path, std::string_view command);

  /// Also says in the report where it went, and what it lacks.
  void write(const PageRecord& page, Report& report) const;

 private:
  std::filesystem::path path_;
  std::string_view command_;
};

}  // namespace tcosim
