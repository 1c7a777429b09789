#include "tcosim/study/tco/chip_cost.hpp"

#include <fmt/format.h>

namespace tcosim::study {
namespace {

bool are_alike(const BillOfMaterials& one, const BillOfMaterials& other) {
  const auto facts = [](const BillOfMaterials& parts) {
    const auto& [process, memory, technology] = parts.materials;
    return std::tie(process.settings, memory.settings, technology.settings, parts.area.own, parts.least_area,
                    parts.dies, parts.harvest.spares, parts.memory.devices, parts.memory.capacity);
  };
  return facts(one) == facts(other);
}

/// Tells the catalogue's chips from its studies, whose volumes count as a design's own.
bool is_of_a_catalogue_chip(const Setting& setting) {
  return in_catalogue(setting.where) && setting.where.file.starts_with("models/");
}

std::optional<Infeasible> broken_datacenter_limit(const ChipCost& chip_cost, const Datacenter& datacenter) {
  const auto& [air, liquid, price] = datacenter.cooling;
  if (chip_cost.tdp() > std::max(air, liquid))
    return Infeasible{
        Obstacle::Cooling,
        fmt::format("its rating of {:.0f} W is over the {:.0f} W that {}", chip_cost.tdp().value,
                    std::max(air, liquid).value,
                    liquid > air ? "liquid cools" : "air cools, and the site has no liquid cooling"),
        chip_cost.tdp() / std::max(air, liquid)};
  if (const Watts server = chip_cost.system_tdp() * chip_cost.chip.network.chips_per_host;
      server > datacenter.rack_power)
    return Infeasible{
        Obstacle::Rack,
        fmt::format("its server of {} chips is rated at {}, over a rack's {}",
                    chip_cost.chip.network.chips_per_host, format_quantity(server.value, "kW", 3),
                    format_quantity(datacenter.rack_power.value, "kW", 3)),
        server / datacenter.rack_power};
  return std::nullopt;
}

}  // namespace

ChipCost::ChipCost(const hardware::ChipDescription& description)
    : ChipCost(description, hardware::Silicon(description)) {}

ChipCost::ChipCost(const hardware::ChipDescription& description, const hardware::Silicon& silicon)
    : chip(description.chip),
      parts(chip, silicon.materials, silicon.blocks, silicon.modelled_area.anchor),
      modelled_tdp(silicon.modelled_tdp) {
  if (!description.price_anchor && !chip.commercial.volume)
    throw InputError(description.settings.front().key_where,
                     fmt::format("{} has neither a 'price' nor a 'volume'", chip.name),
                     "add 'price: 10000 USD' for a chip that is bought, 'volume: 500000' for one that is "
                     "built, or 'rent: 2 USD/h'");
  const Setting* volume = find_setting(description.settings, "volume");
  has_own_volume = volume != nullptr && (!is_new() || !is_of_a_catalogue_chip(*volume));
  if (!description.price_anchor) return;
  const hardware::Chip& anchor = *description.price_anchor;
  const hardware::Materials materials(anchor, silicon.materials, *description.material_files);
  const BillOfMaterials priced(anchor, materials, hardware::model_blocks(anchor, materials),
                               silicon.modelled_area.anchor);
  if (!are_alike(parts, priced)) priced_parts = priced;
}

std::optional<Dollars> ChipCost::priced_build_cost() const {
  return priced_parts ? std::optional(build_cost(*priced_parts, chip.physical.die_area).total())
                      : std::nullopt;
}

int ChipCost::switch_tiers() const {
  if (chip.network.scale_up().topology != hardware::Topology::Switch) return 0;
  // A bought chip's price covers the switches inside its server.
  return (chip.commercial.payment() == hardware::Payment::Built ? 1 : 0) +
         (chip.network.scale_up_domain() > chip.network.chips_per_host ? 1 : 0);
}

std::optional<Infeasible> check_ownable(const hardware::Silicon& silicon, const ChipCost& chip_cost,
                                        const Datacenter& datacenter) {
  const auto breaks = [&](const Infeasible& limit, std::string_view verb) {
    return Infeasible{limit.obstacle, fmt::format("{} {}: {}", chip_cost.chip.name, verb, limit.reason),
                      limit.excess};
  };
  if (const auto limit = silicon.violated_limit()) return breaks(*limit, "cannot be built");
  if (chip_cost.chip.commercial.payment() == hardware::Payment::Rented) return std::nullopt;
  if (const auto limit = broken_datacenter_limit(chip_cost, datacenter))
    return breaks(*limit, "does not suit this datacenter");
  return std::nullopt;
}

}  // namespace tcosim::study
