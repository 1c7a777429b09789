#pragma once

#include <string>

#include "tcosim/support/base/enum_names.hpp"

namespace tcosim::study {

enum class CapexLine : std::uint8_t {
  Price,
  Die,
  Memory,
  Package,
  Scrap,
  Test,
  Margin,
  Board,
  Liquid,
  Host,
  HostMemory,
  Network,
  Design,
  Masks,
  Software,
  Nre,
  Respin
};
constexpr auto names_of(CapexLine /*unused*/) {
  return name_list("price", "die", "memory", "package", "bonding losses", "assembly and test",
                   "partner's margin", "board", "liquid cooling", "share of host", "far memory on the host",
                   "share of network", "share of design", "share of masks", "share of software",
                   "share of NRE", "risk of a respin");
}

enum class OpexLine : std::uint8_t { Rent, Electricity, Facility, Provisioning, Staff, Upkeep, Capital };
constexpr auto names_of(OpexLine /*unused*/) {
  return name_list("rent", "electricity", "facility", "provisioning", "staff", "upkeep", "cost of capital");
}

/// The formula behind each line of a chip's cost, with its inputs named: "16,988 USD a wafer / (...)". With
/// the words removed, each is an expression that evaluates to the line's amount.
struct CostFormulas {
  EnumArray<CapexLine, std::string> capex;
  EnumArray<OpexLine, std::string> opex;
  std::string dies_per_wafer;
  /// The fraction of dies with no defect.
  std::string perfect_yield;
  std::string mean_system_power;
  /// Both in kg of CO2e.
  std::string embodied_carbon;
  std::string operating_carbon;
};

// The string that receives a formula's text; null if no formulas are wanted.
inline std::string* formula_text_for(CostFormulas* all, CapexLine line) {
  return all != nullptr ? &all->capex[line] : nullptr;
}
inline std::string* formula_text_for(CostFormulas* all, OpexLine line) {
  return all != nullptr ? &all->opex[line] : nullptr;
}
inline std::string* formula_text_for(CostFormulas* all, std::string CostFormulas::* figure) {
  return all != nullptr ? &(all->*figure) : nullptr;
}

}  // namespace tcosim::study
