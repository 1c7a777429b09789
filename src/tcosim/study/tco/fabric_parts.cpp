#include "tcosim/study/tco/fabric_parts.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::study {

FabricParts fabric_parts(const hardware::Chip& chip, const hardware::Technology& technology) {
  const hardware::NetworkTier& links = chip.network.scale_up();
  const std::int64_t domain = chip.network.scale_up_domain();
  // The share of so many chips that copper does not reach from one of them.
  const auto beyond_copper = [&](std::int64_t chips) {
    return std::max(0.0, 1 - static_cast<double>(technology.limits.copper_chips) / chips);
  };
  if (links.topology == hardware::Topology::Mesh) return {.optical_ends = beyond_copper(domain)};
  if (links.topology != hardware::Topology::Switch) {
    // A rack is a cube of the torus, and the links on its faces leave it.
    const double side = std::pow(technology.limits.copper_chips, 1.0 / links.axes());
    return {.optical_ends = beyond_copper(domain) / side};
  }
  const int tiers = links.switch_tiers(domain);
  const double ports = 2 * tiers - 1;
  // A bought chip's price covers the switches inside its server.
  const double covered = chip.commercial.payment() == hardware::Payment::Built ? 0 : 1;
  // A crossbar grows faster than its ports, and a larger die yields less.
  const double each = std::sqrt(std::max(1.0, static_cast<double>(links.ports()) / hardware::usual_radix));
  return {ports - covered, ports * each - covered + (domain > chip.network.chips_per_host ? 1 : 0),
          2 * (tiers - 1 + beyond_copper(std::min(domain, links.ports())))};
}

}  // namespace tcosim::study
