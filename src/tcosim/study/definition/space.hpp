#pragma once

#include <functional>

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

/// The values of one key, or of keys that vary together. A range is never expanded, so it may be long.
struct KeyAxis {
  std::vector<std::string> paths;
  /// For each position on the axis, one value per key. A range has a single entry, which names its keys.
  std::vector<Settings> listed;
  /// For a range: formats the value at a position, which all the keys take.
  std::function<std::string(std::size_t position)> in_range;
  std::size_t size = 0;

  Settings at(std::size_t position) const;
  /// The axis's keys, separated by commas.
  std::string name() const;
};

/// The Cartesian product of some axes. Combinations are numbered with the last axis changing fastest.
struct KeySpace {
  /// More combinations than this are refused.
  static constexpr double limit = 1e18;

  std::vector<KeyAxis> axes;

  std::size_t size() const { return stride(0) * (axes.empty() ? 1 : axes[0].size); }
  /// What a step along an axis adds to a combination's number.
  std::size_t stride(std::size_t axis) const;
  std::size_t position(std::size_t combination, std::size_t axis) const {
    return combination / stride(axis) % axes[axis].size;
  }
  Settings values(std::size_t combination) const;
};

/// Looks up the key that a setting names; null if its values can only be checked when they are read. Throws
/// if the key may not be varied.
using KeyFinder = std::function<const Key*(const Setting&)>;

/// Reads a `vary` map, whose keys may be dotted or nested, and checks the values.
KeySpace read_space(const Node& vary, const InputPath& folder, const KeyFinder& find_key);

/// Overrides `settings` with those `changes` whose path starts with `prefix`, which is stripped.
void change_settings(Settings& settings, const Settings& changes, std::string_view prefix);

/// Formats values as the study wrote them: "clock=1 GHz cores=2".
std::string spell(const Settings& values);

}  // namespace tcosim::study
