#include "tcosim/app/files/output_file.hpp"

#include <fstream>
#include <random>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tcosim/support/base/diagnostic.hpp"

namespace tcosim::app {
namespace {

namespace fs = std::filesystem;

/// The same limit as Linux has.
constexpr int most_links = 40;

fs::path placeholder_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".{}.tcosim-pending", target.filename().string());
}

/// Copies the mode and owner of `model` to `file`. Returns false if `model` does not exist.
bool copy_mode(const fs::path& model, const fs::path& file) {
  struct stat status{};
  if (stat(model.c_str(), &status) != 0) return false;
  // Only root can change a file's owner, but any member of the group can set the group.
  if (chown(file.c_str(), status.st_uid, status.st_gid) != 0)
    std::ignore = chown(file.c_str(), static_cast<uid_t>(-1), status.st_gid);
  chmod(file.c_str(), status.st_mode & ALLPERMS);
  return true;
}

}  // namespace

std::string opening_of(const fs::path& path) {
  std::string text(256, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  return text;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError({path.string()}, "results cannot go here: " + error.message(),
                     "give --out another folder");
}

fs::path link_target(const fs::path& path) {
  fs::path target = fs::absolute(path);
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored); ++links) {
    if (links == most_links) throw InputError({path.string()}, "its symbolic links form a loop");
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

AtomicFile::AtomicFile(fs::path target)
    : target_(std::move(target)),
      draft_(fmt::format("{}.{:x}.part", target_.string(), std::random_device()())) {}

// Delegating makes the destructor remove the temporary file if this throws.
AtomicFile::AtomicFile(const fs::path& path, const std::function<void(std::ostream&)>& write)
    : AtomicFile(link_target(path)) {
  std::ofstream file(draft_, std::ios::binary);
  // Set the mode before writing the content, which may be private.
  if (!copy_mode(target_, draft_)) copy_mode(placeholder_of(target_), draft_);
  write(file);
  file.close();
  if (!file) throw std::runtime_error(fmt::format("{} could not be written", path.string()));
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(draft_, ignored);
}

void AtomicFile::commit() const {
  fs::rename(draft_, target_);
  std::error_code ignored;
  fs::remove(placeholder_of(target_), ignored);
}

void replace_file(const fs::path& path, const std::string& text) {
  AtomicFile(path, [&](std::ostream& file) { file << text; }).commit();
}

void withdraw_file(const fs::path& path) {
  const fs::path target = link_target(path);
  if (!fs::exists(target)) return;
  std::ofstream(placeholder_of(target)).close();
  copy_mode(target, placeholder_of(target));
  fs::remove(target);
}

}  // namespace tcosim::app
