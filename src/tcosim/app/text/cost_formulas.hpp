#pragma once

#include <string>

#include "tcosim/study/tco/ownership.hpp"

namespace tcosim::app {

/// The arithmetic behind each line of a chip's cost, with its inputs named: "16,988 USD a wafer x 1 / ...".
/// Without its words, each is an expression that gives the line's amount.
struct CostFormulas {
  CostFormulas(const study::ChipCost& chip_cost, const study::Datacenter& datacenter,
               const study::Usage& usage, const study::Ownership& own);

  EnumArray<study::CapexLine, std::string> capex;
  EnumArray<study::OpexLine, std::string> opex;
  /// These two are empty unless a published figure was scaled.
  std::string die_area;
  std::string tdp;
  std::string dies_per_wafer;
  /// Of dies with no defect.
  std::string perfect_yield;
  std::string harvested_yield;
  std::string mean_system_power;
  /// In kg.
  std::string embodied_carbon;
  std::string operating_carbon;
};

}  // namespace tcosim::app
