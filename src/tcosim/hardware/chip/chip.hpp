#pragma once

#include <optional>
#include <string>

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/support/config/keys.hpp"

// The `hardware` group describes a chip, and works out its area, energy and yield.
//
//   chip/     The `Chip` structs and their YAML keys, inheritance through `base:`, and technology data.
//   silicon/  Area, energy, TDP and yield, from a sum of blocks scaled to a real chip's published figures.
//
//   ChipDescription h100 = load_chip({"h100-sxm5"});  // A `Chip`, with the settings that it came from.
//   ChipDescription wide = h100.with(parse_assignments({"dram.bandwidth=5 TB/s"}, "--set"));
//   Machine machine = Silicon(wide).machine;          // What the engines run on.
//
// A chip is split by what each part affects: `Architecture` sets performance, `PhysicalDesign` area and
// power, and `CommercialTerms` the price. chip_keys.cpp binds each YAML key to its member, and documents it.

namespace tcosim::hardware {

/// Classes of work that are calibrated against measurements separately.
enum class WorkKind : std::uint8_t {
  Gemm,
  Prefill,
  Decode,
  Vector,
  Conv,
  Moe,
  Mla,
  Collective,
  Exchange,
  Serving,
  Power,
  Training
};
constexpr auto names_of(WorkKind /*unused*/) {
  return name_list("gemm", "prefill", "decode", "vector", "conv", "moe", "mla", "collective", "exchange",
                   "serving", "power", "training");
}

/// How a chip is made. This sets its area, its power and what it costs to build.
struct PhysicalDesign {
  Reference process;
  Reference technology{"default"};
  Reference dram_type;
  std::optional<std::int64_t> dram_stacks;
  Reference far_type;
  bool far_on_host = false;
  std::int64_t dies = 1;
  std::optional<Bandwidth> die_link;
  Seconds die_latency{50e-9};
  bool wafer_scale = false;
  std::int64_t spare_cores = 0;
  // Published figures, to which the modelled area and power are scaled.
  std::optional<Area> die_area;
  std::optional<Watts> tdp;
  // Calibration factors: measured energy divided by modelled energy.
  std::optional<double> switching_energy;
  std::optional<double> standing_power;
  std::optional<double> dram_energy;
};

/// Software maturity: the fraction of the best schedules' speed that a chip's software reaches. `share` is
/// the value at launch, which grows by `gain` a year up to `ceiling`; unset members take defaults.
struct Maturity {
  /// What the vendor's software reaches today. Unset for a design that has yet to be built.
  std::optional<double> shipped;
  std::optional<double> share;
  std::optional<double> gain;
  std::optional<double> ceiling;
};

enum class Payment : std::uint8_t { Built, Bought, Rented };
constexpr auto names_of(Payment /*unused*/) { return name_list("built", "bought", "rented"); }

/// How a chip is paid for. At most one of `price`, `rent` and `volume` is set.
struct CommercialTerms {
  std::optional<Dollars> price;
  std::optional<Per<Dollars, Seconds>> rent;
  bool rent_reserved = false;
  std::optional<std::int64_t> volume;
  /// Set while a chip that only its owner builds is unchanged, and so has its public rent.
  std::optional<std::int64_t> owner_volume;
  std::optional<Dollars> nre;
  Dollars host_price{12'000};
  Watts host_power{800};
  Maturity maturity;

  Payment payment() const { return price ? Payment::Bought : rent ? Payment::Rented : Payment::Built; }
};

struct Chip : Architecture {
  std::int64_t version = 1;
  std::string about;
  PhysicalDesign physical;
  CommercialTerms commercial;
  /// For each kind of work, the element types whose measurements the chip's constants were fitted to.
  EnumArray<WorkKind, std::string> calibrated;
};

/// The YAML keys of `chip`, bound to its members. Keys of the core style that it does not have are bound to a
/// dummy object. Changing `core.style` invalidates the returned keys.
Keys chip_keys(Chip& chip);

/// Which results the chip key at `path` can change. Throws if there is no such key.
Affects affected_by(std::string_view path);

/// Whether such a key can change a kernel's time, directly or through the power cap.
constexpr bool affects_kernel_time(Affects affects) { return affects <= Affects::Power; }

}  // namespace tcosim::hardware
