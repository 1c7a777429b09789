#include "tcosim/arch/description.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace tcosim {
namespace {

constexpr std::size_t base_limit = 16;

void check_style(const Keys& keys, const Settings& layer, CoreStyle style) {
  for (const Setting& setting : layer) {
    const std::string_view scope = keys.find(setting).scope;
    if (!scope.empty() && scope != name_of(style))
      throw InputError(setting.key_where,
                       fmt::format("'{}' is a key of {} cores, but this chip's are {}", setting.path, scope,
                                   name_of(style)),
                       "remove it, or start from a chip of that style");
  }
}

/// Whichever of `price` and `volume` came last says whether the chip is bought or built.
void settle_payment(ChipDescription& description, const Settings& layer) {
  const Setting* price = find_setting(layer, "price");
  const Setting* volume = find_setting(layer, "volume");
  if (price != nullptr && volume != nullptr)
    throw InputError(volume->key_where, "a chip has a 'price' or a 'volume', not both",
                     "keep 'price' for a chip that is bought, or 'volume' for one that is built");
  if (price != nullptr) {
    description.chip.volume = 0;
    description.price_anchor = std::make_shared<Chip>(description.chip);
  } else if (volume != nullptr) {
    description.chip.price = {};
    description.price_anchor = nullptr;
  }
}

void apply(ChipDescription& description, const Settings& layer, const Location& where) {
  Chip& chip = description.chip;
  const Keys keys = chip_keys(chip);
  keys.assign(layer);
  description.settings.insert(description.settings.end(), layer.begin(), layer.end());
  keys.check_required(description.settings, where, name_of(chip.core.style));
  check_style(keys, layer, chip.core.style);
  if (chip.core.matrix.count > 0 && std::ranges::max(chip.core.matrix.rate.values) == 0)
    throw InputError(where, "the matrix units have no rate for any type", "add 'core.matrix.rate.bf16: 1'");
  settle_payment(description, layer);
  if (find_setting(layer, "die_area") != nullptr) description.area_anchor = std::make_shared<Chip>(chip);
  if (find_setting(layer, "tdp") != nullptr) description.tdp_anchor = std::make_shared<Chip>(chip);
}

ChipDescription parse_with_bases(const SourceFile& file, std::size_t depth) {
  Settings layer = flatten(parse_yaml(file), file.folder);
  ChipDescription description;
  if (const Setting* base = find_setting(layer, "base")) {
    if (depth == base_limit)
      throw InputError(base->where,
                       fmt::format("'base' leads back to itself, or through over {} files", base_limit));
    description =
        parse_with_bases(open_source(Shelf::Chip, {base->text, base->where, file.folder}), depth + 1);
    std::erase_if(layer, [](const Setting& setting) { return setting.path == "base"; });
  }
  description.chip.name = std::filesystem::path(file.name).stem().string();
  description.chip.about.clear();
  apply(description, layer, {file.name, 1, 1});
  return description;
}

}  // namespace

ChipDescription ChipDescription::with(const Settings& changes) const {
  ChipDescription changed = *this;
  if (!changes.empty()) apply(changed, changes, changes.front().key_where);
  return changed;
}

ChipDescription parse_chip(const SourceFile& file) { return parse_with_bases(file, 0); }

ChipDescription load_chip(const Reference& reference) {
  return parse_chip(open_source(Shelf::Chip, reference));
}

}  // namespace tcosim
