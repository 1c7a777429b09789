#include "tcosim/cli/output_file.hpp"

#include <fstream>
#include <random>

#include <fmt/format.h>
#include <unistd.h>

#include "tcosim/base/diagnostic.hpp"

namespace tcosim {

std::string opening_of(const std::filesystem::path& path) {
  std::string text(256, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  return text;
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError({path.string()}, "results cannot go here: " + error.message(),
                     "give --out another folder");
}

void check_replaceable(const std::filesystem::path& path, std::string_view mark, const std::string& flag) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (!std::filesystem::is_directory(folder, ignored) || access(folder.c_str(), W_OK) != 0)
    throw InputError({path.string()}, "its folder is missing, or cannot be written to",
                     fmt::format("give {} another path", flag));
  if (!std::filesystem::exists(path, ignored) ||
      (std::filesystem::is_regular_file(path, ignored) &&
       (std::filesystem::is_empty(path, ignored) || opening_of(path).starts_with(mark))))
    return;
  throw InputError({path.string()}, "this is not an earlier result of this command, and would be overwritten",
                   fmt::format("move it, or give {} another path", flag));
}

void replace_file(const std::filesystem::path& path, const std::string& text) {
  replace_file(path, [&](std::ostream& file) { file << text; });
}

void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  // A link stays a link.
  const std::filesystem::path target = std::filesystem::weakly_canonical(path);
  const std::filesystem::path draft = fmt::format("{}.{:x}.part", target.string(), std::random_device()());
  std::ofstream file(draft, std::ios::binary);
  write(file);
  file.close();
  if (file) return std::filesystem::rename(draft, target);
  std::error_code ignored;
  std::filesystem::remove(draft, ignored);
  throw std::runtime_error(fmt::format("{} could not be written", path.string()));
}

}  // namespace tcosim
