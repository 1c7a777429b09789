#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The records that a `ResultStore` keeps. docs/sweeps.md describes the tables.

namespace tcosim::study {

struct StudyRecord {
  /// A name, and lines of YAML.
  struct Part {
    std::string name;
    std::string text;
  };

  std::string name;
  std::string path;
  std::string text;
  /// The user's files that the study reads.
  std::vector<std::filesystem::path> files;
  std::vector<Part> variants;
  std::vector<Part> families;
};

struct ResultRecord {
  std::int64_t variant = 0;
  std::int64_t family = 0;
  std::int64_t variation = 0;
  std::string design;
  /// The design's changes to its family's chip, as lines of YAML.
  std::string changes;
  /// An infeasible design has these two; a feasible one has the numbers below.
  std::optional<std::string> cause;
  std::optional<std::string> reason;
  std::optional<double> perf;
  std::optional<double> chips;
  std::optional<double> capex_usd;
  std::optional<double> opex_usd_per_year;
  std::optional<double> tco_usd;
  std::optional<double> perf_per_tco;
  std::optional<double> die_area_mm2;
  std::optional<double> tdp_w;
  std::optional<double> response_ms;
};

/// Everything that an HTML report shows.
struct PageRecord {
  std::string title;
  /// The report as printed on a terminal.
  std::string text;
  /// JSON, for the page's script.
  std::string data;
};

}  // namespace tcosim::study
