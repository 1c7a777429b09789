#include "tcosim/hardware/chip/chip_file.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim::hardware {
namespace {

std::string nested(std::string_view key, const std::string& file) {
  constexpr std::string_view only_a_base = "base: ";
  if (file.starts_with(only_a_base) && std::ranges::count(file, '\n') == 1)
    return fmt::format("{}: {}", key, file.substr(only_a_base.size()));
  return fmt::format("{}:\n  {}\n", key, replace_all(file.substr(0, file.size() - 1), "\n", "\n  "));
}

}  // namespace

std::string print_settings(const Settings& settings) {
  Chip chip;
  const Keys keys = chip_keys(chip);
  std::string text;
  for (const Setting& setting : settings) {
    const Key& key = keys.find(setting);
    const auto* entry = std::get_if<Key::Entry>(&key.target);
    const bool is_path = entry != nullptr && !in_catalogue(entry->catalogue_kind, setting.text);
    std::string value = yaml_scalar(
        is_path ? std::filesystem::absolute(setting.folder.path / setting.text).string() : setting.text);
    if (!setting.range.empty())
      value = fmt::format("{{{}: {}, range: [{}, {}]{}}}", setting.is_fitted ? "fitted" : "estimate", value,
                          yaml_scalar(setting.range[0]), yaml_scalar(setting.range[1]),
                          setting.source.empty() ? "" : ", source: " + yaml_scalar(setting.source));
    text += fmt::format("{}: {}\n", key.path, value);
  }
  return text;
}

std::string print_layers(const ChipLayer& layer) {
  if (!layer.catalogue_name.empty()) return fmt::format("base: {}\n", layer.catalogue_name);
  std::string text = print_settings(layer.settings);
  if (layer.base) text += nested("base", print_layers(*layer.base));
  if (layer.constants_from) text += nested("constants_from", print_layers(*layer.constants_from));
  return text;
}

std::string derived_chip_file(const std::string& name, const std::string& changes, const std::string& base) {
  return fmt::format("version: 1\nname: {}\n{}{}", yaml_scalar(name), changes, nested("base", base));
}

}  // namespace tcosim::hardware
