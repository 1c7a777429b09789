#include "tcosim/hardware/chip/description.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "tcosim/hardware/chip/scalesim_config.hpp"
#include "tcosim/hardware/chip/technology.hpp"
#include "tcosim/hardware/chip/trust.hpp"

namespace tcosim::hardware {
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

void forget(ChipDescription& description, std::string_view path) {
  std::erase_if(description.settings,
                [&](const Setting& setting) { return lower_case(setting.path) == path; });
}

/// The `volume` that a chip with an `owner_volume` gets when it is built.
Setting owners_volume(const ChipDescription& description) {
  Setting volume = *find_setting(description.settings, "owner_volume");
  volume.path = "volume";
  return volume;
}

/// A public rent is for the chip as it is. A layer that changes the chip gets its owner's volume, unless it
/// says itself how the chip is paid for.
void settle_public_rent(ChipDescription& description, const Keys& keys, Settings& layer, Chip before) {
  if (!before.commercial.owner_volume || find_setting(layer, "owner_volume") != nullptr) return;
  const Keys old = chip_keys(before);
  CommercialTerms& terms = description.chip.commercial;
  const auto states = [&](std::string_view path) { return find_setting(layer, path) != nullptr; };
  const auto changes_chip = [&](const Setting& setting) {
    const Key& key = keys.find(setting);
    if (key.path == "maturity.shipped") return !terms.maturity.shipped;
    return key.affects != Affects::Labels && !key.is_measured && !key.path.starts_with("maturity.") &&
           key.path != "rent_reserved" && !key.agrees_with(old.find(setting));
  };
  if (!states("price") && !states("rent") && !states("volume")) {
    if (std::ranges::none_of(layer, changes_chip)) return;
    keys.assign({layer.emplace_back(owners_volume(description))});
    description.settings.push_back(layer.back());
  }
  terms.owner_volume.reset();
  forget(description, "owner_volume");
  if (states("rent_reserved")) return;
  terms.rent_reserved = false;
  forget(description, "rent_reserved");
}

/// Whichever of `price`, `rent` and `volume` came last says how the chip is paid for.
void settle_payment(ChipDescription& description, const Settings& layer) {
  constexpr EnumArray<Payment, std::string_view> paths{{"volume", "price", "rent"}};
  std::optional<Payment> chosen;
  for (const Payment payment : {Payment::Bought, Payment::Rented, Payment::Built}) {
    const Setting* setting = find_setting(layer, paths[payment]);
    if (setting == nullptr) continue;
    if (chosen)
      throw InputError(setting->key_where,
                       fmt::format("a chip has a '{}' or a '{}', not both", paths[*chosen], paths[payment]),
                       "keep 'price' for a chip that is bought, 'rent' for one that is rented, or 'volume' "
                       "for one that is built");
    chosen = payment;
  }
  if (!chosen) return;
  for (const Payment payment : values_of<Payment>())
    if (payment != chosen) forget(description, paths[payment]);
  Chip& chip = description.chip;
  if (chosen != Payment::Built) chip.commercial.volume.reset();
  if (chosen != Payment::Bought) chip.commercial.price.reset();
  if (chosen != Payment::Rented) chip.commercial.rent.reset();
}

/// Drops `maturity.shipped` when a layer redesigns a built chip, or builds one that was bought or rented:
/// neither comes with the vendor's mature software.
void settle_maturity(ChipDescription& description, const Keys& keys, const Settings& layer, Chip before) {
  Chip& chip = description.chip;
  if (!chip.commercial.maturity.shipped || chip.commercial.payment() != Payment::Built ||
      find_setting(layer, "maturity.shipped") != nullptr)
    return;
  const Keys old = chip_keys(before);
  const auto redesigns = [&](const Setting& setting) {
    const Key& key = keys.find(setting);
    const bool is_of_the_chip = key.path != "technology" && !key.path.starts_with("network.");
    return is_of_the_chip && affects_kernel_time(key.affects) && !key.is_measured && !key.is_sampled &&
           !key.agrees_with(old.find(setting));
  };
  const bool was_built = before.commercial.payment() == Payment::Built || before.commercial.owner_volume;
  if (was_built && std::ranges::none_of(layer, redesigns)) return;
  chip.commercial.maturity.shipped.reset();
  forget(description, "maturity.shipped");
}

/// Defaults the on-chip memory's kind and bandwidth to suit the cores. Otherwise a design that states only
/// its size would be throttled by it.
void default_on_chip(ChipDescription& description) {
  const Core& core = description.chip.compute.core;
  OnChipMemory& shared = description.chip.memory.on_chip();
  if (find_setting(description.settings, "on_chip.kind") == nullptr)
    shared.kind = core.is_simt() ? OnChipKind::Cache : OnChipKind::Common;
  if (!description.chip.memory.has_dram()) shared.kind = OnChipKind::Common;
  if (find_setting(description.settings, "on_chip.bytes_per_cycle_per_core") == nullptr)
    shared.bytes_per_cycle_per_core =
        std::max({OnChipMemory{}.bytes_per_cycle_per_core, core.dma.load_bytes_per_cycle,
                  core.dma.store_bytes_per_cycle});
}

/// Scales the stated DRAM stack count to a derived design. A real chip may have more stacks than its memory
/// type strictly needs, so the count falls only in proportion: 1 GB/s less must not save a stack.
void settle_stacks(ChipDescription& description, const Settings& layer) {
  Chip& chip = description.chip;
  if (find_setting(layer, "dram.stacks") != nullptr) description.stacks_anchor = std::make_shared<Chip>(chip);
  const Chip* anchor = description.stacks_anchor.get();
  if (anchor == nullptr || !anchor->physical.dram_stacks) return;
  const Dram& dram = chip.memory.dram();
  const Dram& stated = anchor->memory.dram();
  const double share = std::min(1.0, std::max(dram.size / stated.size, dram.bandwidth / stated.bandwidth));
  chip.physical.dram_stacks.reset();
  if (lower_case(chip.physical.dram_type.name) == lower_case(anchor->physical.dram_type.name))
    chip.physical.dram_stacks = std::llround(std::ceil(*anchor->physical.dram_stacks * share - 1e-9));
}

/// Snapshots the chip as the anchor of each figure that this layer states and derived designs will scale.
void set_anchors(ChipDescription& description, const Settings& layer) {
  const Chip& chip = description.chip;
  const auto states = [&](std::string_view path) { return find_setting(layer, path) != nullptr; };
  std::shared_ptr<const Chip> present;
  const auto anchor = [&] { return present ? present : present = std::make_shared<Chip>(chip); };
  if (states("die_area")) description.area_anchor = anchor();
  if (states("tdp")) description.tdp_anchor = anchor();
  if (states("price") || states("rent")) description.price_anchor = anchor();
  if (states("volume")) description.price_anchor = nullptr;
  if (states("core.sync_cycles") || description.scratchpad_size_anchor.value == 0)
    description.scratchpad_size_anchor = chip.compute.core.scratchpad.size;
  if (states("on_chip.latency_cycles") || description.on_chip_size_anchor.value == 0)
    description.on_chip_size_anchor = chip.memory.on_chip().size;
  for (const WorkKind kind : values_of<WorkKind>()) {
    const Setting* types = find_setting(layer, fmt::format("calibrated.{}", name_of(kind)));
    if (types == nullptr) continue;
    parse_type_list(*types);
    description.measured_on[kind] = anchor();
  }
}

/// Applies `core.style` before the other keys, since it decides which members they bind to. A chip that
/// returns to an earlier style gets back its bases' settings for that style.
void assign_style(ChipDescription& description, const Settings& layer) {
  const Setting* style = find_setting(layer, "core.style");
  if (style == nullptr) return;
  chip_keys(description.chip).assign({*style});
  const Keys keys = chip_keys(description.chip);
  for (const Setting& setting : description.settings)
    if (const Key& key = keys.find(setting); !key.scope.empty()) key.assign(setting);
}

void apply(ChipDescription& description, Settings layer, const Location& where) {
  Chip& chip = description.chip;
  Chip before = chip;
  assign_style(description, layer);
  const Keys keys = chip_keys(chip);
  keys.assign(layer);
  description.settings.insert(description.settings.end(), layer.begin(), layer.end());
  keys.check_required(description.settings, where, name_of(chip.compute.core.style()));
  check_style(keys, layer, chip.compute.core.style());
  if (chip.compute.core.matrix.count > 0 && std::ranges::max(chip.compute.core.matrix.rate.values) == 0)
    throw InputError(where, "the matrix units have no rate for any type", "add 'core.matrix.rate.bf16: 1'");

  default_on_chip(description);
  settle_stacks(description, layer);
  settle_public_rent(description, keys, layer, before);
  settle_payment(description, layer);
  settle_maturity(description, keys, layer, std::move(before));
  set_anchors(description, layer);
}

ChipDescription parse_with_bases(const SourceFile& file, std::size_t& files);
ChipDescription build(Settings layer, const std::string& name, const Location& start, std::size_t& files);

/// Removes `key` (`base` or `constants_from`) from the layer, and loads the chip that it names or inlines.
std::optional<ChipDescription> take_relative(Settings& layer, const std::string& key, std::size_t& files) {
  const auto is_inner = [&](const Setting& setting) { return setting.path.starts_with(key + "."); };
  const auto is_taken = [&](const Setting& setting) { return setting.path == key || is_inner(setting); };
  Settings taken;
  std::ranges::copy_if(layer, std::back_inserter(taken), is_taken);
  if (taken.empty()) return std::nullopt;
  std::erase_if(layer, is_taken);
  const Setting first = taken.front();
  if (++files > base_limit)
    throw InputError(first.where,
                     fmt::format("'{}' leads back to itself, or through over {} files", key, base_limit));
  if (taken.size() == 1 && first.path == key)
    return parse_with_bases(open_source(CatalogueKind::Chip, {first.text, first.where, first.folder}), files);
  for (Setting& setting : taken) {
    if (!is_inner(setting))
      throw InputError(setting.key_where, fmt::format("'{}' both names a chip and describes one", key),
                       "keep one");
    setting.path.erase(0, key.size() + 1);
  }
  const Setting* name = find_setting(taken, "name");
  return build(taken, name != nullptr ? name->text : "", first.key_where, files);
}

/// Copies the `constants_from` chip's measured constants into a layer, unless the layer sets them itself.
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

/// Builds a chip from one layer and its bases. If `name` is empty, the chip keeps its base's name.
ChipDescription build(Settings layer, const std::string& name, const Location& start, std::size_t& files) {
  const Setting* constants = find_setting(layer, "constants_from");
  const Location where = constants == nullptr ? start : constants->where;
  ChipDescription description =
      take_relative(layer, "base", files)
          .value_or(ChipDescription{.material_files = std::make_shared<MaterialFiles>()});
  const std::optional<ChipDescription> relative = take_relative(layer, "constants_from", files);
  ChipLayer own{
      .settings = layer, .base = description.layers, .constants_from = relative ? relative->layers : nullptr};
  if (!name.empty() && find_setting(layer, "name") == nullptr)
    own.settings.insert(own.settings.begin(), {"name", name});
  description.layers = std::make_shared<ChipLayer>(std::move(own));
  const auto borrows = [&](std::string_view path) {
    return relative && find_setting(layer, path) == nullptr &&
           find_setting(relative->settings, path) != nullptr;
  };
  const bool borrows_sync = borrows("core.sync_cycles");
  const bool borrows_latency = borrows("on_chip.latency_cycles");
  if (relative) {
    assign_style(description, layer);
    if (relative->chip.compute.core.style() != description.chip.compute.core.style())
      throw InputError(where,
                       fmt::format("{} has {} cores, so its constants do not carry over", relative->chip.name,
                                   name_of(relative->chip.compute.core.style())),
                       "name a chip of the same style");
    add_constants(*relative, layer);
    description.measured_on = relative->measured_on;
  }
  if (!name.empty()) description.chip.name = name;
  description.lineage.push_back(description.chip.name);
  description.chip.about.clear();
  apply(description, layer, start);
  if (relative && borrows_sync) description.scratchpad_size_anchor = relative->scratchpad_size_anchor;
  if (relative && borrows_latency) description.on_chip_size_anchor = relative->on_chip_size_anchor;
  return description;
}

ChipDescription parse_with_bases(const SourceFile& file, std::size_t& files) {
  auto [layer, assumptions] = is_scalesim_config(file) ? translate_scalesim_config(file)
                                                       : Translation{flatten(parse_yaml(file), file.folder)};
  const std::string name = std::filesystem::path(file.name).stem().string();
  ChipDescription description = build(std::move(layer), name, {file.name, 1, 1}, files);
  description.assumptions.insert(description.assumptions.end(), assumptions.begin(), assumptions.end());
  if (file.embedded) description.layers = std::make_shared<ChipLayer>(ChipLayer{name});
  return description;
}

}  // namespace

ChipDescription ChipDescription::with(const Settings& changes) const {
  ChipDescription changed = *this;
  if (changes.empty()) return changed;
  apply(changed, changes, changes.front().key_where);
  changed.layers = std::make_shared<ChipLayer>(ChipLayer{.settings = changes, .base = layers});
  return changed;
}

ChipDescription ChipDescription::as_built() const {
  return chip.commercial.owner_volume ? with({owners_volume(*this)}) : *this;
}

bool agree(Chip one, Chip other, bool (*counts)(Affects)) {
  return std::ranges::equal(chip_keys(one).all(), chip_keys(other).all(), [&](const Key& a, const Key& b) {
    return !counts(a.affects) || a.agrees_with(b);
  });
}

ChipDescription parse_chip(const SourceFile& file) {
  std::size_t files = 0;
  return parse_with_bases(file, files);
}

ChipDescription load_chip(const Reference& reference) {
  return parse_chip(open_source(CatalogueKind::Chip, reference));
}

}  // namespace tcosim::hardware
