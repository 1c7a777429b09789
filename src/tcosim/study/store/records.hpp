#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// What a store keeps. docs/sweeps.md describes the tables.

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
  /// The user's files that it reads.
  std::vector<std::filesystem::path> files;
  std::vector<Part> variants;
  std::vector<Part> families;
};

struct ResultRecord {
  std::int64_t variant = 0;
  std::int64_t family = 0;
  std::int64_t variation = 0;
  std::string design;
  /// To its family's chip, as lines of YAML.
  std::string changes;
  /// A design has these two, or the numbers.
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

/// All that a report shows.
struct PageRecord {
  std::string title;
  /// As a terminal has it.
  std::string text;
  /// JSON, for the page's script.
  std::string data;
};

}  // namespace tcosim::study
