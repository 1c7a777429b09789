#include "tcosim/app/files/overwrite_guard.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "tcosim/app/files/output_file.hpp"
#include "tcosim/support/base/diagnostic.hpp"
#include "tcosim/support/base/text.hpp"

namespace tcosim::app {

namespace fs = std::filesystem;

bool OverwriteGuard::is_input(const fs::path& path) const {
  std::error_code ignored;
  return std::ranges::any_of(inputs_->paths(),
                             [&](const fs::path& input) { return fs::equivalent(input, path, ignored); });
}

bool OverwriteGuard::needs_copy(const OutputFile& file) const {
  const Location where{file.path.string()};
  const std::string another_path = file.flag.empty() ? "" : fmt::format("give {} another path", file.flag);
  std::error_code ignored;
  if (const fs::file_status status = fs::status(file.path, ignored);
      fs::exists(status) && !fs::is_regular_file(status))
    throw InputError(where, "this is a folder, a pipe or a device, not a regular file", another_path);
  const fs::path folder = link_target(file.path).parent_path();
  if (!fs::is_directory(folder, ignored) || access(folder.c_str(), W_OK) != 0)
    throw InputError(where, "its folder is missing, or cannot be written to", another_path);
  if (is_forced_ || !fs::exists(file.path, ignored)) return false;

  const Provenance provenance = fs::is_empty(file.path, ignored) ? Provenance::Unedited
                                : file.judge                     ? file.judge(file.path)
                                                                 : Provenance::Foreign;
  const char* objection =
      is_input(file.path)                    ? "this command reads this file"
      : provenance == Provenance::Edited     ? "this file has been edited since tcosim wrote it"
      : provenance == Provenance::Foreign    ? "this file is not an earlier result of this command"
      : access(file.path.c_str(), W_OK) != 0 ? "this file is read-only"
                                             : nullptr;
  // Another shard may have removed the file meanwhile.
  if (objection != nullptr && fs::exists(file.path, ignored))
    throw InputError(where, fmt::format("{}, and it would be overwritten", objection),
                     fmt::format("move it, {}, or add --force", another_path));
  return provenance == Provenance::Unverifiable;
}

void OverwriteGuard::release(const OutputFile& file) const {
  if (!needs_copy(file)) return;
  fs::path copy = file.path.string() + ".bak";
  for (int number = 2; fs::exists(fs::symlink_status(copy)); ++number)
    copy = fmt::format("{}.bak{}", file.path.string(), number);
  std::error_code error;
  if (fs::copy_file(file.path, copy, error)) {
    console_.err << printable(fmt::format(
                        "note: {} has no checksum to show that it is unedited, so it is kept as {}",
                        file.path.string(), copy.string()))
                 << '\n';
  } else if (error != std::errc::file_exists && fs::exists(file.path)) {
    // The two conditions above excuse a race with another shard that got there first.
    throw fs::filesystem_error("no copy can be kept", file.path, error);
  }
}

void OverwriteGuard::write(const OutputFile& file, const std::string& text) const {
  release(file);
  replace_file(file.path, text);
}

}  // namespace tcosim::app
