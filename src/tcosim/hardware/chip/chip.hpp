#pragma once

#include <optional>
#include <string>

#include "tcosim/hardware/chip/architecture.hpp"
#include "tcosim/support/config/keys.hpp"

// The `hardware` group describes a chip, and works out its area, energy and yield.
//
//   ChipDescription h100 = load_chip({"h100-sxm5"});             // A `Chip`, with the files that it came
//   from. ChipDescription wide = h100.with(parse_assignments({"dram.bandwidth=5 TB/s"}, "--set")); Machine
//   machine = Silicon(wide).machine;                     // What the engines run on.
//
// A chip is split by what each part affects. `chip_keys` ties the YAML keys to the members, and says what
// they mean.

namespace tcosim::hardware {

/// Kinds of work that are measured apart.
enum class WorkKind : std::uint8_t { Gemm, Prefill, Decode, Vector, Conv, Collective, Serving, Power };
constexpr auto names_of(WorkKind /*unused*/) {
  return name_list("gemm", "prefill", "decode", "vector", "conv", "collective", "serving", "power");
}

/// How a chip is made. This sets its area, its power and what it costs to build.
struct PhysicalDesign {
  Reference process;
  Reference technology{"default"};
  Reference dram_type;
  std::optional<std::int64_t> dram_stacks;
  std::int64_t dies = 1;
  std::int64_t spare_cores = 0;
  // Published figures, which anchor the model.
  std::optional<Area> die_area;
  std::optional<Watts> tdp;
  // Measured over modelled energy.
  std::optional<double> switching_energy;
  std::optional<double> standing_power;
  std::optional<double> dram_energy;
};

/// The share of its best schedules' speed that a chip's software reaches, as far as its file says.
struct Maturity {
  /// Unset for a design that has yet to be built.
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
  /// For each kind of work, the element types in which measurements were fitted.
  EnumArray<WorkKind, std::string> calibrated;
};

/// The keys of the other style of core are among them, but point to a spare. Assigning another `core.style`
/// ends the life of these keys.
Keys chip_keys(Chip& chip);

/// What the key of this path can change. Throws if a chip has no such key.
Affects affected_by(std::string_view path);

/// Whether a key can change how long a kernel takes, under the power cap or not.
constexpr bool affects_kernel_time(Affects affects) { return affects <= Affects::Power; }

}  // namespace tcosim::hardware
