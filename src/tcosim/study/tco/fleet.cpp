#include "tcosim/study/tco/fleet.hpp"

#include <algorithm>
#include <cmath>

namespace tcosim::study {
namespace {

// Both tolerate floating-point error in a quotient that should be a whole number.
double round_up(double count) { return std::ceil(count * (1 - 1e-12)); }
double round_down(double count) { return std::floor(count * (1 + 1e-12)); }

class Sizer {
 public:
  Sizer(const Demand& demand, const Datacenter& datacenter, std::span<Service> services,
        std::span<ChipInventory> stocks)
      : demand_(demand), datacenter_(datacenter), services_(services), stocks_(stocks) {}

  Fleet size() {
    if (demand_.rate) {
      for (Service& service : services_)
        service.replicas =
            round_up(service.wanted = *demand_.rate * demand_.peak * service.weight / service.least);
      buy();
      free_chips();
      return deliver(*demand_.rate);
    }
    if (demand_.work) {
      for_work(*demand_.work);
    } else if (demand_.power_budget) {
      for_budget(*demand_.power_budget);
    } else {
      const double rate = rate_of_one_replica();
      for (Service& service : services_) service.replicas = rate * service.weight / service.mean;
      count_chips();
    }
    return deliver(capacity() * working_share());
  }

 private:
  /// Chips are busy all the time only under a deadline; otherwise the datacenter's utilisation applies.
  double working_share() const { return demand_.deadline ? 1 : datacenter_.utilisation; }

  void for_work(double work) {
    const double rate = work / (years_of(demand_, datacenter_) * one_year.value * working_share());
    for (Service& service : services_)
      service.replicas = round_up(service.wanted = rate * service.weight / service.mean);
    buy();
    // Servers are bought whole, so add replicas to use the rest of the last one.
    double room = HUGE_VAL;
    for (const ChipInventory& stock : stocks_)
      if (stock.in_use > 0) room = std::min(room, stock.owned / with_spares(stock));
    for (Service& service : services_) service.replicas = round_down(service.replicas * room);
    buy();
  }

  void for_budget(Watts budget) {
    for (Service& service : services_) service.replicas = service.weight / service.mean;
    count_chips();
    Watts for_each;
    for (const ChipInventory& stock : stocks_) for_each += stock.tdp * with_spares(stock);
    // Rounding up to whole servers adds power, so lower the rate until the fleet fits the budget.
    const double one_replica = rate_of_one_replica();
    for (double rate = budget / for_each;; rate -= std::max(one_replica, rate * 1e-9)) {
      for (Service& service : services_)
        service.replicas = std::max(1.0, round_down(service.wanted = rate * service.weight / service.mean));
      buy();
      if (fits() || rate <= one_replica) return;
    }
  }

  /// The throughput of one notional replica, made of fractions of each service's replica.
  double rate_of_one_replica() const {
    double replicas = 0;
    for (const Service& service : services_) replicas += service.weight / service.mean;
    return 1 / replicas;
  }

  double with_spares(const ChipInventory& stock) const {
    return stock.in_use * (stock.is_rented ? 1 : 1 + datacenter_.spares);
  }

  void count_chips() {
    for (ChipInventory& stock : stocks_) stock.in_use = 0;
    for (const Service& service : services_)
      for (const auto& [stock, chips] : service.pools) stocks_[stock].in_use += chips * service.replicas;
    for (ChipInventory& stock : stocks_) stock.charged = stock.owned = stock.in_use;
  }

  void buy() {
    count_chips();
    for (ChipInventory& stock : stocks_) {
      const double lot = stock.is_rented ? 1 : stock.per_server;
      stock.charged = stock.owned = lot * round_up(with_spares(stock) / lot);
    }
  }

  void free_chips() {
    for (const Service& service : services_)
      for (const auto& [stock, chips] : service.pools)
        stocks_[stock].charged -= chips * (service.replicas - round_up(service.replicas * service.kept));
  }

  Watts power() const {
    Watts all;
    for (const ChipInventory& stock : stocks_) all += stock.tdp * stock.owned;
    return all;
  }

  bool fits() const { return !demand_.power_budget || power() <= *demand_.power_budget * (1 + 1e-12); }

  double capacity() const {
    double least = HUGE_VAL;
    for (const Service& service : services_)
      least = std::min(least, service.replicas * service.mean / service.weight);
    return least;
  }

  Fleet deliver(double rate) {
    Fleet fleet{.power = power(), .delivered = rate, .capacity = capacity(), .is_within_budget = fits()};
    for (Service& service : services_) {
      service.utilisation = rate * service.weight / (service.replicas * service.mean);
      fleet.replicas += service.replicas;
    }
    for (const ChipInventory& stock : stocks_) {
      const double servers = round_up(stock.owned / stock.per_server);
      fleet.chips += stock.owned;
      fleet.charged_chips += stock.charged;
      fleet.servers += servers;
      fleet.racks += round_up(
          servers / std::max(1.0, round_down(datacenter_.rack_power / (stock.tdp * stock.per_server))));
    }
    return fleet;
  }

  const Demand& demand_;
  const Datacenter& datacenter_;
  std::span<Service> services_;
  std::span<ChipInventory> stocks_;
};

}  // namespace

Keys demand_keys(Demand& demand) {
  Keys keys;
  keys.add_sampled([&] {
    keys.add("demand.rate", demand.rate, "The mean of tokens, samples or mixes each second.")
        .between(1e-9, 1e18);
    keys.add("demand.peak", demand.peak, "The highest rate that the fleet must meet, over that mean.")
        .between(1, 1000);
    keys.add("demand.work", demand.work, "Instead of a rate: a fixed number of them.").between(1, 1e18);
    keys.add("demand.deadline", demand.deadline, "days",
             "By when that work is done; by default, within the life.")
        .positive();
    keys.add("power_budget", demand.power_budget, "MW",
             "The highest total TDP of the fleet's chips and hosts. With no demand, the fleet fills it.")
        .between(1, 1e12);
  });
  return keys;
}

Fleet size_fleet(const Demand& demand, const Datacenter& datacenter, std::span<Service> services,
                 std::span<ChipInventory> stocks) {
  return Sizer(demand, datacenter, services, stocks).size();
}

double years_of(const Demand& demand, const Datacenter& datacenter) {
  return demand.deadline ? std::min(*demand.deadline / one_year, datacenter.years) : datacenter.years;
}

}  // namespace tcosim::study
