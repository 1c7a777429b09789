#pragma once

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

using YearlyPerWatt = Per<Per<Dollars, Watts>, Seconds>;

/// The site that hosts the chips, and its owner's accounting. `datacenter_keys` documents each member.
struct Datacenter {
  std::int64_t version = 1;
  double years = 0;
  std::optional<double> network_years;
  double cost_of_capital = 0;
  Per<Dollars, Joules> electricity;
  double pue = 1;
  struct Facility {
    Per<Dollars, Watts> price;
    double years = 1;
  } facility;
  YearlyPerWatt provisioning;
  YearlyPerWatt staff;
  double upkeep = 0;
  double utilisation = 1;
  double mean_power = 1;
  double static_power = 0;
  double spares = 0;
  struct Cooling {
    Watts air;
    Watts liquid;
    Per<Dollars, Watts> price;
  } cooling;
  struct Failures {
    Seconds chip_mtbf;
    Seconds restart;
    Seconds checkpoint_pause;
    Bandwidth checkpoint_bandwidth;
  } failures;
  Watts rack_power;
  Per<Grams, Joules> carbon;

  /// Every setting that was applied, those of the base files first.
  Settings settings;

  Seconds life() const { return one_year * years; }
  double network_life() const { return network_years.value_or(years); }
};

inline constexpr std::string_view default_datacenter = "hyperscale";

Keys datacenter_keys(Datacenter& datacenter);

/// The datacenter that the key `base` names, or else the default one, with the other `changes` applied.
Datacenter make_datacenter(Settings changes = {});

Datacenter parse_datacenter(const SourceFile& file);
Datacenter load_datacenter(const Reference& reference);

}  // namespace tcosim::study
