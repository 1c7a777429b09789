#include "tcosim/study/tco/chip_cost.hpp"

#include <fmt/format.h>

namespace tcosim {
namespace {

bool are_alike(const Parts& one, const Parts& other) {
  const auto facts = [](const Parts& parts) {
    const auto& [process, memory, technology] = parts.materials;
    return std::tie(process.settings, memory.settings, technology.settings, parts.area.own, parts.least_area,
                    parts.dies, parts.harvest.spares, parts.memory.devices, parts.memory.capacity);
  };
  return facts(one) == facts(other);
}

/// The catalogue's studies state volumes of their own.
bool is_of_a_catalogue_chip(const Setting& setting) {
  return in_catalogue(setting.where) && setting.where.file.starts_with("models/");
}

std::optional<Infeasible> broken_site_limit(const Asset& asset, const Datacenter& site) {
  const auto& [air, liquid, price] = site.cooling;
  if (asset.tdp() > std::max(air, liquid))
    return Infeasible(
        Obstacle::Cooling,
        fmt::format("its rating of {:.0f} W is over the {:.0f} W that {}", asset.tdp().value,
                    std::max(air, liquid).value,
                    liquid > air ? "liquid cools" : "air cools, and the site has no liquid cooling"),
        asset.tdp() / std::max(air, liquid));
  if (const Watts server = asset.system_tdp() * asset.chip.host.chips; server > site.rack_power)
    return Infeasible(
        Obstacle::Rack,
        fmt::format("its server of {} chips is rated at {}, over a rack's {}", asset.chip.host.chips,
                    format_quantity(server.value, "kW", 3), format_quantity(site.rack_power.value, "kW", 3)),
        server / site.rack_power);
  return std::nullopt;
}

}  // namespace

Asset::Asset(const ChipDescription& description) : Asset(description, Silicon(description)) {}

Asset::Asset(const ChipDescription& description, const Silicon& silicon)
    : chip(description.chip),
      parts(chip, silicon.materials, silicon.blocks, silicon.modelled_area.anchor),
      modelled_tdp(silicon.modelled_tdp) {
  if (!description.price_anchor && chip.volume == 0)
    throw InputError(description.settings.front().key_where,
                     fmt::format("{} has neither a 'price' nor a 'volume'", chip.name),
                     "add 'price: 10000 USD' for a chip that is bought, 'volume: 500000' for one that is "
                     "built, or 'rent: 2 USD/h'");
  const Setting* volume = find_setting(description.settings, "volume");
  has_own_volume = volume != nullptr && (!is_new() || !is_of_a_catalogue_chip(*volume));
  if (!description.price_anchor) return;
  const Chip& anchor = *description.price_anchor;
  const Materials materials(anchor, silicon.materials);
  const Parts priced(anchor, materials, model_blocks(anchor, materials), silicon.modelled_area.anchor);
  if (!are_alike(parts, priced)) priced_parts = priced;
}

double Asset::price_scale(const BuildCost& own) const {
  return priced_parts ? own.total() / build_cost(*priced_parts, chip.die_area).total() : 1;
}

int Asset::switch_tiers() const {
  if (chip.links.topology != Topology::Switch) return 0;
  // A bought chip's price covers the switches inside its server.
  return (chip.payment() == Payment::Built ? 1 : 0) + (chip.link_domain() > chip.host.chips ? 1 : 0);
}

void check_ownable(const ChipDescription& description, const Datacenter& datacenter) {
  const Silicon silicon(description);
  check_ownable(silicon, Asset(description, silicon), datacenter);
}

void check_ownable(const Silicon& silicon, const Asset& asset, const Datacenter& datacenter) {
  if (const auto limit = silicon.broken_limit())
    throw Infeasible(limit->obstacle, fmt::format("{} cannot be built: {}", asset.chip.name, limit->what()),
                     limit->excess);
  if (asset.chip.payment() == Payment::Rented) return;
  if (const auto limit = broken_site_limit(asset, datacenter))
    throw Infeasible(limit->obstacle,
                     fmt::format("{} does not suit this datacenter: {}", asset.chip.name, limit->what()),
                     limit->excess);
}

}  // namespace tcosim
