#include "tcosim/study/tco/chip_cost.hpp"

#include <fmt/format.h>

namespace tcosim::study {
namespace {

bool are_alike(const BillOfMaterials& one, const BillOfMaterials& other) {
  const auto facts = [](const BillOfMaterials& parts) {
    const auto& [process, memory, far, technology] = parts.materials;
    return std::tie(process.settings, memory.settings, technology.settings, parts.area.own, parts.least_area,
                    parts.dies, parts.harvest.spares, parts.memory.devices, parts.memory.capacity,
                    parts.far_attached, parts.is_wafer);
  };
  return facts(one) == facts(other);
}

/// Tells the catalogue's chips from its studies, whose volumes count as a design's own.
bool is_of_a_catalogue_chip(const Setting& setting) {
  return in_catalogue(setting.where) && setting.where.file.starts_with("models/");
}

std::optional<Infeasible> broken_datacenter_limit(const ChipCost& chip_cost, const Datacenter& datacenter) {
  const auto& [air, liquid, price] = datacenter.cooling;
  // A wafer has a cold plate for each reticle of its area.
  const double plates = chip_cost.parts.is_wafer
                            ? std::ceil(chip_cost.parts.area.resolve(chip_cost.chip.physical.die_area) /
                                        chip_cost.technology().limits.reticle)
                            : 1;
  const Watts most = std::max(air, liquid) * plates;
  if (chip_cost.tdp() > most)
    return Infeasible{
        Obstacle::Cooling,
        fmt::format("its TDP of {:.0f} W is over the {:.0f} W that {}", chip_cost.tdp().value, most.value,
                    liquid > air ? "liquid cools" : "air cools, and the site has no liquid cooling"),
        chip_cost.tdp() / most};
  if (const Watts server = chip_cost.system_tdp() * chip_cost.chip.network.chips_per_host;
      server > datacenter.rack_power)
    return Infeasible{
        Obstacle::Rack,
        fmt::format("its server of {} chips has a TDP of {}, over a rack's {}",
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
      modelled_tdp(silicon.modelled_tdp),
      board_share(technology().share_for(silicon.machine.tdp)) {
  chip.network = silicon.machine.chip.network;
  fabric = fabric_parts(chip, technology());
  hardware::CommercialTerms& terms = chip.commercial;
  if (find_setting(description.settings, "host.price") == nullptr)
    terms.host_price = terms.host_price * board_share;
  if (find_setting(description.settings, "host.power") == nullptr)
    terms.host_power = terms.host_power * board_share;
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

Watts ChipCost::shared_power() const {
  const hardware::MemoryDevice& far = parts.materials.far;
  const Watts standby = chip.memory.has_far_memory()
                            ? far.standby * ((parts.far_attached + parts.far_on_host) / far.largest)
                            : Watts{};
  return chip.commercial.host_power / chip.network.chips_per_host + standby +
         technology().energy.switch_port * chip.network.scale_up().peak() *
             (fabric.switch_ports + fabric.optical_ends);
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
