#include "tcosim/cost/datacenter.hpp"

namespace tcosim {

Keys datacenter_keys(Datacenter& datacenter) {
  Keys keys;
  keys.add_version(datacenter.version);
  keys.add("years", datacenter.years, "The life over which OpEx is counted.").between(0.1, 50);
  keys.add("electricity", datacenter.electricity, "USD/kWh", "The price of electricity.");
  keys.add("pue", datacenter.pue, "The site's power over that of its computers.").between(1, 5);
  keys.add("provisioning", datacenter.provisioning, "USD/W/year",
           "Building, power and cooling plant, for each rated watt.");
  keys.add("upkeep", datacenter.upkeep, "Repairs and staff each year, over the price of the hardware.")
      .between(0, 1);
  keys.add("mean_power", datacenter.mean_power,
           "Mean over rated power, for hosts, and for chips when no workload is given.")
      .between(0, 1);
  return keys;
}

Datacenter make_datacenter(const Settings& changes) {
  Datacenter datacenter =
      load_object(open_source(Shelf::Datacenter, {std::string(default_datacenter)}), datacenter_keys);
  datacenter_keys(datacenter).assign(changes);
  return datacenter;
}

Datacenter load_datacenter(const Reference& reference) {
  return make_datacenter(flatten(parse_yaml(open_source(Shelf::Datacenter, reference))));
}

}  // namespace tcosim
