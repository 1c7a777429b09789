#pragma once

#include <functional>

#include "tcosim/support/config/keys.hpp"

namespace tcosim::study {

/// The values of a key, or of keys that vary together. A range is never listed, so it may be long.
struct KeyAxis {
  std::vector<std::string> paths;
  /// For each position, a value of each key. A range has only its first.
  std::vector<Settings> listed;
  /// Spells a range's value, which all the keys take.
  std::function<std::string(std::size_t position)> in_range;
  std::size_t size = 0;

  Settings at(std::size_t position) const;
  /// Its keys, with commas between them.
  std::string name() const;
};

/// Every combination of the values of some axes. In their numbers, the last axis changes fastest.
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

/// The key that a setting names; null if only its reader can check its
/// values. Throws if it may not be varied.
using KeyFinder = std::function<const Key*(const Setting&)>;

/// Reads a map `vary`, whose keys may be dotted or nested, and checks the values.
KeySpace read_space(const Node& vary, const InputPath& folder, const KeyFinder& find_key);

/// Puts those of `changes` that start with `prefix`, less that, in the place of the same keys.
void change_settings(Settings& settings, const Settings& changes, std::string_view prefix);

/// "clock=1 GHz cores=2", as the study spelt them.
std::string spell(const Settings& values);

}  // namespace tcosim::study
