#pragma once

#include "tcosim/base/keys.hpp"

namespace tcosim {

/// Where chips are kept. `datacenter_keys` says what each member means.
struct Datacenter {
  std::int64_t version = 1;
  double years = 0;
  Per<Dollars, Joules> electricity;
  double pue = 1;
  Per<Per<Dollars, Watts>, Seconds> provisioning;
  double upkeep = 0;
  double mean_power = 1;
};

inline constexpr std::string_view default_datacenter = "hyperscale";

Keys datacenter_keys(Datacenter& datacenter);

/// The default datacenter with these keys changed.
Datacenter make_datacenter(const Settings& changes = {});

Datacenter load_datacenter(const Reference& reference);

}  // namespace tcosim
