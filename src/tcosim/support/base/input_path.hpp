#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <set>

namespace tcosim::inline support {

/// Learns which files are read through the paths that carry it. Threads may share one.
class DependencyRecorder {
 public:
  /// It tells `outer` of each file too.
  explicit DependencyRecorder(std::shared_ptr<DependencyRecorder> outer = nullptr)
      : outer_(std::move(outer)) {}

  void notice(const std::filesystem::path& path);
  /// Absolute.
  std::set<std::filesystem::path> paths() const;

 private:
  std::shared_ptr<DependencyRecorder> outer_;
  mutable std::mutex guard_;
  std::set<std::filesystem::path> paths_;
};

/// A user's file or folder. Its recorder passes to every path that is made from it, and so to all that a file
/// names: a study's recorder learns of its chips' bases and its models' quantisation configs.
struct InputPath {
  InputPath() = default;
  template <std::convertible_to<std::filesystem::path> Path>
  InputPath(const Path& where, std::shared_ptr<DependencyRecorder> told = nullptr)
      : path(where), recorder(std::move(told)) {}

  InputPath operator/(const std::filesystem::path& name) const { return {path / name, recorder}; }
  InputPath folder() const { return {path.parent_path(), recorder}; }
  /// Whatever opens the file calls this.
  void notice_read() const {
    if (recorder) recorder->notice(path);
  }

  std::filesystem::path path;
  std::shared_ptr<DependencyRecorder> recorder;
};

}  // namespace tcosim::inline support
