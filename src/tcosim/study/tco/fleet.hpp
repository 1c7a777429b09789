#pragma once

#include <span>
#include <vector>

#include "tcosim/study/tco/datacenter.hpp"

namespace tcosim::study {

/// What a fleet is sized for. `demand_keys` says what each member means.
struct Demand {
  std::optional<double> rate;
  double peak = 1.5;
  std::optional<double> work;
  std::optional<Seconds> deadline;
  std::optional<Watts> power_budget;

  Settings settings;

  bool sizes_a_fleet() const { return rate || work || power_budget; }
};

Keys demand_keys(Demand& demand);

/// The chips of one kind in a fleet.
struct ChipInventory {
  /// The TDP of one chip, plus its share of the host's.
  Watts tdp;
  double per_server = 1;
  /// Rented chips come singly, not in whole servers, and their owner provides the spares.
  bool is_rented = false;

  double in_use = 0;
  double owned = 0;
  /// The mean number that the demand still needs, and is charged for.
  double charged = 0;
};

/// One workload of a fleet, which runs on its own replicas.
struct Service {
  struct Pool {
    std::size_t stock;
    double chips;
  };

  std::vector<Pool> pools;
  /// The work that this service does for each unit of demand.
  double weight = 1;
  /// One replica's throughput per second: the mean over its life, and the minimum.
  double mean = 0;
  double least = 0;
  /// As in `Speed`.
  double kept = 1;

  double replicas = 0;
  /// The same, before it was rounded to whole replicas.
  double wanted = 0;
  /// The fraction of the time for which the replicas are busy.
  double utilisation = 0;
};

struct Fleet {
  double replicas = 0;
  /// Including spares.
  double chips = 0;
  /// The mean number that is still needed, as better software frees some for other work.
  double charged_chips = 0;
  double servers = 0;
  double racks = 0;
  /// The total TDP of chips and hosts, before PUE.
  Watts power;
  /// Throughput in units of demand per second: the mean, and the rate with every replica busy.
  double delivered = 0;
  double capacity = 0;
  /// If the power budget is exceeded, the fleet is the smallest that could do the work.
  bool is_within_budget = true;
};

/// Also sets `replicas` and `utilisation` in each service, and `in_use` and `owned` in each stock. With no
/// demand the fleet is one replica, made of fractions of each service's replica.
Fleet size_fleet(const Demand& demand, const Datacenter& datacenter, std::span<Service> services,
                 std::span<ChipInventory> stocks);

/// The years over which a demand is met.
double years_of(const Demand& demand, const Datacenter& datacenter);

}  // namespace tcosim::study
