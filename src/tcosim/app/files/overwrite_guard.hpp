#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "tcosim/app/files/console.hpp"
#include "tcosim/support/base/input_path.hpp"

namespace tcosim::app {

/// Where an existing file came from, as seen by the command that would replace it.
enum class Provenance : std::uint8_t {
  /// The same command wrote it, and nobody has changed it.
  Unedited,
  Edited,
  /// The same command wrote it, but no checksum tells whether it has been changed, as with release 0.1.
  Unverifiable,
  Foreign
};

/// A file that a command is asked to write.
struct OutputFile {
  std::filesystem::path path;
  /// The flag that names the file, if any, for error messages.
  std::string flag;
  /// Classifies the existing file. If unset, any existing file is `Foreign`.
  std::function<Provenance(const std::filesystem::path&)> judge;
};

/// Keeps a command from destroying a user's work. Without `--force`, it replaces only an empty file or the
/// command's own unedited output, and never a file that the command has read. An unverifiable output is
/// backed up and then replaced.
class OverwriteGuard {
 public:
  OverwriteGuard(bool is_forced, const Console& console) : is_forced_(is_forced), console_(console) {}

  /// Throws `InputError` if the file may not be written. Commands call this before any long work.
  void check(const OutputFile& file) const { needs_copy(file); }
  /// Checks again, since the file may have been edited during the work, and makes any backup that is due.
  void release(const OutputFile& file) const;
  void write(const OutputFile& file, const std::string& text) const;

  /// The working folder. Files that are read through it are recorded as the command's inputs.
  InputPath inputs() const { return {"", inputs_}; }
  bool is_forced() const { return is_forced_; }
  bool is_input(const std::filesystem::path& path) const;

 private:
  bool needs_copy(const OutputFile& file) const;

  bool is_forced_;
  const Console& console_;
  std::shared_ptr<DependencyRecorder> inputs_ = std::make_shared<DependencyRecorder>();
};

}  // namespace tcosim::app
