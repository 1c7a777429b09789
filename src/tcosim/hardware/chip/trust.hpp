#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tcosim/hardware/chip/description.hpp"

namespace tcosim::hardware {

/// How well measurements back one kind of result on one chip.
struct Trust {
  enum class Level : std::uint8_t { Calibrated, Derived, Datasheet };

  Level level = Level::Datasheet;
  /// The measured chip whose constants this one uses; empty at `Level::Datasheet`.
  std::string relative;
  /// How far the two chips differ: the largest ratio (at least 1) in any main resource, and that resource.
  double distance = 1;
  std::string resource;
  /// Whether that chip's measurements cover this kind of work in this type.
  bool is_validated = false;
};

constexpr auto names_of(Trust::Level /*unused*/) { return name_list("calibrated", "derived", "datasheet"); }

/// Pass no `kind` for work that no measurement covers, such as a user's own kernel.
Trust trust_in(const ChipDescription& description, std::optional<WorkKind> kind, ElementType dtype);

/// The class of architecture, such as "SRAM-only chips", if the chip is of one that no measurement here
/// covers; else empty.
std::string_view unmeasured_class(const ChipDescription& description);

/// The kind of work that a kernel of the catalogue does, if measurements can cover it.
std::optional<WorkKind> work_kind_of(std::string_view kernel);

/// Reads element types that are separated by spaces, or `any`.
std::vector<ElementType> parse_type_list(const Setting& setting);

}  // namespace tcosim::hardware
