#include "tcosim/arch/description.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "tcosim/arch/scalesim_config.hpp"
#include "tcosim/arch/trust.hpp"

namespace tcosim {
namespace {

constexpr std::size_t base_limit = 32;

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
  for (const WorkKind kind : values_of<WorkKind>()) {
    const Setting* types = find_setting(layer, fmt::format("calibrated.{}", name_of(kind)));
    if (types == nullptr) continue;
    parse_type_list(*types);
    description.measured_on[kind] = std::make_shared<Chip>(chip);
  }
}

ChipDescription parse_with_bases(const SourceFile& file, std::size_t& files);

/// Takes a key that names another chip out of the layer, and reads that chip.
std::optional<ChipDescription> take_relative(Settings& layer, std::string_view key, std::size_t& files) {
  const Setting* found = find_setting(layer, key);
  if (found == nullptr) return std::nullopt;
  if (++files > base_limit)
    throw InputError(found->where,
                     fmt::format("'{}' leads back to itself, or through over {} files", key, base_limit));
  const SourceFile file = open_source(Shelf::Chip, {found->text, found->where, found->folder});
  std::erase_if(layer, [&](const Setting& setting) { return setting.path == key; });
  return parse_with_bases(file, files);
}

/// Adds a relative's measured constants to a layer, but for those that the layer gives itself.
void add_constants(ChipDescription relative, Settings& layer) {
  const Keys keys = chip_keys(relative.chip);
  for (const Key& key : keys.all()) {
    const Setting* theirs = find_setting(relative.settings, key.path);
    if (!key.is_measured || theirs == nullptr || find_setting(layer, key.path) != nullptr) continue;
    Setting& borrowed = layer.emplace_back(*theirs);
    borrowed.source =
        fmt::format("as on {}{}{}", relative.chip.name, theirs->source.empty() ? "" : "; ", theirs->source);
  }
}

ChipDescription parse_with_bases(const SourceFile& file, std::size_t& files) {
  auto [layer, assumptions] = is_scalesim_config(file) ? translate_scalesim_config(file)
                                                       : Translation{flatten(parse_yaml(file), file.folder)};
  const Setting* constants = find_setting(layer, "constants_from");
  const Location where = constants == nullptr ? Location{} : constants->where;
  ChipDescription description = take_relative(layer, "base", files).value_or(ChipDescription{});
  if (const auto relative = take_relative(layer, "constants_from", files)) {
    const Setting* style = find_setting(layer, "core.style");
    if (style != nullptr) chip_keys(description.chip).assign({*style});
    if (relative->chip.core.style != description.chip.core.style)
      throw InputError(where,
                       fmt::format("{} has {} cores, so its constants do not carry over", relative->chip.name,
                                   name_of(relative->chip.core.style)),
                       "name a chip of the same style");
    add_constants(*relative, layer);
    description.measured_on = relative->measured_on;
  }
  description.chip.name = std::filesystem::path(file.name).stem().string();
  description.lineage.push_back(description.chip.name);
  description.chip.about.clear();
  description.assumptions.insert(description.assumptions.end(), assumptions.begin(), assumptions.end());
  apply(description, layer, {file.name, 1, 1});
  return description;
}

}  // namespace

ChipDescription ChipDescription::with(const Settings& changes) const {
  ChipDescription changed = *this;
  if (!changes.empty()) apply(changed, changes, changes.front().key_where);
  return changed;
}

ChipDescription parse_chip(const SourceFile& file) {
  std::size_t files = 0;
  return parse_with_bases(file, files);
}

ChipDescription load_chip(const Reference& reference) {
  return parse_chip(open_source(Shelf::Chip, reference));
}

}  // namespace tcosim
