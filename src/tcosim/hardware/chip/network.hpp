#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tcosim/support/base/units.hpp"

// How a chip reaches other chips. `chip_keys` says what each member means.

namespace tcosim::hardware {

enum class Topology : std::uint8_t { Ring, Torus, Mesh, Switch };
constexpr auto names_of(Topology /*unused*/) { return name_list("ring", "torus", "mesh", "switch"); }

/// One level of the interconnect, such as NVLink or InfiniBand, as one chip sees it.
struct NetworkTier {
  std::int64_t count = 0;
  /// Of each link, one way.
  Bandwidth bandwidth{50e9};
  double efficiency = 0.8;
  Seconds latency{1e-6};
  Topology topology = Topology::Ring;
  bool reduce_in_switch = false;
  /// The most chips that this tier joins. If unset, the first tier joins those of one host, and the last any
  /// number.
  std::optional<std::int64_t> domain;
  std::int64_t wrap = 4;

  Bandwidth peak() const { return bandwidth * count; }
  Bandwidth sustained() const { return peak() * efficiency; }
  bool operator==(const NetworkTier&) const = default;
};

struct Network {
  /// The nearest comes first. The keys `links.*` describe the first, and `network.*` the last.
  std::vector<NetworkTier> tiers{{}, {1, Bandwidth{25e9}, 0.9, Seconds{5e-6}, Topology::Switch}};
  std::int64_t chips_per_host = 8;

  NetworkTier& scale_up() { return tiers.front(); }
  const NetworkTier& scale_up() const { return tiers.front(); }
  /// The port to the host, and to the chips that no other tier reaches.
  NetworkTier& scale_out() { return tiers.back(); }
  const NetworkTier& scale_out() const { return tiers.back(); }

  /// The most chips that this tier joins.
  std::int64_t domain_of(const NetworkTier& tier) const {
    if (tier.peak().value == 0) return 1;
    return tier.domain.value_or(&tier == &scale_out() ? INT64_MAX : chips_per_host);
  }
  std::int64_t scale_up_domain() const { return domain_of(scale_up()); }
  bool operator==(const Network&) const = default;
};

}  // namespace tcosim::hardware
