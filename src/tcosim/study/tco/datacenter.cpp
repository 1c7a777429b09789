#include "tcosim/study/tco/datacenter.hpp"

#include <cmath>

#include <fmt/format.h>

namespace tcosim::study {
namespace {

constexpr int base_limit = 32;

void add_price_keys(Keys& keys, Datacenter& datacenter) {
  keys.add("network_years", datacenter.network_years, "The life of the network, if it differs.")
      .between(0.1, 50);
  keys.add("cost_of_capital", datacenter.cost_of_capital,
           "The yearly interest on what is not yet written off.")
      .between(0, 1);
  keys.add("electricity", datacenter.electricity, "USD/kWh", "The price of electricity.");
  keys.add("pue", datacenter.pue, "The site's power over that of its computers.").between(1, 5);
  keys.add("facility.price", datacenter.facility.price, "USD/W",
           "Building, power and cooling plant, for each watt of TDP.");
  keys.add("facility.years", datacenter.facility.years, "Their life.").between(0.1, 100);
  keys.add("provisioning", datacenter.provisioning, "USD/W/year",
           "Running that plant, or renting it, for each watt of TDP.");
  keys.add("staff", datacenter.staff, "USD/W/year", "The site's people, for each watt of TDP.");
  keys.add("upkeep", datacenter.upkeep, "Repairs each year, over the price of the hardware.").between(0, 1);
  keys.add("cooling.price", datacenter.cooling.price, "USD/W",
           "Cold plates and pumps, for each watt of TDP of a chip that air cannot cool.");
}

void add_load_keys(Keys& keys, Datacenter& datacenter) {
  keys.add("utilisation", datacenter.utilisation, "The share of the time for which chips have work.")
      .between(0.001, 1);
  keys.add("mean_power", datacenter.mean_power,
           "Mean power over TDP while at work: for hosts, and for chips when no workload is given.")
      .between(0, 1);
  keys.add("idle_power", datacenter.static_power, "The same while idle.").between(0, 1);
  keys.add("spares", datacenter.spares, "Further chips that a fleet has for failures, over those in use.")
      .between(0, 1);
}

void add_failure_keys(Keys& keys, Datacenter::Failures& failures) {
  keys.add("failures.chip_mtbf", failures.chip_mtbf, "h",
           "The mean time between interruptions of a training run, for each of its chips, with its host and "
           "network.")
      .between(3600, 1e15);
  keys.add("failures.restart", failures.restart, "s",
           "The time to notice one, replace the chip and start again, apart from reading the checkpoint.")
      .between(0, 1e6);
  keys.add("failures.checkpoint_pause", failures.checkpoint_pause, "s",
           "The time for which a checkpoint stops a run, apart from writing it.")
      .between(1e-3, 1e6);
  keys.add("failures.checkpoint_bandwidth", failures.checkpoint_bandwidth, "GB/s",
           "The rate at which a run writes and reads its checkpoints.")
      .between(1e6, 1e18);
}

/// Returns the settings of the datacenter's chain of bases, followed by its own.
Settings with_bases(Settings own, int depth) {
  Reference base{std::string(default_datacenter)};
  if (const Setting* named = find_setting(own, "base")) base = {named->text, named->where, named->folder};
  if (depth == base_limit)
    throw InputError(base.where,
                     fmt::format("'base' leads back to itself, or through over {} files", base_limit));
  for (Setting& setting : own)
    if (setting.path.ends_with("years") && setting.text.find("year") != std::string::npos)
      setting.text = fmt::format("{}", parse_quantity(setting.text, "years", setting.where) / one_year.value);
  std::erase_if(own, [](const Setting& setting) { return setting.path == "base"; });
  const SourceFile file = open_source(CatalogueKind::Datacenter, base);
  Settings all = flatten(parse_yaml(file), file.folder);
  if (base.name != default_datacenter) all = with_bases(std::move(all), depth + 1);
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace

Keys datacenter_keys(Datacenter& datacenter) {
  Keys keys;
  keys.add_version(datacenter.version);
  keys.add("years", datacenter.years, "The life of chips and hosts.").between(0.1, 50);
  keys.add_sampled([&] {
    add_price_keys(keys, datacenter);
    add_load_keys(keys, datacenter);
    add_failure_keys(keys, datacenter.failures);
  });
  keys.add("cooling.air", datacenter.cooling.air, "W", "The highest TDP of a chip that air cools here.");
  keys.add("cooling.liquid", datacenter.cooling.liquid, "W", "The same for liquid; 0 if the site has none.");
  keys.add("rack_power", datacenter.rack_power, "kW", "The most that one rack can be given.").positive();
  keys.add("carbon", datacenter.carbon, "g/kWh", "The CO2e of its electricity.");
  return keys;
}

Datacenter make_datacenter(Settings changes) {
  Datacenter datacenter{.settings = with_bases(std::move(changes), 0)};
  datacenter_keys(datacenter).assign(datacenter.settings);
  return datacenter;
}

Datacenter parse_datacenter(const SourceFile& file) {
  return make_datacenter(flatten(parse_yaml(file), file.folder));
}

Datacenter load_datacenter(const Reference& reference) {
  return parse_datacenter(open_source(CatalogueKind::Datacenter, reference));
}

}  // namespace tcosim::study
