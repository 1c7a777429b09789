#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <set>

namespace tcosim::inline support {

/// Records the files that are read through any `InputPath` that carries it. Thread-safe.
class DependencyRecorder {
 public:
  /// Each file is also reported to `outer`.
  explicit DependencyRecorder(std::shared_ptr<DependencyRecorder> outer = nullptr)
      : outer_(std::move(outer)) {}

  void notice(const std::filesystem::path& path);
  /// The absolute paths of the files read so far.
  std::set<std::filesystem::path> paths() const;

 private:
  std::shared_ptr<DependencyRecorder> outer_;
  mutable std::mutex guard_;
  std::set<std::filesystem::path> paths_;
};

/// The path of a user's file or folder. Derived paths inherit its recorder, so dependencies are tracked
/// transitively: a study's recorder sees its chips' base files and its models' quantisation configs.
struct InputPath {
  InputPath() = default;
  template <std::convertible_to<std::filesystem::path> Path>
  InputPath(Path where, std::shared_ptr<DependencyRecorder> told = nullptr)
      : path(std::move(where)), recorder(std::move(told)) {}

  InputPath operator/(const std::filesystem::path& name) const { return {path / name, recorder}; }
  InputPath folder() const { return {path.parent_path(), recorder}; }
  /// Code that opens the file must call this, to record the dependency.
  void notice_read() const {
    if (recorder) recorder->notice(path);
  }

  std::filesystem::path path;
  std::shared_ptr<DependencyRecorder> recorder;
};

}  // namespace tcosim::inline support
