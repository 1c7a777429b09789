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
  namespace fs = std::filesystem;
  const fs::path name = in_catalogue(CatalogueKind::Chip, chip) ? fs::path(chip)
                        : out.empty()                           ? fs::weakly_canonical(chip)
                                      : "." / fs::relative(chip, fs::absolute(out).parent_path());
  return fmt::format("base: {}\n", yaml_scalar(name.string()));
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
