#include "tcosim/study/tco/chip_cost.hpp"

#include <fmt/format.h>

namespace tcosim::study {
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

std::optional<Infeasible> broken_datacenter_limit(const ChipCost& chip_cost, const Datacenter& datacenter) {
  const auto& [air, liquid, price] = datacenter.cooling;
  if (chip_cost.tdp() > std::max(air, liquid))
    return Infeasible(
        Obstacle::Cooling,
        fmt::format("its rating of {:.0f} W is over the {:.0f} W that {}", chip_cost.tdp().value,
                    std::max(air, liquid).value,
                    liquid > air ? "liquid cools" : "air cools, and the site has no liquid cooling"),
        chip_cost.tdp() / std::max(air, liquid));
  if (const Watts server = chip_cost.system_tdp() * chip_cost.chip.host.chips; server > datacenter.rack_power)
    return Infeasible(Obstacle::Rack,
                      fmt::format("its server of {} chips is rated at {}, over a rack's {}",
                                  chip_cost.chip.host.chips, format_quantity(server.value, "kW", 3),
                                  format_quantity(datacenter.rack_power.value, "kW", 3)),
                      server / datacenter.rack_power);
  return std::nullopt;
}

}  // namespace

ChipCost::ChipCost(const hardware::ChipDescription& description)
    : ChipCost(description, hardware::Silicon(description)) {}

ChipCost::ChipCost(const hardware::ChipDescription& description, const hardware::Silicon& silicon)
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
  const hardware::Chip& anchor = *description.price_anchor;
  const hardware::Materials materials(anchor, silicon.materials);
  const Parts priced(anchor, materials, hardware::model_blocks(anchor, materials),
                     silicon.modelled_area.anchor);
  if (!are_alike(parts, priced)) priced_parts = priced;
}

double ChipCost::price_scale(const BuildCost& own) const {
  return priced_parts ? own.total() / build_cost(*priced_parts, chip.die_area).total() : 1;
}

int ChipCost::switch_tiers() const {
  if (chip.links.topology != hardware::Topology::Switch) return 0;
  // A bought chip's price covers the switches inside its server.
  return (chip.payment() == hardware::Payment::Built ? 1 : 0) +
         (chip.link_domain() > chip.host.chips ? 1 : 0);
}

void check_ownable(const hardware::ChipDescription& description, const Datacenter& datacenter) {
  const hardware::Silicon silicon(description);
  check_ownable(silicon, ChipCost(description, silicon), datacenter);
}

void check_ownable(const hardware::Silicon& silicon, const ChipCost& chip_cost,
                   const Datacenter& datacenter) {
  if (const auto limit = silicon.broken_limit())
    throw Infeasible(limit->obstacle,
                     fmt::format("{} cannot be built: {}", chip_cost.chip.name, limit->what()),
                     limit->excess);
  if (chip_cost.chip.payment() == hardware::Payment::Rented) return;
  if (const auto limit = broken_datacenter_limit(chip_cost, datacenter))
    throw Infeasible(limit->obstacle,
                     fmt::format("{} does not suit this datacenter: {}", chip_cost.chip.name, limit->what()),
                     limit->excess);
}

}  // namespace tcosim::study
