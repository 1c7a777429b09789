#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>

// Writes files atomically, following symbolic links, and keeping the mode and owner of the file that is
// replaced. `OverwriteGuard` decides whether a file may be written.

namespace tcosim::app {

/// The first bytes of a file; empty if it cannot be read.
std::string opening_of(const std::filesystem::path& path);

/// Creates a folder for `--out`, with its parents. Throws if results cannot be written there.
void make_folder(const std::filesystem::path& path);

/// The absolute path at the end of any symbolic links. The file need not exist.
std::filesystem::path link_target(const std::filesystem::path& path);

/// A temporary file beside its target. `commit` renames it into place; otherwise it is removed.
class AtomicFile {
 public:
  AtomicFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const std::filesystem::path& path() const { return draft_; }
  void commit() const;

 private:
  explicit AtomicFile(std::filesystem::path target);

  std::filesystem::path target_;
  std::filesystem::path draft_;
};

void replace_file(const std::filesystem::path& path, const std::string& text);

/// Removes a file that will be written again, perhaps by a later run. A link to it stays, and an empty hidden
/// file preserves its mode until then.
void withdraw_file(const std::filesystem::path& path);

}  // namespace tcosim::app
