#pragma once

#include <filesystem>
#include <set>

namespace tcosim::inline support {

/// While it lives, learns which files its thread reads. So does any that was made before it.
class DependencyRecorder {
 public:
  DependencyRecorder();
  DependencyRecorder(const DependencyRecorder&) = delete;
  DependencyRecorder& operator=(const DependencyRecorder&) = delete;
  ~DependencyRecorder();

  /// Every reader of users' files calls this.
  static void notice(const std::filesystem::path& path);

  /// Absolute.
  const std::set<std::filesystem::path>& paths() const { return paths_; }

 private:
  DependencyRecorder* outer_;
  std::set<std::filesystem::path> paths_;
};

}  // namespace tcosim::inline support
