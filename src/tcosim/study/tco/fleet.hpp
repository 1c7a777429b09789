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
struct Stock {
  /// Of each, with its share of the host.
  Watts tdp;
  double per_server = 1;
  /// Then it comes by the chip, and its owner keeps the spares.
  bool is_rented = false;

  double in_use = 0;
  double owned = 0;
};

/// One workload of a fleet, on replicas of its own.
struct Service {
  struct Pool {
    std::size_t stock;
    double chips;
  };

  std::vector<Pool> pools;
  /// Its work for each unit of the demand.
  double weight = 1;
  /// What one replica can do each second, on average and on its worst day.
  double mean = 0;
  double least = 0;

  double replicas = 0;
  /// The share of the time for which they work.
  double utilisation = 0;
};

struct Fleet {
  double replicas = 0;
  /// With the spares.
  double chips = 0;
  double servers = 0;
  double racks = 0;
  /// The rating of the computers, without the site's overhead.
  Watts power;
  /// Units of the demand each second: on average, and while all replicas work.
  double delivered = 0;
  double capacity = 0;
  /// If not, the fleet is the smallest that would do.
  bool is_within_budget = true;
};

/// Fills in the last two members of each service and stock. With no demand the fleet is one replica, made of
/// fractions of the services' own.
Fleet size_fleet(const Demand& demand, const Datacenter& datacenter, std::span<Service> services,
                 std::span<Stock> stocks);

/// The years over which a demand is met.
double years_of(const Demand& demand, const Datacenter& datacenter);

}  // namespace tcosim::study
