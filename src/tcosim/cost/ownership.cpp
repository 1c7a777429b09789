#include "tcosim/cost/ownership.hpp"

#include <fmt/format.h>

namespace tcosim {
namespace {

Dollars sum(const std::vector<CostLine>& lines) {
  Dollars total;
  for (const CostLine& line : lines) total += line.amount;
  return total;
}

/// A changed chip's price moves with its build cost.
Dollars scaled_price(const ChipDescription& description, const BuildCost& build) {
  ChipDescription priced = description;
  priced.chip = *description.price_anchor;
  return priced.chip.price * (build.total() / build_cost(Silicon(priced)).total());
}

std::vector<CostLine> built_lines(const Silicon& silicon, const BuildCost& build) {
  const Technology::Prices& price = silicon.materials.technology.price;
  return {{"die", build.die},
          {"memory", build.memory},
          {"package", build.package},
          {"assembly and test", build.test},
          {"partner's margin", build.total() * (price.margin / (1 - price.margin))},
          {"board", price.board + price.board_power * silicon.machine.tdp}};
}

/// A bought chip's price covers the switches inside its server.
Dollars network_price(const Silicon& silicon, bool is_bought) {
  const Chip& chip = silicon.machine.chip;
  const Technology::Prices& price = silicon.materials.technology.price;
  const int tiers = (is_bought ? 0 : 1) + (chip.link_domain() > chip.host.chips ? 1 : 0);
  return price.network * chip.network.bandwidth +
         price.link_switch * chip.links.peak() * (chip.links.topology == Topology::Switch ? tiers : 0);
}

}  // namespace

BuildCost build_cost(const Silicon& silicon) {
  const auto& [process, memory, technology] = silicon.materials;
  const Technology::Prices& price = technology.price;
  BuildCost cost{dies_per_wafer(silicon.one_die()),
                 die_yield(silicon.one_die(), process.defects_per_cm2, price.clustering)};
  const std::int64_t dies = silicon.machine.chip.dies;
  cost.die = process.wafer * dies / (cost.dies_per_wafer * cost.yield);
  cost.memory = memory.price * silicon.blocks.memory.capacity;
  const Area carried =
      silicon.die_area + price.stack_footprint * (memory.stacked ? silicon.blocks.memory.devices : 0);
  cost.package =
      (memory.stacked || dies > 1 ? price.substrate + price.interposer : price.substrate) * carried;
  cost.test = (cost.die + cost.package) * price.test;
  return cost;
}

void check_ownable(const ChipDescription& description, const Silicon& silicon) {
  const Chip& chip = description.chip;
  if (!description.price_anchor && chip.volume == 0)
    throw InputError(
        description.settings.front().key_where,
        fmt::format("{} has neither a 'price' nor a 'volume'", chip.name),
        "add 'price: 10000 USD' for a chip that is bought, or 'volume: 500000' for one that is built");
  if (const auto limit = silicon.broken_limit())
    throw Infeasible(fmt::format("{} cannot be built: {}", chip.name, *limit));
}

Ownership cost_to_own(const ChipDescription& description, const Silicon& silicon,
                      const Datacenter& datacenter, std::optional<Watts> mean_power) {
  check_ownable(description, silicon);
  const Chip& chip = description.chip;
  Ownership own{description.price_anchor != nullptr, build_cost(silicon)};
  own.capex_lines = own.is_bought ? std::vector<CostLine>{{"price", scaled_price(description, own.build)}}
                                  : built_lines(silicon, own.build);
  own.capex_lines.push_back({"share of host", chip.host.price / chip.host.chips});
  own.capex_lines.push_back({"share of network", network_price(silicon, own.is_bought)});
  // A design needs no repairs.
  const Dollars hardware = sum(own.capex_lines);
  if (!own.is_bought)
    own.capex_lines.push_back({"share of design (NRE)", silicon.materials.process.design / chip.volume});
  own.capex = sum(own.capex_lines);

  const Watts host = chip.host.power / chip.host.chips;
  own.system_tdp = silicon.machine.tdp + host;
  own.mean_system_power =
      mean_power.value_or(silicon.machine.tdp * datacenter.mean_power) + host * datacenter.mean_power;
  own.opex_lines = {
      {"electricity", datacenter.electricity * (own.mean_system_power * one_year) * datacenter.pue},
      {"power and cooling provisioning", datacenter.provisioning * own.system_tdp * one_year},
      {"upkeep", hardware * datacenter.upkeep}};
  own.yearly_opex = sum(own.opex_lines);
  own.tco = own.capex + own.yearly_opex * datacenter.years;
  return own;
}

}  // namespace tcosim
