#pragma once

#include <filesystem>
#include <set>

namespace tcosim {

/// While it lives, learns which files its thread reads. So does any that was made before it.
class FileWatcher {
 public:
  FileWatcher();
  FileWatcher(const FileWatcher&) = delete;
  FileWatcher& operator=(const FileWatcher&) = delete;
  ~FileWatcher();

  /// Every reader of users' files calls this.
  static void notice(const std::filesystem::path& path);

  /// Absolute.
  const std::set<std::filesystem::path>& paths() const { return paths_; }

 private:
  FileWatcher* outer_;
  std::set<std::filesystem::path> paths_;
};

}  // namespace tcosim
