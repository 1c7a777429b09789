#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "tcosim/support/base/units.hpp"

// The interconnect between chips. chip_keys.cpp documents each member.

namespace tcosim::hardware {

enum class Topology : std::uint8_t { Ring, Torus, Mesh, Switch };
constexpr auto names_of(Topology /*unused*/) { return name_list("ring", "torus", "mesh", "switch"); }

inline constexpr std::int64_t usual_radix = 72;

/// One level of the interconnect, such as NVLink or InfiniBand, as one chip sees it.
struct NetworkTier {
  std::int64_t count = 0;
  /// Per link, per direction.
  Bandwidth bandwidth{50e9};
  double efficiency = 0.8;
  Seconds latency{1e-6};
  Topology topology = Topology::Ring;
  bool reduce_in_switch = false;
  /// The most chips that this tier connects. The default is one host's chips, or no limit for the last tier.
  std::optional<std::int64_t> domain;
  std::int64_t wrap = 4;
  /// The chips along each axis of a torus; 0 where it is as long as need be.
  std::array<std::int64_t, 3> sides{};
  std::optional<std::int64_t> radix;
  Seconds switch_latency{0.3e-6};
  double oversubscription = 1;

  /// The axes of a ring or a torus.
  std::int64_t axes() const {
    return topology == Topology::Ring ? 1 : std::clamp<std::int64_t>((count + 1) / 2, 1, 3);
  }
  /// The ports of one switch: as stated, or those of NVLink's.
  std::int64_t ports() const { return radix.value_or(usual_radix); }
  /// The tiers of a fat tree that joins so many chips. Below the top, a switch turns half of its ports
  /// upwards.
  int switch_tiers(std::int64_t chips) const {
    int tiers = 1;
    auto reach = static_cast<double>(ports());
    while (reach < static_cast<double>(chips)) {
      reach *= ports() / 2.0;
      ++tiers;
    }
    return tiers;
  }

  Bandwidth peak() const { return bandwidth * count; }
  Bandwidth sustained() const { return peak() * efficiency; }
  bool operator==(const NetworkTier&) const = default;
};

struct Network {
  /// Nearest first. The keys `links.*` describe the first tier, and `network.*` the last.
  std::vector<NetworkTier> tiers{{}, {1, Bandwidth{25e9}, 0.9, Seconds{5e-6}, Topology::Switch}};
  std::int64_t chips_per_host = 8;
  Seconds collective_setup{3e-6};

  NetworkTier& scale_up() { return tiers.front(); }
  const NetworkTier& scale_up() const { return tiers.front(); }
  /// The port to the host, and to the chips that no other tier reaches.
  NetworkTier& scale_out() { return tiers.back(); }
  const NetworkTier& scale_out() const { return tiers.back(); }

  /// The most chips that `tier` connects, with defaults applied; 1 if it has no bandwidth.
  std::int64_t domain_of(const NetworkTier& tier) const {
    if (tier.peak().value == 0) return 1;
    return tier.domain.value_or(&tier == &scale_out() ? INT64_MAX : chips_per_host);
  }
  std::int64_t scale_up_domain() const { return domain_of(scale_up()); }
  bool operator==(const Network&) const = default;
};

}  // namespace tcosim::hardware
