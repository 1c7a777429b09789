#include "tcosim/study/tco/ownership.hpp"

#include <algorithm>
#include <numeric>

#include "tcosim/support/base/formula.hpp"

namespace tcosim::study {
namespace {

constexpr Bandwidth one_gbps{1e9};
constexpr double hours_in_year = one_year / one_hour;
constexpr Grams one_kg{1000};
/// Below this interest rate, rounding error swamps the annuity formula.
constexpr double least_interest = 1e-9;

template <class Line>
Dollars sum(const EnumArray<Line, Dollars>& lines) {
  return std::accumulate(lines.values.begin(), lines.values.end(), Dollars{});
}

/// The yearly cost of each dollar borrowed for `years` and repaid in equal monthly instalments.
auto annuity(auto f, double rate, double years) {
  return f(rate) / (f(1) - power(f(1) + f(rate) / f(12), -f(12 * years, "months")));
}

/// Computes each line of one chip's cost, and writes out its formula if `formulas` is given.
class CostLedger {
 public:
  CostLedger(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage,
             CostFormulas* formulas)
      : chip_cost_(chip_cost),
        terms_(chip_cost.chip.commercial),
        chips_per_host_(chip_cost.chip.network.chips_per_host),
        datacenter_(datacenter),
        usage_(usage),
        formulas_(formulas),
        priced_build_(chip_cost.priced_build_cost()),
        own_{build_cost(chip_cost.parts, chip_cost.chip.physical.die_area, formulas)} {}

  Ownership add_up() {
    add_power();
    if (terms_.rent) {
      add(OpexLine::Rent, [&, rent = *terms_.rent](auto f) {
        return scaled(
            f, f(rent * one_hour, "USD/h") * f(hours_in_year, "h") * f(own_.paid_share, "of the time"));
      });
    } else {
      add_hardware();
      add_network();
      if (!terms_.price) add_nre();
      own_.capex = sum(own_.capex_lines);
      add_running_costs();
    }
    own_.yearly_opex = sum(own_.opex_lines);
    own_.tco = own_.capex + own_.yearly_opex * datacenter_.years;
    add_carbon();
    return own_;
  }

 private:
  void add(CapexLine line, auto formula) {
    own_.capex_lines[line] = evaluate_formula(formula_text_for(formulas_, line), formula);
  }
  void add(OpexLine line, auto formula) {
    own_.opex_lines[line] = evaluate_formula(formula_text_for(formulas_, line), formula);
  }

  /// Scales a price or rent that was stated for another chip by the ratio of the two build costs.
  template <class Amount>
  Amount scaled(auto f, const Amount& stated) const {
    return priced_build_ ? stated * f(own_.build.total(), "to build it") /
                               f(*priced_build_, "to build the chip of that price")
                         : stated;
  }

  auto yearly_kwh(auto f) const {
    return f(own_.mean_system_power / Watts{1000}, "kW") * f(hours_in_year, "h") * f(datacenter_.pue, "PUE");
  }

  void add_power() {
    const Watts host = chip_cost_.shared_power();
    own_.tdp = chip_cost_.tdp();
    own_.system_tdp = own_.tdp + host;
    if (terms_.rent && !terms_.rent_reserved) own_.paid_share = usage_.utilisation;
    const auto working = [&](auto f) {
      return f(usage_.working_power, "W of chip") +
             f(host, chip_cost_.fabric.switch_ports > 0 ? "W of host and switches" : "W of host") *
                 f(datacenter_.mean_power);
    };
    own_.idle_system_power = std::min(working(AsNumbers{}), own_.system_tdp * datacenter_.static_power);
    own_.mean_system_power =
        evaluate_formula(formula_text_for(formulas_, &CostFormulas::mean_system_power), [&](auto f) {
          if (usage_.utilisation == 1) return working(f);
          return working(f) * f(usage_.utilisation, "of the time") +
                 f(own_.idle_system_power, "W when idle") * f(own_.paid_share - usage_.utilisation);
        });
  }

  void add_hardware() {
    using enum CapexLine;
    const hardware::Technology::Prices& price = chip_cost_.technology().price;
    if (terms_.price) {
      add(Price, [&, stated = *terms_.price](auto f) { return scaled(f, f(stated, "USD")); });
    } else {
      auto& lines = own_.capex_lines;
      lines[Die] = own_.build.die;
      lines[Memory] = own_.build.memory;
      lines[Package] = own_.build.package;
      lines[Scrap] = own_.build.scrap;
      lines[Test] = own_.build.test;
      add(Margin, [&](auto f) {
        return f(own_.build.total(), "USD to build") * f(price.margin) / (f(1) - f(price.margin));
      });
      add(Board, [&](auto f) {
        return f(price.board * chip_cost_.board_share, "USD") +
               f(own_.tdp, "W") * f(price.board_power, "USD/W");
      });
    }
    if (own_.tdp > datacenter_.cooling.air)
      add(Liquid, [&](auto f) { return f(own_.tdp, "W") * f(datacenter_.cooling.price, "USD/W"); });
    add(Host, [&](auto f) { return f(terms_.host_price, "USD") / f(chips_per_host_, "chips"); });
    if (const Bytes far = chip_cost_.parts.far_on_host; far.value > 0)
      add(HostMemory, [&](auto f) {
        return f(far / one_gib, "GiB") * f(chip_cost_.parts.materials.far.price * one_gib, "USD/GiB");
      });
  }

  void add_network() {
    const hardware::Technology::Prices& price = chip_cost_.technology().price;
    const hardware::Network& network = chip_cost_.chip.network;
    const FabricParts& fabric = chip_cost_.fabric;
    const auto whole = [&](auto f) {
      auto sum =
          f(network.scale_out().peak() / one_gbps, "GB/s of port") * f(price.network * one_gbps, "USD");
      if (const double ratio = network.scale_out().oversubscription; ratio > 1)
        sum = sum * (f(1) - f(price.upper_network, "above the leaves") *
                                (f(1) - f(1) / f(ratio, "oversubscription")));
      const auto links = [&] { return f(network.scale_up().peak() / one_gbps, "GB/s of links"); };
      if (fabric.priced_ports > 0)
        sum = sum + links() * f(price.link_switch * one_gbps, "USD") * f(fabric.priced_ports, "switch ports");
      if (fabric.optical_ends > 0)
        sum = sum + links() * f(price.optics * one_gbps, "USD") * f(fabric.optical_ends, "optical ends");
      return sum;
    };
    own_.network = whole(AsNumbers{});
    own_.hardware = sum(own_.capex_lines) + own_.network;
    add(CapexLine::Network, [&](auto f) {
      if (datacenter_.network_life() == datacenter_.years) return whole(f);
      return f.bracket(whole(f)) * f(datacenter_.years, "years") /
             f(datacenter_.network_life(), "that it lasts");
    });
  }

  void add_nre() {
    const auto spread = [&](CapexLine line, Dollars total) {
      add(line, [&](auto f) { return f(total, "USD") / f(usage_.volume, "chips"); });
    };
    spread(CapexLine::Respin, usage_.respins);
    if (terms_.nre) return spread(CapexLine::Nre, *terms_.nre);
    const hardware::Process& process = chip_cost_.parts.materials.process;
    spread(CapexLine::Design, process.design);
    spread(CapexLine::Masks, process.masks);
    spread(CapexLine::Software, process.software);
  }

  void add_running_costs() {
    using enum OpexLine;
    const double rate = datacenter_.cost_of_capital;
    const auto for_each_watt = [&](auto f, Per<Dollars, Watts> price) {
      return f(own_.system_tdp, "W") * f(price, "USD/W");
    };
    add(Electricity, [&](auto f) { return yearly_kwh(f) * f(datacenter_.electricity * one_kwh, "USD/kWh"); });
    add(Facility, [&](auto f) {
      const auto& [price, years] = datacenter_.facility;
      return rate >= least_interest ? for_each_watt(f, price) * annuity(f, rate, years)
                                    : for_each_watt(f, price) / f(years, "years");
    });
    add(Provisioning, [&](auto f) { return for_each_watt(f, datacenter_.provisioning * one_year); });
    add(Staff, [&](auto f) { return for_each_watt(f, datacenter_.staff * one_year); });
    add(Upkeep, [&](auto f) { return f(own_.hardware, "USD of hardware") * f(datacenter_.upkeep); });
    if (rate < least_interest) return;
    add(Capital, [&](auto f) {
      // CapEx already counts the principal, so only the interest is added here.
      const auto interest = [&](Dollars principal, double years) {
        return f(principal, "USD") * (annuity(f, rate, years) - f(1) / f(years));
      };
      if (datacenter_.network_life() == datacenter_.years) return interest(own_.capex, datacenter_.years);
      return interest(own_.capex - own_.capex_lines[CapexLine::Network], datacenter_.years) +
             interest(own_.network, datacenter_.network_life());
    });
  }

  void add_carbon() {
    const BillOfMaterials& parts = chip_cost_.parts;
    const hardware::Technology::Carbon& carbon = chip_cost_.technology().carbon;
    // A host that draws less than the usual one is as much smaller.
    const Grams host =
        carbon.host * std::min(1.0, terms_.host_power / hardware::CommercialTerms{}.host_power);
    own_.embodied_carbon =
        one_kg * evaluate_formula(formula_text_for(formulas_, &CostFormulas::embodied_carbon), [&](auto f) {
          auto whole = f(own_.build.die_area, "mm2") * f(parts.materials.process.carbon / one_kg, "kg/mm2") /
                           f(own_.build.yield, "yield") +
                       f(parts.memory.capacity / one_gib, "GiB") *
                           f(parts.materials.memory.carbon * one_gib / one_kg, "kg/GiB") +
                       f(carbon.board * chip_cost_.board_share / one_kg, "board") +
                       f(host / one_kg, "host") / f(chips_per_host_, "chips");
          if (const Bytes far = parts.far_attached + parts.far_on_host; far.value > 0)
            whole = whole + f(far / one_gib, "GiB of far memory") *
                                f(parts.materials.far.carbon * one_gib / one_kg, "kg/GiB");
          return own_.paid_share == 1 ? whole : whole * f(own_.paid_share, "of the time");
        });
    own_.operating_carbon =
        one_kg * evaluate_formula(formula_text_for(formulas_, &CostFormulas::operating_carbon), [&](auto f) {
          return yearly_kwh(f) * f(datacenter_.carbon * one_kwh / one_kg, "kg/kWh") *
                 f(datacenter_.years, "years");
        });
  }

  const ChipCost& chip_cost_;
  const hardware::CommercialTerms& terms_;
  std::int64_t chips_per_host_;
  const Datacenter& datacenter_;
  const Usage& usage_;
  CostFormulas* formulas_;
  std::optional<Dollars> priced_build_;
  Ownership own_;
};

}  // namespace

Usage usual_usage(const ChipCost& chip_cost, const Datacenter& datacenter) {
  return {chip_cost.tdp() * datacenter.mean_power, datacenter.utilisation,
          static_cast<double>(chip_cost.chip.commercial.volume.value_or(0))};
}

Ownership cost_to_own(const ChipCost& chip_cost, const Datacenter& datacenter, const Usage& usage,
                      CostFormulas* formulas) {
  return CostLedger(chip_cost, datacenter, usage, formulas).add_up();
}

}  // namespace tcosim::study
