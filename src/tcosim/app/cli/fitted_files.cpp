#include "tcosim/app/cli/fitted_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "tcosim/hardware/chip/chip_file.hpp"
#include "tcosim/support/config/yaml.hpp"

namespace tcosim::app {
namespace {

std::string bytes_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError({path}, "this file has fitted values, but cannot be read");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// Where a value's text starts, after any byte-order mark and opening quote.
std::size_t offset_of(const Setting& setting, const std::string& bytes) {
  std::size_t at = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (int line = 1; line < setting.where.line && at < bytes.size(); ++line)
    at = std::min(bytes.find('\n', at), bytes.size()) + 1;
  at = std::min(at + setting.where.column - 1, bytes.size());
  if (bytes[at] == '"' || bytes[at] == '\'') ++at;
  const std::size_t end = std::min(at + setting.text.size(), bytes.size());
  if (bytes.substr(at, end - at) != setting.text || std::isalnum(static_cast<unsigned char>(bytes[end])) != 0)
    throw InputError(
        setting.where,
        fmt::format("the file does not hold {} here, as the one that was read does", setting.text),
        "after a change to the catalogue, build again; save other files as UTF-8");
  return at;
}

/// A path as the file `out` must write it, or absolutely if `out` is empty.
std::string path_from(const std::string& out, const std::string& path) {
  namespace fs = std::filesystem;
  return yaml_scalar(
      (out.empty() ? fs::weakly_canonical(path) : "." / fs::relative(path, fs::absolute(out).parent_path()))
          .string());
}

}  // namespace

std::map<std::string, std::string> with_fitted_values(std::vector<study::Constant> constants) {
  // Edit from the end of each file, so that earlier offsets stay valid.
  std::ranges::sort(constants, std::greater{}, [](const study::Constant& each) {
    return std::pair{each.setting.where.line, each.setting.where.column};
  });
  std::map<std::string, std::string> files;
  for (const study::Constant& constant : constants) {
    const Setting& setting = constant.setting;
    const auto [file, is_new] = files.try_emplace(setting.where.file);
    if (is_new) file->second = bytes_of_file(setting.where.file);
    file->second.replace(offset_of(setting, file->second), setting.text.size(),
                         constant.spell(constant.value));
  }
  return files;
}

std::string base_by_name(const std::string& chip, const std::string& out) {
  return fmt::format("base: {}\n", in_catalogue(CatalogueKind::Chip, chip) ? chip : path_from(out, chip));
}

std::string include_by_name(const Reference& software, const std::string& out) {
  if (software.name.empty()) return {};
  if (in_catalogue(CatalogueKind::Software, software.name))
    return fmt::format("include: {}\n", software.name);
  const std::string file = open_source(CatalogueKind::Software, software).name;
  if (std::error_code is_missing; std::filesystem::equivalent(file, out, is_missing))
    throw InputError({out}, "this is the software that the fit starts from, and it would be overwritten",
                     "give --out another path");
  return fmt::format("include: {}\n", path_from(out, file));
}

std::string base_in_full(const hardware::ChipDescription& chip) {
  return fmt::format("base:\n  {}\n", replace_all(trim(hardware::print_layers(*chip.layers)), "\n", "\n  "));
}

bool has_only_fitted_lines(const std::string& text) {
  const std::size_t start = text.find("\nversion: 1\nbase: ");
  if (start == std::string::npos) return false;
  const std::vector<std::string> lines =
      split(trim(replace_all(text.substr(start), "  # on its bound", "")), '\n');
  return std::all_of(lines.begin() + 2, lines.end(), [](const std::string& line) {
    return line.find('#') == std::string::npos &&
           (line.starts_with("calibrated.") || line.find(": {fitted: ") != std::string::npos);
  });
}

}  // namespace tcosim::app
