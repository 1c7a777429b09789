#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

// How files reach the disk: whole or not at all, through symbolic links, and with the mode and the owner of
// the file that they replace. `OverwriteGuard` decides whether they may.

namespace tcosim::app {

/// The first bytes of a file; empty if it cannot be read.
std::string opening_of(const std::filesystem::path& path);

/// With its parents, for `--out`. Throws if results cannot go there.
void make_folder(const std::filesystem::path& path);

/// The absolute path at the end of any symbolic links. No file need be there.
std::filesystem::path link_target(const std::filesystem::path& path);

/// The new content of a file, kept beside it until `commit`, and otherwise removed.
class Draft {
 public:
  Draft(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::filesystem::path& path() const { return draft_; }
  void commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path draft_;
};

void replace_file(const std::filesystem::path& path, const std::string& text);

/// Removes a file that will be written again, perhaps by a later run. A link to it stays, and an empty hidden
/// file keeps its mode until then.
void withdraw_file(const std::filesystem::path& path);

}  // namespace tcosim::app
