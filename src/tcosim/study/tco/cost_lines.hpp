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
  Network,
  Design,
  Masks,
  Software,
  Nre,
  Respin
};
constexpr auto names_of(CapexLine /*unused*/) {
  return name_list("price", "die", "memory", "package", "bonding losses", "assembly and test",
                   "partner's margin", "board", "liquid cooling", "share of host", "share of network",
                   "share of design", "share of masks", "share of software", "share of NRE",
                   "risk of a respin");
}

enum class OpexLine : std::uint8_t { Rent, Electricity, Facility, Provisioning, Staff, Upkeep, Capital };
constexpr auto names_of(OpexLine /*unused*/) {
  return name_list("rent", "electricity", "facility", "provisioning", "staff", "upkeep", "cost of capital");
}

/// The arithmetic behind each line of a chip's cost, with its inputs named: "16,988 USD a wafer / (...)".
/// Without its words, each is an expression that gives the line's amount.
struct CostFormulas {
  EnumArray<CapexLine, std::string> capex;
  EnumArray<OpexLine, std::string> opex;
  std::string dies_per_wafer;
  /// Of dies with no defect.
  std::string perfect_yield;
  std::string mean_system_power;
  /// In kg.
  std::string embodied_carbon;
  std::string operating_carbon;
};

// Where a formula's words go; null if none are wanted.
inline std::string* words_for(CostFormulas* all, CapexLine line) {
  return all != nullptr ? &all->capex[line] : nullptr;
}
inline std::string* words_for(CostFormulas* all, OpexLine line) {
  return all != nullptr ? &all->opex[line] : nullptr;
}
inline std::string* words_for(CostFormulas* all, std::string CostFormulas::* figure) {
  return all != nullptr ? &(all->*figure) : nullptr;
}

}  // namespace tcosim::study
